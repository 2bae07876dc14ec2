import csv
import io
import re

import pytest
from playwright.sync_api import expect

from benchmarks.sample import prose
from devtools.harness import running_server, settle
from tests.browser.compare_page import USUAL, ComparePage
from tests.browser.keys import type_into
from tests.support import MARKUP, split, toy_tokenizer_json

# For each stretch: how far any row is from its name in the gutter, or from the pane's sides.
MISALIGNMENT = """pane => {
    const frame = pane.getBoundingClientRect();
    return Math.max(...[...pane.querySelectorAll(".tv-stretch")].map((stretch) => {
        const box = stretch.getBoundingClientRect();
        const gutter = stretch.closest(".tv-block").querySelector(".tv-gutter");
        const bands = [...gutter.children].map((band) => band.getBoundingClientRect().top);
        const drift = Math.min(...bands.map((top) => Math.abs(top - box.top)));
        const left = gutter.getBoundingClientRect().right;
        return Math.max(drift, left - box.left, box.right - frame.right);
    }));
}"""


def test_it_opens_on_four_tokenizers_with_their_markers(compare):
    app = compare(text="tokenization 🦊")
    app.expect_counts("tokenization 🦊")
    expect(app.drawn(1)).to_have_text(["token", "##ization", "[UNK]"])
    expect(app.drawn(3)).to_have_text(
        ["▁token", "ization", "▁", "<0xF0>", "<0x9F>", "<0xA6>", "<0x8A>"]
    )
    markers = app.page.get_by_test_id("markers")
    expect(markers.locator("dt")).to_have_text(["##", "▁", "Ġ", "<0xF0>"])
    expect(markers.locator("dd")).to_contain_text(["Decoding"] * 4)
    expect(app.column("Encode speed")).to_contain_text(["MB/s"] * 4)
    expect(app.page.get_by_test_id("caveat")).to_contain_text("T5 (7.7%)")
    assert "?" not in app.page.url

    app.editor.press("End")
    app.page.keyboard.type(" typed live")
    app.switch("Add special tokens")
    app.expect_counts("tokenization 🦊 typed live", add_special=True)
    app.click("IDs")
    ids = split("t5-small", "tokenization 🦊 typed live", add_special=True).spans.ids
    expect(app.drawn(2)).to_have_text([str(each) for each in ids])


def test_boundaries_line_up_and_a_hover_lights_every_row(compare):
    app = compare(text="unpronounceable words")
    expect(app.main.locator(".tv-differs")).to_have_count(1)
    gpt, t5 = (app.drawn(row).get_by_text("ounce", exact=True).bounding_box() for row in (0, 2))
    assert (gpt["x"], gpt["width"]) == (t5["x"], t5["width"])
    app.drawn(0).get_by_text("ounce", exact=True).hover()
    lit = app.main.locator(".tv-item.tv-lit")
    expect(lit).to_have_text(["ounce", "##no", "##unce", "ounce", "ounce"])
    expect(app.page.get_by_test_id("readout")).to_contain_text("GPT-4: 9933")
    app.main.press("ArrowRight")
    expect(lit).to_have_text(["able", "##able", "able", "able"])


@pytest.mark.parametrize(
    "text",
    [
        prose(20_000),
        "今天早上我在图书馆读了一本书。" * 1_300,
        "قرأت كتاباً عن اللغة 1234 " * 800,
        "x" * 20_000,
    ],
    ids=["prose", "Chinese", "Arabic", "one word"],
)
def test_rows_wrap_together_all_through_a_long_text(compare, text):
    app = compare()
    type_into(app.editor, text + " Ω")
    app.expect_counts(text + " Ω")
    expect(app.main.locator(".tv-source").last).to_be_in_viewport()
    expect(app.main.locator(".tv-source").last).to_contain_text("Ω")
    assert app.main.evaluate(MISALIGNMENT) < 1
    app.main.evaluate("pane => pane.scrollTop = pane.scrollHeight / 2")
    expect(app.main.get_by_text("Ω")).to_have_count(0)
    assert app.main.evaluate(MISALIGNMENT) < 1
    assert app.main.locator(".tv-t").count() < 6_000


