import re

import psutil
from playwright.sync_api import expect
from tokenizers import Tokenizer

from benchmarks.sample import varied_words
from devtools.harness import settle
from tests.support import MARKUP, eventually, flores_archive, need
from tokviz.tokenizers import catalogue


def upload(app, files):
    chosen = [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    app.page.get_by_test_id("corpus-file").set_input_files(chosen)


def test_from_a_chart_to_a_search_to_explore(visit):
    app = visit("vocabulary", view="makeup")
    app.expect_finding("23 for Devanagari")
    app.chart.locator(".bars .point").first.click(force=True)
    app.expect_finding("69,917 of GPT-4’s 100,261 tokens match")
    app.fill(Search_the_vocabulary="ization")
    app.page.get_by_role("link", name="ization", exact=True).click()
    app.expect_count(1)


def test_the_calculator_and_its_link(visit):
    app = visit("vocabulary", view="calculator")
    app.click("Llama 2 7B")
    app.page.get_by_label("Tied embeddings").check()
    app.expect_finding("32,000 × 4,096 is 131 M")
    shared = visit("vocabulary").follow(app.share_link())
    expect(shared.figures.locator("dd")).to_have_text(
        ["131,072,000", "131,072,000", "262 MB", "2.0%"]
    )


def test_vectors_are_drawn_once_their_download_is_agreed_to(visit):
    need("pythia")
    app = visit("vocabulary", view="vectors", text="cat cat cat")
    if (offer := app.page.get_by_role("button", name="Download 51")).is_visible():
        offer.click()
    expect(app.basis).to_contain_text("Pythia 70M rotates")
    expect(app.rows).to_have_count(3)


def test_an_upload_is_trained_on_downloaded_and_joins_the_picker(visit):
    app = visit("vocabulary", view="train", size=400)
    upload(app, {f"{n}.txt": f"{varied_words(20_000 + n)} {MARKUP}" for n in range(2)})
    expect(app.basis).to_contain_text("of your 2 files")
    own = app.figures.locator("tbody tr").first.locator("td")
    expect(own.first).to_have_css("font-weight", "700")
    shown = own.nth(1).inner_text()
    tokenizer = Tokenizer.from_buffer(app.download("tokenizer.json"))
    assert f"{len(tokenizer.encode(app.download('Held-out text').decode())):,}" == shown
    app.fill(Entries="300")
    settle(app.page)
    app.page.keyboard.type("0\n")
    expect(app.notice("in your tokenizer picker")).to_be_visible()
    app.open("Size")
    app.open("Trade-off")
    expect(app.basis).to_contain_text("trained on your 2 files")
    app.open("Browse")
    app.picker.click()
    trained = app.page.get_by_role("option", name="byte-level BPE on your 2 files")
    expect(trained).to_have_text([re.compile(r"^\d,\d{3} "), re.compile("^400 ")])


def test_training_outlasts_the_page_and_only_its_own_cancel_ends_it(visit, explore, server):
    app, other = visit("vocabulary", view="train", algorithm="unigram"), explore()
    upload(app, {"big.txt": varied_words(3_000_000)})
    start = app.page.locator(".tv-status").get_by_role("button", name="Train")
    start.wait_for()
    before = set(psutil.Process(server.pid).children())
    start.click()
    expect(
        app.page.get_by_text("Counting the words").or_(app.page.get_by_text("Learning the"))
    ).to_be_visible()
    (worker,) = set(psutil.Process(server.pid).children()) - before
    worker.suspend()  # So that the run cannot finish before the test does.
    other.editor.press("ControlOrMeta+a")
    other.page.keyboard.type("one two three")
    other.expect_count(3)
    for page in ("Numbers", "Vocabulary"):
        app.page.get_by_role("link", name=page).click()
        expect(app.page.locator(f".tv-{page.lower()}")).to_be_visible()
    expect(app.page.locator(".tv-status progress")).to_be_visible()

    app.click("Size")
    app.click("Trade-off")
    app.click("Measure")
    expect(app.page.get_by_text("Waiting for a worker")).to_be_visible()
    app.click("Cancel")
    expect(app.page.get_by_text("Stopped")).to_be_visible()
    expect(app.notice("goes on in the background")).to_contain_text("Training 2,000 Unigram")
    assert worker.is_running()
    app.click("Cancel it")
    assert eventually(lambda: not worker.is_running())
    expect(app.notice("goes on in the background")).to_have_count(0)


def test_the_mix_slider_and_ticking_a_term(visit):
    flores_archive()
    need("bert-base-uncased")
    app = visit("vocabulary", view="mix", size=500)
    app.page.get_by_label("Training mix").press("Home")
    app.expect_finding("Trained on no Hindi")
    app.open("Extend")
    app.figures.get_by_role("checkbox").first.uncheck()
    app.expect_finding("Adding 49 terms")
    expect(app.figures).to_contain_text(f"{49 * 768:,}")


def test_extend_lists_what_works_and_takes_own_terms(visit, server):
    need("gpt2")
    app = visit("vocabulary", view="extend", base="gpt2", terms="estoppel")
    app.page.get_by_role("button", name="Tokenizer: GPT-2").click()
    offered = [each.get_attribute("data-key") for each in app.page.locator(".tv-option").all()]
    assert offered == [
        entry.name
        for entry in catalogue.listed()
        if entry.is_subword and entry.has_ids and "SentencePiece" not in entry.algorithm
    ]
    app.page.keyboard.press("Escape")
    app.page.get_by_label("Your own terms").press("ControlOrMeta+End")
    app.page.keyboard.type("\nres judicata")
    app.upload("more.txt", b"certiorari\r\ncat\r\n", kind="terms")
    app.expect_finding("Adding 3 terms to GPT-2 cuts their tokens from")
    expect(app.caveats).to_contain_text("one token already: “cat”")
    tokenizer = Tokenizer.from_buffer(app.download("tokenizer.json"))
    assert min(tokenizer.encode(" estoppel res judicata certiorari").ids) == 50_257

    app.follow(f"{server.url}/vocabulary?view=extend&base=gpt2&terms=tort")
    app.click("Restore mine")
    app.expect_finding("Adding 3 terms")
