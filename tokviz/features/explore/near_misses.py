"""Small changes to a word, each of which the tokenizer may split quite differently."""

from typing import NamedTuple

import regex

from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import char_start
from tokviz.tokenizers.split import Options, Split, split_text

MAX_WORD_CHARS = 100


class NearMiss(NamedTuple):
    label: str
    text: str
    split: Split
    tokens: range
    """Its tokens in `split`, which may begin with a line feed: see `line_before`."""
    is_original: bool
    """It has the very tokens that the word has in its text."""


def line_before(engine: Engine) -> str:
    """Some tokenizers add a space to a text but not to a line, so only there is "no space" true."""

    def ends_spaced(text: str) -> bool:
        ids = split_text(engine, text, Options()).spans.ids.tolist()
        return b"".join(map(engine.surface, ids)).endswith(b" a")

    return "\n" * (ends_spaced("a") and not ends_spaced("\na"))


def near_misses(split: Split, tokens: range) -> list[NearMiss]:
    """None for a blank or very long word. A change that changes nothing is left out."""
    spans, data = split.spans, split.data
    start = char_start(data, int(spans.starts[tokens.start]))
    word = data[start : spans.ends[tokens.stop - 1]].decode(errors="ignore").strip()
    if not 0 < len(word) <= MAX_WORD_CHARS:
        return []
    ids, before = spans.ids[tokens.start : tokens.stop].tolist(), line_before(split.engine)
    options = Options(parse_special=split.options.parse_special)

    def tried(label: str, text: str) -> NearMiss:
        result = split_text(split.engine, before + text, options)
        own = result.touching(len(before), len(result.data))
        is_same = text.strip() == word and result.spans.ids[own.start :].tolist() == ids
        return NearMiss(label, text, result, own, is_same)

    forms = [tried("With a space", " " + word), tried("No space", word)]
    is_spaced = b" " in (data[start : start + 1], data[start - 1 : start])
    # Where the space makes no difference, the original is the one that was typed.
    typed = max(forms, key=lambda form: (form.is_original, (form.text != word) == is_spaced))
    lead = typed.text.removesuffix(word)
    changes = {
        "Capitalized": word[0].upper() + word[1:].lower(),
        "Lower case": word.lower(),
        "Upper case": word.upper(),
        "With a typo": _with_typo(word),
    }
    found = {
        form.text: form if form is typed else form._replace(is_original=False) for form in forms
    }
    for label, changed in changes.items():
        if (text := lead + changed) not in found:
            found[text] = tried(label, text)
    return list(found.values())


def _with_typo(word: str) -> str:
    """Two different neighbours near the middle change places. Failing that, the last is doubled."""
    glyphs: list[str] = regex.findall(r"\X", word)
    places = [at for at in range(1, len(glyphs)) if glyphs[at - 1] != glyphs[at]]
    if not places:
        return word + glyphs[-1]
    at = min(places, key=lambda place: abs(place - len(glyphs) / 2))
    return "".join([*glyphs[: at - 1], glyphs[at], glyphs[at - 1], *glyphs[at + 1 :]])