@pytest.mark.parametrize(
    ("text", "left_to_right"),
    [("א 12345 ב go on ג", "ג go on ב 12345 א"), ("a א 12345 ב b", "a ב 12345 א b")],
)
def test_mixed_directions_are_in_reading_order(compare, text, left_to_right):
    app = compare(text=text, tokenizer=["cl100k_base", "o200k_base"])
    boxes = app.stretches.evaluate_all(
        """all => all.map((stretch) => [stretch.getBoundingClientRect().x,
            [...stretch.querySelectorAll(".tv-source")].map((s) => s.textContent).join("")])"""
    )
    assert "".join(part for _, part in sorted(boxes)).replace(" ", "") == left_to_right.replace(
        " ", ""
    )


def test_rows_come_and_go_and_the_baseline_follows(compare):
    app = compare(text="a bc", tokenizer=["words", "characters"])
    expect(app.page.get_by_role("button", name="Remove words")).to_be_hidden()
    expect(app.column("Against baseline")).to_have_text(["baseline", "+2 (+100%)"])
    app.add("llama 3")
    app.page.get_by_label("Baseline: characters").check()
    expect(app.page.get_by_test_id("finding")).to_have_text(
        "Words takes 50% fewer tokens than Characters"
    )
    app.click("Remove words")
    expect(app.column("Against baseline")).to_have_text(["baseline", "−2 (−50%)"])
    more = ["bytes", "words", "treebank", "mistral-v1", "t5-small", "cl100k_base"]
    for name in more:
        app.add(name)
    app.expect_counts("a bc", ["characters", "llama3", *more])
    expect(app.page.get_by_role("button", name="Add a tokenizer")).to_be_disabled()
    expect(app.drawn(7).first).to_be_in_viewport(ratio=1)
    assert app.main.evaluate(MISALIGNMENT) < 1


def test_a_failure_stays_in_its_row_and_an_upload_takes_its_place(compare):
    app = compare(text="abc ab", tokenizer=["lama3", "gpt-4", "bytes"])
    expect(app.rows.first.get_by_role("alert")).to_contain_text("Did you mean llama3?")
    app.expect_counts("abc ab", ["cl100k_base", "bytes"])
    expect(app.column("Against baseline")).to_have_text(["baseline", "+4 (+200%)"])
    file = {"name": "<b>toy.json", "mimeType": "text/plain", "buffer": toy_tokenizer_json()}
    app.rows.first.get_by_test_id("tokenizer-file").set_input_files(file)
    expect(app.drawn(0)).to_have_text(["abc", "ab"])
    expect(app.page.get_by_test_id("finding")).to_contain_text("the tokens of <b>toy.json")


def test_a_row_fills_in_when_its_download_arrives(slow_ranks, mirror, new_tab):
    in_two_halves, carry_on = slow_ranks
    with running_server() as server:
        app = new_tab(ComparePage)
        app.follow(f"{server.url}/compare?text=a&tokenizer=o200k_base&tokenizer=bytes")
        expect(app.alert).to_contain_text("answered 404")
        type_into(app.editor, "ab")
        expect(app.column("Tokens")).to_have_text(["2"])
        assert len(mirror.requests) == 1
        mirror.files["/o200k_base.tiktoken"] = in_two_halves
        app.click("Try again")
        expect(app.rows.first).to_contain_text("2 MB of 3.6 MB")
        type_into(app.editor, "hello")
        expect(app.column("Tokens")).to_have_text(["5"])
        carry_on.set()
        expect(app.column("Tokens")).to_have_text(["1", "5"])
        expect(app.drawn(0)).to_have_text(["hello"])


def test_presets_keep_the_users_text(compare):
    app = compare()
    app.click("Characters, words, subwords")
    expect(app.editor).to_have_value(re.compile("unhappiest"))
    type_into(app.editor, "my own")
    app.click("GPT-2 to GPT-4o")
    app.expect_counts("my own", ["gpt2", "cl100k_base", "o200k_base"])
    app.click("Three kinds of marker")
    expect(app.drawn(0)).to_have_text(["my", "Ġown"])
    app.click("Chinese")
    expect(app.column("Tokens per word")).to_have_text(["–"] * 3)
    app.click("Restore my text")
    expect(app.editor).to_have_value("my own")


