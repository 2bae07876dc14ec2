import re
from html import unescape

import pytest

from tests.support import MARKUP, engine, tokviz
from tokviz import InputError
from tokviz._paths import ASSETS
from tokviz.features.lessons.lesson_file import read_lesson
from tokviz.features.lessons.library import answer_to, library
from tokviz.features.lessons.worksheet import worksheet

# The lessons' prose rests on these, so a change to one needs a look at its step.
ANSWERS = {
    "subwords": ["23 tokens", "Yes", "token | ization", "4 tokens"],
    "bpe": ["u + g", "u + n", "h + ug", "un | bel | iev | able"],
    "wordpiece-unigram": ["##g + ##s", "playing", "▁snowboard | ing", "No"],
    "bytes": ["4 tokens", "8 tokens", "No", "No"],
    "chat": ["4 tokens", "7 tokens", "29 tokens", "37 tokens"],
    "languages": ["32 tokens", "4.78×", "1.58×", "13.72×"],
    "numbers": ["907", "123 | 456 | 7", "GPT-4", "1 token"],
    "glitch": ["819 M", "GPT-4o", "1 token", "“rawdownload”"],
}
LESSON = """title = "Mine"
further = { page = "explore" }

[[step]]
title = "One"
text = "Words."
[step.question]
kind = "count"
ask = "How many?"
tokenizer = "bytes"
text = "é"

[[step]]
title = "Two"
text = "More."
widget = { page = "train", corpus = "hug" }
[step.question]
kind = "merge"
ask = "Which?"
words = { abab = 2, cd = 4 }
"""


def answers(entry):
    names = {name for step in entry.lesson.step for name in step.question.tokenizer_names}
    engines = {name: engine(name) for name in names}
    return [answer_to(entry, n, engines) for n in range(len(entry.lesson.step))]


def test_the_built_in_lessons():
    found = library()
    assert found.problems == []
    assert {key: [a.text for a in answers(e)] for key, e in found.entries.items()} == ANSWERS
    assert list(found.entries) == list(ANSWERS)
    for entry in found.entries.values():
        assert 5 <= entry.lesson.minutes <= 10
        assert all(step.question.view().href.startswith("./") for step in entry.lesson.step)


def test_a_tie_is_told_only_where_there_is_one(tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON, encoding="utf-8")
    entries = library(tmp_path).entries
    assert "ties with 1 other pair" in answers(entries["mine"])[1].working
    assert answers(entries["bpe"])[1].working == "It occurs 16 times"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Two"', "Two", "line 14, column 9: Invalid value"),
        ('ask = "Which?"', 'aks = "Which?"', "line 19, step 2, question.aks: no such key"),
        ('text = "More."\n', "", "line 13, step 2, text: it is missing"),
        ('"merge"', '"marge"', "line 18, step 2, question.kind: “marge” is none of 'count'"),
        ('"bytes"', '"byte"', "line 10, step 1, question.tokenizer: .* Did you mean bytes"),
        ('"bytes"', '"/etc/passwd"', "line 10, step 1, question.tokenizer: there is no"),
        ("corpus =", "corpse =", "line 16, step 2, widget: .* Did you mean corpus"),
        ("[step", "[steps", r"line 4: .* begins with the line \[\[step"),
        ('"train", corpus = "hug"', '"explore", view = "byte"', "line 16, .* Did you mean bytes"),
        ('"explore"', '"explorer"', "line 2, further: there is no page"),
        ('further = { page = "explore" }', "", "above the first step: add the page"),
        ("cd = 4", "hände = 4", 'line 20, .* as in "hände" = 5'),
        ("cd = 4", 'cd = "4"', "line 20, step 2, question.words.cd: it should be a valid integer"),
    ],
)
def test_a_mistake_is_told_with_its_file_and_place(tmp_path, old, new, message):
    (path := tmp_path / "mine.toml").write_text(LESSON.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"^mine.toml, {message}"):
        read_lesson(path)


