import math
import re
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from tokenizers import Tokenizer

from benchmarks.sample import varied_words
from devtools.harness import settle
from tests.browser.explore_page import ExplorePage
from tests.browser.keys import pick_option, slide_to, type_into
from tests.features.train.test_training import EXPORTABLE, STEMS
from tests.support import HARD_CASES, MARKUP, all_cuts
from tokviz.features.train.script import script_for
from tokviz.features.train.tokenizer_file import tokenizer_json
from tokviz.features.train.training import train


class TrainPage(ExplorePage):
    def __init__(self, page):
        super().__init__(page)
        self.sentence = page.locator(".tv-sentence")
        self.slider = page.get_by_role("slider", name="Step")
        self.counter = page.locator(".tv-transport small")
        self.corpus = page.get_by_label("Corpus", exact=True)

    def part(self, name, selector=".tv-chip"):
        return self.page.get_by_test_id(name).locator(selector)

    def menu(self, name):
        self.page.locator("summary", has_text=name).click()


@pytest.fixture
def trainer(new_tab, server):
    """Animations keep a core busy where there is no GPU, so a test has to ask for them."""

    def visit(motion="reduce", **query):
        app = new_tab(TrainPage)
        app.page.emulate_media(reduced_motion=motion)
        return app.follow(f"{server.url}/train?{urlencode(query)}")

    return visit


def test_the_beats_of_a_merge_with_no_server_call(trainer):
    app = trainer(motion="no-preference")
    requests = []
    app.page.on("request", lambda request: requests.append(request.url))
    expect(app.sentence).to_contain_text("95 symbols make 14 kinds of pair")
    app.page.keyboard.press("ArrowRight")
    expect(app.sentence).to_have_text(
        "e+s occurs 9 times. It ties with s+t and t+_, "
        "and wins because it occurs first in the corpus."
    )
    expect(app.part("corpus", ".tv-couple")).to_have_text(["es", "es"])
    app.page.keyboard.press("ArrowRight")
    expect(app.part("corpus", ".tv-sliding").first).to_have_css("animation-name", "tv-slide")
    expect(app.sentence).to_contain_text("from 95 symbols to 86")
    app.click("Step forward")
    expect(app.part("vocabulary", ".tv-new")).to_have_text("es")
    app.click("Step back")
    expect(app.part("vocabulary")).to_have_count(11)

    slide_to(app.slider, 40)
    merges = "e+s es+t est+_ l+o lo+w n+e ne+w new+est_ low+_ w+i"
    expect(app.part("history", ".tv-sum")).to_have_text(merges.split())
    expect(app.part("corpus")).to_have_text(
        ["low_", "low", "e", "r", "_", "newest_", "wi", "d", "est_"]
    )
    expect(app.part("curve", "h2")).to_contain_text(
        "A vocabulary of 21 spells the corpus in 28 symbols"
    )
    app.click("Previous merge")
    expect(app.counter).to_have_text("Merge 10 of 10")
    assert [url for url in requests if "_tokviz" in url] == []


def test_play_pause_speed_and_full_screen(trainer):
    app = trainer(motion="reduce")
    slide_to(app.slider, 2)
    expect(app.part("corpus", ".tv-sliding").first).to_have_css("animation-name", "none")
    app.page.keyboard.press("Space")
    expect(app.counter).not_to_have_text("Merge 1 of 10")
    app.page.keyboard.press("Space")
    expect(app.page.get_by_role("button", name="Play")).to_be_visible()
    pick_option(app.page.get_by_label("Speed"), "16")
    app.click("Play")
    expect(app.counter).to_have_text("Done")
    app.click("Full screen")
    expect(app.page.locator(".tv-training:fullscreen")).to_be_visible()
    app.page.keyboard.press("Home")
    expect(app.counter).to_have_text("Merge 1 of 10")