def test_downloads_and_links(compare, new_tab, tmp_path):
    app = compare(text=MARKUP, tokenizer=["words", "gpt2", "nope"], baseline="GPT-2", view="text")
    rows = list(csv.DictReader(io.StringIO(app.download("CSV").decode("utf-8-sig"))))
    counts = [str(len(split(name, MARKUP))) for name in ("words", "gpt2")]
    assert [(row["tokens"], row["baseline"]) for row in rows] == [
        (n, "gpt2") for n in [*counts, ""]
    ]

    (tmp_path / "page.html").write_bytes(app.download("HTML"))
    saved = new_tab(ComparePage, offline=True)
    saved.page.goto((tmp_path / "page.html").as_uri())
    assert "".join(saved.page.locator(".tv-source").all_text_contents()) == MARKUP
    expect(saved.rows.last).to_contain_text("no tokenizer called")
    assert saved.page.locator("script, img, link").count() == 0
    assert saved.page.locator(".tv-aligned").evaluate(MISALIGNMENT) < 1

    other = new_tab(ComparePage).follow(app.share_link())
    expect(other.editor).to_have_value(MARKUP)
    expect(other.page.get_by_label("Baseline: gpt2")).to_be_checked()
    expect(other.page.get_by_role("button", name="Plain")).to_have_attribute("aria-pressed", "true")


def test_a_fault_of_the_text_withdraws_every_figure(compare):
    app = compare(text="ok")
    # No keyboard or clipboard can carry a lone surrogate.
    app.editor.evaluate(
        "area => { area.value = '\\ud83e'; area.dispatchEvent(new Event('input')) }"
    )
    expect(app.alert).to_contain_text("lone surrogate")
    expect(app.column("Tokens")).to_have_text(["–"] * 4)
    type_into(app.editor, "")
    expect(app.page.get_by_text("No tokens yet")).to_be_visible()
    app.expect_counts("")


def test_shortening_a_prompt(compare, new_tab):
    original = "Please always answer politely.\nKeep this.\n=Thanks!"
    app = compare(text=original)
    app.click("Shorten a prompt")
    expect(app.revised).to_have_value(original)
    type_into(app.revised, "Answer politely.\nKeep this.")
    expect(app.page.get_by_test_id("verdict")).to_have_text("The revision saves 5 tokens (45%)")
    expect(app.main.locator(".tv-content .tv-pair > :last-child")).to_have_text(["2", "0", "3"])
    assert app.download("CSV").decode().splitlines()[-1] == "3,'=Thanks!,3,,,0,3"
    assert b"saves 5 tokens" in app.download("HTML")

    app.pick(app.picker.filter(visible=True), "bytes")
    expect(app.page.get_by_test_id("tokens-before")).to_have_text(str(len(original)))
    other = new_tab(ComparePage).follow(app.share_link())
    expect(other.page.get_by_test_id("tokens-after")).to_have_text("27")

    app.click("Tokenizers side by side")
    app.expect_counts(original, USUAL)
    app.click("Shorten a prompt")
    app.page.reload()
    settle(app.page)
    expect(app.revised).to_have_value("Answer politely.\nKeep this.")
    app.click("Start again from the original")
    expect(app.page.get_by_test_id("verdict")).to_contain_text("Both versions take")
    app.click("Restore my text")
    expect(app.revised).to_have_value("Answer politely.\nKeep this.")


def test_the_worked_example_gives_way_to_the_users_prompt(compare):
    app = compare(versions=1)
    verdict = app.page.get_by_test_id("verdict")
    expect(verdict).to_contain_text("The revision saves")
    type_into(app.editor, "My own")
    app.page.keyboard.type(" prompt")
    expect(app.revised).to_have_value("My own prompt")
    type_into(app.revised, "Mine")
    type_into(app.editor, "My own long prompt")
    expect(verdict).to_contain_text("saves 3 tokens")
    expect(app.revised).to_have_value("Mine")


def test_it_fits_a_projector_and_a_phone(compare):
    app = compare()
    expect(app.drawn(3).first).to_be_in_viewport(ratio=1)
    overflow = (
        "main => [main.scrollWidth - main.clientWidth, main.scrollHeight - main.clientHeight]"
    )
    assert app.page.locator(".stMain").evaluate(overflow) == [0, 0]
    app.page.set_viewport_size({"width": 390, "height": 800})
    assert app.page.locator(".stMain").evaluate(overflow)[0] == 0