def test_a_folder_adds_replaces_and_follows_edits(tmp_path):
    (tmp_path / "10-bpe.toml").write_text(LESSON, encoding="utf-16", newline="\r\n")
    (tmp_path / "2 mine.toml").write_text("title =", encoding="utf-8")
    found = library(tmp_path)
    assert (found.entries["bpe"].lesson.title, len(found.entries)) == ("Mine", 8)
    assert found.problems[0].startswith("2 mine.toml, end of document")
    (tmp_path / "2 mine.toml").write_text(LESSON, encoding="utf-8")
    assert (len(library(tmp_path).entries), library(tmp_path).problems) == (9, [])


def test_a_worksheet_keeps_text_as_text_and_answers_for_the_key(tmp_path):
    source = (ASSETS / "lessons" / "5-chat.toml").read_text(encoding="utf-8")
    (tmp_path / "mine.toml").write_text(
        source.replace('"A chat is a template"', f"'{MARKUP}'"), encoding="utf-8"
    )
    entry = library(tmp_path).entries["mine"]
    sheet, key = worksheet("mine", entry.lesson, answers(entry)).split("Answer key")
    assert (MARKUP in unescape(sheet), "<img" in sheet) == (True, False)
    assert ("29 tokens" in sheet, "29 tokens" in key) == (False, True)


def test_the_command_computes_answers_and_fails_on_one_that_cannot_be(tmp_path):
    (tmp_path / "good.toml").write_text(LESSON, encoding="utf-8")
    (tmp_path / "bad.toml").write_text(LESSON + "number = 9\n", encoding="utf-8")
    done = tokviz("lessons", tmp_path)
    assert (done.returncode, done.stdout) == (1, b"good: Mine\n  1. 2 tokens\n  2. a + b\n")
    assert re.match(rb"bad.toml, step 2, question: These words run out", done.stderr)


@pytest.mark.parametrize(
    ("widget", "message"),
    [
        ('"train", corpus = "hugs"', "corpus cannot be “hugs”. Did you mean hug"),
        ('"train", unit = "byte"', "Did you mean bytes"),
        ('"train", quiz = "yes"', "It is true or false"),
        ('"train", merges = "ten"', "It is a whole number"),
        ('"explore", token = 0', "a whole number from 1"),
        ('"compare", tokenizer = ["gpt2", "bytes"], baseline = "t5-small"', "gpt2 and bytes"),
        ('"numbers", colour = "patern"', "Did you mean pattern"),
        ('"numbers", map = "gtp2"', "no tokenizer called “gtp2”"),
        ('"glitch", model = "pithia"', "Did you mean pythia"),
        ('"glitch", rank = "nrom"', "Did you mean norm"),
        ('"vocabulary", script = "Cyrilic"', "Did you mean Cyrillic"),
        ('"vocabulary", second = "hindi"', "not a FLORES-200 code"),
        ('"languages", model = "gpt-41"', "Did you mean gpt-4.1"),
        ('"languages", mix = "eng_Latn:5O"', "The share of eng_Latn is “5O”"),
        ('"chat", template = "lama3"', "Did you mean llama3"),
        ('"chunks", size = "large"', "The size is “large”"),
    ],
)
def test_a_value_that_a_page_would_pass_over_is_told_and_the_lesson_opens(
    tmp_path, widget, message
):
    source = LESSON.replace('"train", corpus = "hug"', widget)
    (tmp_path / "mine.toml").write_text(source, encoding="utf-8")
    found = library(tmp_path)
    assert re.match(f"mine.toml, line 16, step 2, widget: .*{message}", found.problems[0])
    assert len(found.entries["mine"].lesson.step) == 2


def test_same_ids_needs_a_vocabulary(tmp_path):
    source = LESSON.replace('"count"', '"same_ids"').replace('"bytes"', '"words"')
    (tmp_path / "mine.toml").write_text(source.replace('"é"', '"cat"\nother = "dog"'))
    found = library(tmp_path)
    assert "step 1, question.tokenizer: words has no vocabulary" in found.problems[0]
    assert answers(found.entries["mine"])[0].text == "No"


def test_the_command_loads_the_tokenizers_of_further(tmp_path):
    source = LESSON.replace('"explore"', '"explore", tokenizer = "nobody/nothing"')
    (tmp_path / "mine.toml").write_text(source, encoding="utf-8")
    done = tokviz("--offline", "lessons", tmp_path)
    assert (done.returncode, b"nobody/nothing" in done.stderr) == (1, True)