# The panels that are not wholly on screen, and the boxes that are too small for their content.
OUT_OF_VIEW = """async () => {
    const panels = [...document.querySelectorAll(".tv-panel")].filter((p) => p.checkVisibility());
    if (!panels.length) return ["no panel"];
    const seen = await new Promise((resolve) => {
        const observer = new IntersectionObserver((all) => (observer.disconnect(), resolve(all)));
        for (const panel of panels) observer.observe(panel);
    });
    const boxes = [".tv-sentence", "[data-testid=corpus] .tv-body"]
        .map((selector) => document.querySelector(selector));
    return [
        ...seen.filter((entry) => entry.intersectionRatio < 1 - 1e-9).map((entry) => entry.target),
        ...boxes.filter((box) => box.scrollHeight > box.clientHeight + 1),
    ].map((element) => element.outerHTML.slice(0, 100));
}"""


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_everything_is_in_view_for_every_corpus(trainer, algorithm):
    app = trainer(algorithm=algorithm)
    for index in range(7):
        app.page.locator("summary", has_text=re.compile("^Corpus")).click()
        app.page.locator(".tv-corpora button").nth(index).click()
        settle(app.page)
        slide_to(app.slider, 4)
        assert app.page.evaluate(OUT_OF_VIEW) == [], index
        app.page.keyboard.press("ArrowRight")
        assert app.page.evaluate(OUT_OF_VIEW) == [], index
        expect(app.alert).to_have_count(0)


def test_a_word_is_tried_at_the_current_step(trainer):
    app = trainer(step=5)
    type_into(app.page.get_by_label("Try a word"), "slowest <b")
    expect(app.part("trial")).to_have_text(["s", "low", "est_", "<unk>", "<unk>", "_"])
    expect(app.part("trial", "p")).to_contain_text("lacks “<”, “b”")
    slide_to(app.slider, 0)
    expect(app.part("trial", "b").last).to_have_text("11 tokens.")


def test_the_quiz_keeps_the_answer_back_and_then_says_why(trainer):
    app = trainer()
    app.switch("Quiz")
    expect(app.page.locator(".tv-training")).to_be_focused()
    expect(app.part("ranking", ".tv-bars")).to_have_count(0)
    app.page.locator("[data-choice]", has_text="e+s").click()
    expect(app.sentence).to_contain_text("Right. e+s occurs 9 times")
    pick_option(app.page.get_by_label("Speed"), "16")
    app.click("Play")
    expect(app.sentence).to_contain_text("Which pair merges next?")
    expect(app.page.get_by_role("button", name="Play")).to_be_visible()
    app.page.locator('[data-choice]:not([data-choice="0"], [data-choice="1"])').first.click()
    expect(app.sentence).to_contain_text(
        re.compile(r"No: .* occurs \d times\. es\+t occurs 9 times")
    )
    expect(app.part("ranking", "h2")).to_contain_text("1 of 2 right")


def test_wordpiece_shows_its_fraction_and_where_it_parts_from_bpe(trainer):
    app = trainer(corpus="hug", algorithm="wordpiece", step=3)
    app.switch("Beside BPE")
    expect(app.part("aside", "p")).to_contain_text("most frequent pair, u+g (20)")
    app.click("They part at merge 1.")
    expect(app.sentence).to_contain_text("##g+##s scores 5 / (20 × 5) = 1/20")


def test_unigram_prunes_then_samples(trainer):
    app = trainer(corpus="morphology", algorithm="unigram", step=4)
    expect(app.sentence).to_contain_text("least missed")
    doomed = app.part("ranking", ".tv-doomed").all_text_contents()
    app.page.keyboard.press("End")
    expect(app.sentence).to_contain_text("Done.")
    assert doomed
    assert set(doomed).isdisjoint(app.part("vocabulary").all_text_contents())
    app.switch("Lattice and samples")
    expect(app.part("aside", ".tv-final bdi")).to_have_text(
        app.part("trial", "li:first-child .tv-chip").all_text_contents()
    )
    app.page.get_by_label("Temperature").press("Home")
    expect(app.part("samples", "li")).to_have_count(1)
    app.page.get_by_label("Temperature").press("End")
    expect(app.part("samples", "li")).to_have_count(6)


