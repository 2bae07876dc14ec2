"""From uploaded files, or the clinical sample, to a text in a training part and a held-out part.

Also from a typed or uploaded list to its terms.
"""

import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import regex

from tokviz._limits import MAX_DOMAIN_BYTES, MAX_TRANSLATION_BYTES, MB, check_size
from tokviz._paths import read_toml
from tokviz._wording import listing, plural
from tokviz.errors import InputError, brief
from tokviz.files.bundles import File, clutter_notes, short_name, unpacked
from tokviz.files.text import TextFile, decode_text
from tokviz.runtime.uploads import Upload, UploadKind

HELD_OUT_SHARE = 0.1
HELD_OUT_BYTES = 500_000
TERM = regex.compile(r" ?(?<![\p{L}\p{M}\p{N}])\p{L}[\p{L}\p{M}\p{N}]{1,39}+(?![\p{L}\p{M}\p{N}])")
"""A word, with the space before it if it has one."""

_KEPT_TERMS = 50_000
_LEAST_PASSAGES = 10
_PASSAGE_CHARS = 1_000
_BLOCK_LINES = 100
_SPACELESS_WORD_BYTES = 30
_SAMPLE_NOTES = 300
# Python takes about this many bytes for each passage and term, beside its text.
_OBJECT_BYTES = 80
MOST_TERMS = 5_000
_TERM_CHARS = 100
# A comma between digits is part of a name, as in 1,25-dihydroxyvitamin.
_SEPARATOR = regex.compile(r"[\n\r\t;，；、]|(?<!\d),|,(?!\d)")
_MARKS = regex.compile(r"""^(?:[-*•]|\d+[.)])\s+|^["'“‘\[]+|["'”’\]]+$""")
_NUMBER = regex.compile(r"[\d.,% ]*")
_TERM_LIKE = regex.compile(r"(?:[\w'’/+&%,.()-]{1,40} ){0,3}[\w'’/+&%,.()-]{1,40}(?<!\.)")
_LIST_CHARS = 1_000_000
_LIST_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Domain:
    title: str
    training: list[bytes]
    held_out: str
    terms: dict[str, int]
    """The commonest words of the training part."""
    notes: tuple[str, ...] = ()
    term_list: str | None = None
    """The whole text, if it is a list of terms. A short one has no training part."""

    @property
    def training_bytes(self) -> int:
        return sum(map(len, self.training))

    @property
    def running_text(self) -> str:
        """A saving can be measured on the held-out part, unless that is a list of terms."""
        return self.held_out if self.term_list is None else ""


def _passages(text: str, width: int) -> Iterator[str]:
    """Lines, with a long one cut before a space where it has one."""
    pattern = rf"[^\n]{{1,{width}}}(?:\n+|\Z)|[^\n]{{1,{width}}}(?= )|[^\n]{{1,{width}}}|\n+"
    return (found[0] for found in re.finditer(pattern, text))


def too_few_lines(count: int) -> InputError:
    return InputError(
        f"The text has {plural(count, 'different line')}. At least {_LEAST_PASSAGES} are needed, "
        "so that some can be held out."
    )


