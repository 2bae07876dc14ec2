"""Defines `Engine`, which takes text and returns spans, whatever library lies behind it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from tokviz.errors import InputError, TokenizerError, TokvizError, brief
from tokviz.tokenizers.spans import Integers, Spans
from tokviz.tokenizers.workings import Workings


class ModelInput(NamedTuple):
    ids: list[int]
    segments: list[int]
    attention: list[int]


class Engine(ABC):
    """Ids always come from the real library; an adapter adds byte spans and spellings."""

    lossless = False
    """If true, tokens are the text's own bytes, so decoding always gives the text back."""
    separable = False
    """If true, a text may be cut at seams and encoded in parts. It is never assumed of a file."""
    piece_markers: tuple[str, ...] = ()
    """These have a meaning of their own in a piece, as `##` does. "<0x..>" is any byte token."""
    unknown_id: int | None = None
    has_ids = True
    """If false, the ids are our own numbering of a reconstruction, and are never shown."""
    has_open_vocabulary = False
    """If true, the ids only number a text's own words, so they differ from text to text."""
    caveat = ""
    """This sentence goes wherever the tokenizer's results are shown."""
    is_portable = False
    """If true, the engine is a tokenizer.json, which `to_json` returns."""

    def __init__(self, name: str, algorithm: str, vocab_size: int | None) -> None:
        self.name = name
        self.algorithm = algorithm
        self.vocab_size = vocab_size
        self.specials: dict[str, int] = {}
        """This maps each special token's text to its id."""
        self.added: dict[str, int] = {}
        """These texts, such as `<tool_call>`, are not special but are always matched whole."""
        self.opening_ids: list[int] = []
        self.closing_ids: list[int] = []
        """The model puts the opening and closing ids around a text."""
        self.repeats_at: list[int] = []
        """The model's template repeats the text at these places among `closing_ids`."""

    @abstractmethod
    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        """Split `text`, whose UTF-8 is `data`, adding no special tokens."""

    @abstractmethod
    def piece(self, token_id: int) -> str | None:
        """Returns the vocabulary's spelling, markers included, or None for an id that it lacks."""

    @abstractmethod
    def surface(self, token_id: int) -> bytes:
        """Returns the bytes that a token stands for, with a word-start marker as a space."""

    @abstractmethod
    def _build_workings(self) -> Workings: ...

    def ends_word(self, char: str) -> bool:
        """Whether a space after this character is a seam, if the engine is `separable`."""
        return char.isalnum()

    def encode_parts(self, parts: Sequence[bytes], *, parse_special: bool) -> list[Spans]:
        """Encodes each part alone. An engine that can do so on several cores overrides this."""
        return [self.encode(part.decode(), part, parse_special=parse_special) for part in parts]

    def encode_bare(self, text: str) -> Sized:
        """Makes the library's own call for ids alone, which is timed when speeds are compared."""
        return self.encode(text, text.encode(), parse_special=False)

    def encode_many(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        """Encodes each text alone as plain text. Returns all the ids, and each text's count."""
        runs = [self._ids(text) for text in texts]
        return np.concatenate([np.zeros(0, np.uint32), *runs]), np.array([*map(len, runs)], int)

    def encode_inputs(self, inputs: Sequence[Sequence[str]]) -> list[ModelInput]:
        """Encodes texts or pairs as an encoder takes them, or gives [] with no pair format."""
        return []

    def ids_after(self, text_ids: Integers) -> list[int]:
        """Returns all the ids that the model puts after a text with these ids."""
        ids = list(self.closing_ids)
        for place in reversed(self.repeats_at):
            ids[place:place] = text_ids.tolist()
        return ids

    def all_ids(self) -> Sequence[int]:
        """Some of these ids may be unused, where the vocabulary has gaps."""
        return range(self.vocab_size or 0)

    def to_json(self) -> str:
        raise TokenizerError(f"{self.name} has no tokenizer.json.")

    def _ids(self, text: str) -> Integers:
        return self.encode(text, text.encode(), parse_special=False).ids

    def decode(self, ids: Sequence[int]) -> bytes:
        """Decodes as the library does, keeping special tokens. The result may be invalid UTF-8."""
        return b"".join(map(self.surface, ids))

    @cached_property
    def workings(self) -> Workings:
        """Its stages and vocabulary serve to explain a split. The first use may take 0.5 s."""
        with library_errors(TokenizerError, f"{self.name} cannot be looked into: {{cause}}."):
            return self._build_workings()

    @cached_property
    def markers(self) -> re.Pattern[str]:
        return marker_pattern(self.specials)

    @cached_property
    def keeps_spaces(self) -> bool:
        """This is false where whitespace only separates words, as in BERT."""
        spans = self.encode("a a", b"a a", parse_special=False)
        return bool(((spans.starts <= 1) & (spans.ends > 1)).any())


def no_ids(name: str, consequence: str) -> str:
    """Says why something cannot be done with a tokenizer that has no ids."""
    return (
        f"{name} has no token ids, so {consequence}. Anthropic does not publish Claude’s "
        "vocabulary, and only its counts have been reconstructed."
    )


def caveats_of(engines: Iterable[Engine]) -> list[str]:
    """Several tokenizers may share a caveat, which is then given once."""
    return list(dict.fromkeys(engine.caveat for engine in engines if engine.caveat))


def caveat_field(engine: Engine) -> dict[str, str]:
    """JSON has this field only where there is a caveat."""
    return {"caveat": engine.caveat} if engine.caveat else {}


def flattened(runs: Sequence[Sequence[int]]) -> tuple[Integers, Integers]:
    counts = np.array([*map(len, runs)], int)
    return np.fromiter(chain.from_iterable(runs), np.int64, int(counts.sum())), counts


def splitting_errors(engine: Engine) -> AbstractContextManager[None]:
    return library_errors(InputError, f"{engine.name} cannot split this text: {{cause}}.")


def decoding_errors(engine: Engine) -> AbstractContextManager[None]:
    return library_errors(InputError, f"{engine.name} cannot decode its tokens: {{cause}}.")


@contextmanager
def library_errors(kind: type[TokvizError], message: str) -> Iterator[None]:
    """Report whatever a tokenizer library raises as `message`, with its words for `{cause}`."""
    try:
        yield
    except (TokvizError, MemoryError):
        raise
    except BaseException as error:
        # A panic in Rust is not an Exception, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise kind(message.replace("{cause}", brief(error).rstrip("."))) from error


def marker_pattern(markers: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest marker at each place, and nothing if there are no markers."""
    ordered = sorted(marker for marker in set(markers) if marker)
    return re.compile(_branches(ordered, depth=12) if ordered else "(?!)")


def _branches(words: list[str], depth: int) -> str:
    # Markers share their prefixes, since a flat list of 2,048 would be tried whole at every "<".
    if len(words) == 1 or not depth:
        options = [re.escape(word) for word in sorted(words, key=len, reverse=True)]
    else:
        options = [
            re.escape(head) + _branches([word[1:] for word in group], depth - 1) if head else ""
            for head, group in groupby(sorted(words, reverse=True), key=lambda word: word[:1])
        ]
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"