def test_the_browsers_encoders_equal_the_exported_tokenizers(blank_page):
    lines = ["rewalking  unkindness zz", " it's 12 kind🦊🦊 e\u0301"]
    lines += [case["text"] for case in HARD_CASES if not re.search("[\r\n]", case["text"])]
    for setup in EXPORTABLE:
        corpus = STEMS + " é 🦊🦊"
        # Stopping early gives the vocabulary of an earlier step.
        early = setup if setup.algorithm == "unigram" else replace(setup, limit=12)
        library = Tokenizer.from_str(tokenizer_json(train(corpus, early)))
        found = blank_page.evaluate(
            """async ([script, lines]) => {
                const { mergeEncoder, wordsOf } = await import("/_tokviz/assets/train/encoders.js");
                const { UnigramScene } = await import("/_tokviz/assets/train/unigram-scene.js");
                const scene = script.kind === "unigram" && new UnigramScene(script);
                const encode = (word) =>
                    scene ? scene.encode(word, scene.last) : mergeEncoder(script)(word, 12);
                return lines.map((line) => wordsOf(line, script).flatMap(encode)
                    .map(({ symbol }) => script.names[symbol] ?? script.unknown));
            }""",
            [script_for(corpus, setup), lines],
        )
        expected = [list(map(library.id_to_token, library.encode(line).ids)) for line in lines]
        assert found == expected, setup


@pytest.mark.parametrize("temperature", [0.5, 1, 4])
def test_sample_frequencies_match_the_posterior(blank_page, temperature):
    scores = {"a": -2, "b": -2.5, "ab": -3.5, "ba": -4, "aba": -6, "bab": -5}
    draws, weights = (
        20_000,
        {cut: math.exp(total / temperature) for cut, total in all_cuts("ababa", scores).items()},
    )
    tally, best = blank_page.evaluate(
        """async ([scores, temperature, draws]) => {
            const paths = await import("/_tokviz/assets/train/paths.js");
            const pieces = new Map(Object.keys(scores).map((name, index) => [name, index]));
            const spans = paths.spansIn([..."ababa"], pieces, "", 3);
            const edges = paths.edgesOf(spans, Object.values(scores), -99);
            const { draw, probability } = paths.sampler(edges, temperature);
            const [random, tally] = [paths.seededRandom(7), {}];
            for (let index = 0; index < draws; index += 1) {
                const path = draw(random);
                const cut = path.map(({ start, end }) => "ababa".slice(start, end)).join(" ");
                tally[cut] = [(tally[cut]?.[0] ?? 0) + 1, probability(path)];
            }
            return [tally, paths.bestPaths(edges, 4).map(({ score }) => score)];
        }""",
        [scores, temperature, draws],
    )
    assert best == sorted(all_cuts("ababa", scores).values(), reverse=True)[:4]
    for cut, weight in weights.items():
        posterior = weight / sum(weights.values())
        times, stated = tally.get(" ".join(cut), (0, posterior))
        assert stated == pytest.approx(posterior)
        assert abs(times - draws * posterior) <= 4 * math.sqrt(draws * posterior) + 1


def test_a_table_a_file_and_a_way_back(trainer):
    app = trainer()
    app.menu("Edit or upload")
    type_into(app.page.get_by_label("Count", exact=True).first, "50")
    app.click("Add a word")
    app.page.keyboard.type("zoo")
    expect(app.part("corpus", "h2")).to_contain_text("62 words, 5 different")
    app.upload("mine.csv", "word,count\r\ncafé,3\r\ntea,4\r\n".encode("utf-16"), kind="corpus")
    expect(app.part("corpus", "li")).to_have_text(["café_×3", "tea_×4"])
    app.click("Word counts")
    expect(app.page.get_by_label("Word", exact=True).first).to_have_value("café")
    app.click("Restore my text")
    expect(app.part("corpus", "h2")).to_contain_text("62 words")


def test_the_table_keeps_a_words_punctuation(trainer):
    app = trainer(text='"so", so;')
    for count in ("3", "4"):
        app.menu("Edit or upload")
        app.click("Word counts")
        type_into(app.page.get_by_label("Count", exact=True).first, count)
        expect(app.part("corpus", "li")).to_have_text([f'"so",×{count}', "so;"])
        app.page.keyboard.press("Escape")


def test_another_way_to_stop_brings_a_number_that_suits_it(trainer):
    app = trainer()
    app.menu("Options")
    pick_option(app.page.get_by_label("Stop at"), "vocab_size")
    expect(app.page.get_by_label("Number", exact=True)).to_have_value("21")
    pick_option(app.page.get_by_label("Stop at"), "min_count")
    expect(app.counter).to_have_text("Merge 1 of 15")


