"""What every tokenizer adapter provides."""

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
    """Its tokens are the text's own bytes, so decoding always gives the text back."""
    separable = False
    """A text may be encoded in parts: see `seams`. Only the catalogue vouches for this."""
    piece_markers: tuple[str, ...] = ()
    """What has a meaning of its own in a piece, such as `##`. "<0x..>" is any byte token."""
    unknown_id: int | None = None
    is_portable = False
    """It is a tokenizer.json, which `to_json` gives."""

    def __init__(self, name: str, algorithm: str, vocab_size: int | None) -> None:
        self.name = name
        self.algorithm = algorithm
        self.vocab_size = vocab_size
        self.specials: dict[str, int] = {}
        """Special-token text, with its id."""
        self.added: dict[str, int] = {}
        """Other text that is always matched whole, such as `<tool_call>`."""
        self.opening_ids: list[int] = []
        self.closing_ids: list[int] = []
        """What the model puts around a text."""
        self.repeats_at: list[int] = []
        """The places among `closing_ids` at which its template puts the text in again."""

    @abstractmethod
    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        """Split `text`, whose UTF-8 is `data`, adding no special tokens."""

    @abstractmethod
    def piece(self, token_id: int) -> str | None:
        """The vocabulary's spelling, markers included, or None for an id that it lacks."""

    @abstractmethod
    def surface(self, token_id: int) -> bytes:
        """The bytes that a token stands for, with a word-start marker as a space."""

    @abstractmethod
    def _disclose(self) -> Workings: ...

    def encode_bare(self, text: str) -> Sized:
        """The library's own call for ids alone: what is timed when speed is compared."""
        return self.encode(text, text.encode(), parse_special=False)

    def encode_many(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        """The ids of all the texts, each encoded alone as plain text, and how many each has."""
        runs = [self._ids(text) for text in texts]
        return np.concatenate([np.zeros(0, np.uint32), *runs]), np.array([*map(len, runs)], int)

    def encode_inputs(self, inputs: Sequence[Sequence[str]]) -> list[ModelInput]:
        """Texts or pairs of texts as an encoder takes them. Empty where it has no pair format."""
        return []

    def ids_after(self, text_ids: Integers) -> list[int]:
        """All that the model puts after a text with these ids."""
        ids = list(self.closing_ids)
        for place in reversed(self.repeats_at):
            ids[place:place] = text_ids.tolist()
        return ids

    def all_ids(self) -> Sequence[int]:
        """Some may be unused."""
        return range(self.vocab_size or 0)

    def to_json(self) -> str:
        raise TokenizerError(f"{self.name} has no tokenizer.json.")

    def _ids(self, text: str) -> Integers:
        return self.encode(text, text.encode(), parse_special=False).ids

    def decode(self, ids: Sequence[int]) -> bytes:
        """The library's own decoding, special tokens kept. It need not be valid UTF-8."""
        return b"".join(map(self.surface, ids))

    @cached_property
    def workings(self) -> Workings:
        """Its stages and vocabulary, for explaining a split. The first use may take 0.5 s."""
        with library_errors(TokenizerError, f"{self.name} cannot be looked into: {{cause}}."):
            return self._disclose()

    @cached_property
    def markers(self) -> re.Pattern[str]:
        return marker_pattern(self.specials)

    @cached_property
    def keeps_spaces(self) -> bool:
        """False where whitespace only separates words, as in BERT."""
        spans = self.encode("a a", b"a a", parse_special=False)
        return bool(((spans.starts <= 1) & (spans.ends > 1)).any())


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
    # A tree of shared prefixes: a flat list of 2,048 markers would be tried whole at every "<".
    if len(words) == 1 or not depth:
        options = [re.escape(word) for word in sorted(words, key=len, reverse=True)]
    else:
        options = [
            re.escape(head) + _branches([word[1:] for word in group], depth - 1) if head else ""
            for head, group in groupby(reversed(words), key=lambda word: word[:1])
        ]
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"
