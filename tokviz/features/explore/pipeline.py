"""A text, or a passage of a long one, after each stage of its tokenizer."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from tokviz.render.blocks import part_at
from tokviz.tokenizers.engine import splitting_errors
from tokviz.tokenizers.spans import ADDED, char_start
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.workings import Word

PASSAGE_TOKENS = 120
_PASSAGE_BYTES = 4_000
_SEARCHED_TOKENS = 20
# Put before a passage, so that it is not treated as the start of a text.
_LEAD = "a"


@dataclass(frozen=True)
class Pipeline:
    tokens: range
    """The passage's tokens in the split, with any special ones that were added."""
    own_tokens: range
    """Those that the model made."""
    text: str
    normalized: str
    words: list[Word]
    decoded: str
    is_clipped: bool
    """The tokens cover more text than is shown."""


class Change(NamedTuple):
    """Equal strings for a stretch that did not change."""

    before: str
    after: str


def pipeline(split: Split, token: int) -> Pipeline:
    """The whole text if it is short, and otherwise the passage that holds a token."""
    tokens = _passage(split, token)
    spans, engine = split.spans, split.engine
    start = int(spans.starts[tokens.start]) if tokens.start else 0
    end = int(spans.starts[tokens.stop]) if tokens.stop < len(split) else len(split.data)
    shown_end = min(end, start + _PASSAGE_BYTES)
    text = split.data[char_start(split.data, start) : char_start(split.data, shown_end)].decode()
    made = [i for i in tokens if spans.flags[i] & ADDED != ADDED]
    own = range(made[0], made[-1] + 1) if made else range(tokens.stop, tokens.stop)

    lead, workings = _LEAD * (start > 0), engine.workings
    with splitting_errors(engine):
        normalized = workings.normalize(lead + text).removeprefix(workings.normalize(lead))
        words = workings.words(lead + text, parse_special=split.options.parse_special)
        if lead and words and (led := workings.words(lead, parse_special=False)):
            rest = words[0].text.removeprefix(led[-1].text)
            words[:1] = [Word(rest)] if rest else []
        # A few tokens before it tell the decoder whether the passage begins with a space.
        context = spans.ids[max(0, own.start - 4) if lead else own.start : own.start].tolist()
        decoded = _decoded_after(split, context, spans.ids[own.start : own.stop].tolist())
    return Pipeline(tokens, own, text, normalized, words, decoded, shown_end < end)


def _decoded_after(split: Split, context: list[int], ids: list[int]) -> str:
    while context and b"\xef\xbf\xbd" in split.decode(context):  # It begins inside a character.
        context = context[1:]
    raw = split.decode(context + ids).removeprefix(split.decode(context))
    return raw[: 2 * _PASSAGE_BYTES].decode(errors="replace")


def _passage(split: Split, token: int) -> range:
    if len(split) <= PASSAGE_TOKENS:
        return range(len(split))
    return part_at(token, PASSAGE_TOKENS - _SEARCHED_TOKENS, partial(_cut, split))


def _cut(split: Split, nominal: int) -> int:
    """A token at or shortly before `nominal` that begins a word, or at least a character."""
    if not 0 < nominal < len(split):
        return min(nominal, len(split))
    data, starts, ends = split.data, split.spans.starts.data, split.spans.ends.data

    def merit(index: int) -> tuple[bool, bool, bool]:
        at = starts[index]
        is_whole = at < ends[index] and starts[index - 1] < at and char_start(data, at) == at
        before = data[max(0, at - 4) : at].decode(errors="ignore")[-1:]
        at_space = data[at : at + 1] == b" "
        return is_whole, at_space and not before.isspace(), before.isspace() and not at_space

    return max(range(nominal, nominal - _SEARCHED_TOKENS, -1), key=merit)


def changes(before: str, after: str) -> list[Change]:
    """The two texts as stretches of whole glyphs, changed and unchanged."""
    old, new = (regex.findall(r"\X", text) for text in (before, after))
    numbers: dict[str, int] = {}
    keys = [[numbers.setdefault(glyph, len(numbers)) for glyph in each] for each in (old, new)]
    found: list[Change] = []
    was_changed = False
    for step in Levenshtein.opcodes(*keys):
        change = Change(
            "".join(old[step.src_start : step.src_end]),
            "".join(new[step.dest_start : step.dest_end]),
        )
        if was_changed and step.tag != "equal":
            last = found.pop()
            change = Change(last.before + change.before, last.after + change.after)
        was_changed = step.tag != "equal"
        found.append(change)
    return found