def test_arabic_runs_from_the_right_and_a_phone_scrolls_only_downwards(trainer):
    app = trainer(text="كتب")
    first, second, _ = (chip.bounding_box()["x"] for chip in app.part("corpus").all())
    assert first > second
    app.page.set_viewport_size({"width": 390, "height": 800})
    assert app.page.locator(".stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0
    assert app.page.get_by_test_id("ranking").bounding_box()["width"] > 300


def test_a_bad_corpus_is_explained_and_kept(trainer):
    app = trainer()
    app.menu("Edit or upload")
    app.click("Text")
    for text, message in [
        ("", "no words"),
        ("a " * 100_001, "200 KB"),
        ("a_b", "occurs in the corpus"),
    ]:
        type_into(app.corpus, text)
        expect(app.alert).to_contain_text(message)
    expect(app.page.get_by_role("button", name="Remove the marker")).to_be_attached()
    app.menu("Options")
    type_into(app.page.get_by_label("End-of-word marker"), "</w>")
    expect(app.part("corpus")).to_have_text(["a", "_", "b", "</w>"])
    app.click("Use in Explore")
    expect(app.notice("cannot hold this")).to_be_visible()
    app.page.reload()
    settle(app.page)
    expect(app.part("corpus")).to_have_text(["a", "_", "b", "</w>"])


def test_a_large_corpus_shows_the_words_that_a_merge_touches(trainer):
    app = trainer(text="a", merges=200)
    app.upload("large.txt", (varied_words(50_000) + " " + "ab" * 20_000).encode(), kind="corpus")
    expect(app.counter).to_have_text("Merge 1 of 200")
    for step in (1, 5, 41):
        slide_to(app.slider, step)
        winner = app.part("ranking", ".tv-winner .tv-sum").text_content().replace("+", "")
        couples = app.part("corpus", ".tv-couple").all_text_contents()
        assert set(couples) == {winner}
        assert app.part("corpus").count() < 250


@pytest.mark.parametrize("algorithm", ["wordpiece", "unigram"])
def test_a_link_and_an_offline_file(trainer, new_tab, tmp_path, algorithm):
    app = trainer(
        text=f"{MARKUP} {MARKUP} <!--",
        algorithm=algorithm,
        words="gpt2",
        vocab_size=70,
        word="<img>",
    )
    slide_to(app.slider, 6)
    sentence, tried = app.sentence.text_content(), app.part("trial").all_text_contents()
    other = new_tab(TrainPage).follow(app.share_link())
    expect(other.sentence).to_have_text(sentence)
    expect(other.part("trial")).to_have_text(tried)

    (tmp_path / "slides.html").write_bytes(app.download("HTML"))
    saved = new_tab(TrainPage, offline=True)
    saved.page.goto((tmp_path / "slides.html").as_uri())
    for _ in range(6):
        saved.click("Step forward")
    expect(saved.sentence).to_have_text(sentence)
    expect(saved.part("trial")).to_have_text(tried)
    assert saved.page.locator("img, link").count() == app.page.locator(".tv-app img").count() == 0


def test_the_result_joins_the_picker_on_every_page(trainer):
    app = trainer()
    library = Tokenizer.from_str(app.download("tokenizer.json").decode())
    app.click("Use in Explore")
    expect(app.picker).to_contain_text("BPE on “low, lower, newest, widest”")
    app.expect_ids(library.encode("lowest glow").ids)
    app.click("Why this split")
    expect(app.page.locator(".tv-final bdi")).to_have_text(["est_", "low"])
    app.page.get_by_role("link", name="Compare").click()
    app.click("Add a tokenizer")
    expect(app.page.get_by_role("option").first).to_contain_text("BPE on")


def test_no_number_is_read_in_part(trainer):
    app = trainer(corpus="hug")
    app.menu("Options")
    number = app.page.get_by_label("Number", exact=True)
    for typed in ("2.5", "1,5", "10%"):
        type_into(number, typed)
        expect(app.alert).to_have_text(f"The number is “{typed}”. Type a whole number, such as 20.")
    type_into(number, "3")
    expect(app.counter).to_have_text("Merge 1 of 3")
    app.menu("Edit or upload")
    type_into(app.page.get_by_label("Count", exact=True).first, "1O")
    expect(app.alert).to_contain_text("The count of “hug” is “1O”")