def part(title: str, text: str, notes: Sequence[str] = ()) -> Domain:
    """A passage's hash decides its side, so that no repeat of a held-out one is trained on."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    passages = [each.encode() for each in _passages(text, _PASSAGE_CHARS)]
    hashes = [zlib.crc32(each.strip()) for each in passages]
    sizes: Counter[int] = Counter()
    for key, passage in zip(hashes, passages, strict=True):
        if key:  # A blank passage has the hash 0, and is never held out.
            sizes[key] += len(passage)
    distinct = sorted(sizes)
    if len(distinct) < _LEAST_PASSAGES:
        raise too_few_lines(len(distinct))
    room = min(HELD_OUT_BYTES, HELD_OUT_SHARE * sizes.total())
    chosen, taken = set(), 0
    for key in distinct:
        if taken + sizes[key] <= room:
            chosen.add(key)
            taken += sizes[key]
    chosen = chosen or {min(distinct, key=sizes.__getitem__)}
    sides: tuple[list[bytes], list[bytes]] = ([], [])
    for key, passage in zip(hashes, passages, strict=True):
        sides[key in chosen].append(passage)
    # The lines are joined again, or a trainer would not see a line end with the indent after it.
    blocks = [
        b"".join(sides[0][n : n + _BLOCK_LINES]) for n in range(0, len(sides[0]), _BLOCK_LINES)
    ]
    terms: Counter[str] = Counter()
    for block in blocks:
        terms.update(TERM.findall(block.decode()))
    held_out = b"".join(sides[1])[: 2 * HELD_OUT_BYTES].decode(errors="ignore")
    if len(held_out.encode()) > _SPACELESS_WORD_BYTES * len(held_out.split()):
        caveat = "This text has few spaces, so the figures about words and terms say little."
        notes = [*notes, caveat]
    return Domain(title, blocks, held_out, dict(terms.most_common(_KEPT_TERMS)), tuple(notes))


def from_files(files: Sequence[File], encoding: str | None) -> Upload[Domain]:
    files, clutter = unpacked(files)
    read, notes = _texts(sorted(files), encoding)
    check_size(sum(len(file.content) for file, _ in read), MAX_DOMAIN_BYTES, "The text")
    title = short_name(read[0][0]) if len(read) == 1 else f"your {plural(len(read), 'file')}"
    guesses = [f"{short_name(file)} as {each.encoding}" for file, each in read if each.guessed]
    notes += clutter_notes(clutter)
    if guesses:
        notes.append(f"Not UTF-8, so read {listing(guesses)}.")
    text = "".join(each.text.rstrip("\r\n") + "\n" for _, each in read)
    term_list = text if is_term_list(text) else None
    try:
        domain = part(title, text, notes)
    except InputError:  # A list that is too short to train on is still of use to Extend.
        if term_list is None:
            raise
        domain = Domain(title, [], "", {}, tuple(notes))
    size = MB + domain.training_bytes + _OBJECT_BYTES * (len(domain.training) + len(domain.terms))
    return Upload(title, replace(domain, term_list=term_list), size, bool(guesses))


CORPUS = UploadKind(
    "corpus",
    MAX_DOMAIN_BYTES,
    from_files,
    "The uploaded text has expired: {rule}. Upload it again, or use the sample.",
)


def _texts(
    files: Sequence[File], encoding: str | None
) -> tuple[list[tuple[File, TextFile]], list[str]]:
    """The files that are text, and a note on those that are not."""
    read, unread, problems = [], [], []
    for file in files:
        name = short_name(file)
        try:
            text = decode_text(file.content, name, limit=MAX_TRANSLATION_BYTES)
        except InputError as error:
            unread.append(name)
            problems.append(str(error))
            continue
        if text.guessed and encoding:
            chosen = decode_text(file.content, name, encoding, MAX_TRANSLATION_BYTES)
            text = replace(chosen, guessed=True)
        read.append((file, text))
    if not read:
        raise InputError(problems[0] if problems else "There is no text file in the upload.")
    if not unread:
        return read, []
    return read, [f"Left out, as not readable text: {listing(unread, 8)}. {problems[0]}"]


@cache
def clinical_sample() -> Domain:
    table = read_toml("vocabulary/clinical.toml")
    generator = random.Random(0)

    def slot(found: re.Match[str]) -> str:
        low, _, high = found[1].partition("-")
        if high:
            return str(int(low) + int(generator.random() * (int(high) - int(low) + 1)))
        return pick(table["terms"][low].split(", "))

    def pick(options: Sequence[str]) -> str:
        # Only `random()` gives the same numbers in every Python. Early options are the commoner.
        return options[int(generator.random() ** 1.6 * len(options))]

    def line(patterns: Sequence[str]) -> str:
        sentences = dict.fromkeys(pick(patterns) for _ in range(3))
        return re.sub(r"\{([\w-]+)\}", slot, " ".join(sentences))

    notes = ("\n".join(map(line, table["sections"].values())) for _ in range(_SAMPLE_NOTES))
    caveat = (
        "The sample is model-written, about no real patient. Its notes are filled in from "
        "patterns, so they repeat more than real ones, which flatters what is trained on them."
    )
    return part("the clinical sample", "\n\n".join(notes) + "\n", [caveat])


def _listed_items(text: str) -> list[str]:
    """Bare numbers are left out, since a list may have a count beside each term."""
    items = (_MARKS.sub("", " ".join(item.split())).strip() for item in _SEPARATOR.split(text))
    return [item for item in items if not _NUMBER.fullmatch(item)]


def read_terms(text: str) -> list[str]:
    terms = list(dict.fromkeys(_listed_items(text)))
    if len(terms) > MOST_TERMS:
        raise InputError(f"The list has {len(terms):,} terms, and the limit is {MOST_TERMS:,}.")
    for term in terms:
        if len(term) > _TERM_CHARS:
            raise InputError(
                f"“{brief(term, 40)}” is over {_TERM_CHARS} characters. Put one term on each line."
            )
    return terms


def is_term_list(text: str) -> bool:
    """Whether nearly all of a text is short phrases, each of which comes once."""
    items = _listed_items(text) if len(text) <= _LIST_CHARS else []
    return len({*filter(_TERM_LIKE.fullmatch, items)}) > _LIST_SHARE * len(items)
