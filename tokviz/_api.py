"""The public API: a name or path gives a `Tokenizer`, which turns a text into a `Tokenization`."""

import operator
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from tokviz.errors import InputError
from tokviz.render import document, records
from tokviz.tokenizers.catalogue import DEFAULT, assumption
from tokviz.tokenizers.engine import Engine, caveat_field, no_ids
from tokviz.tokenizers.ids import decode_ids
from tokviz.tokenizers.loading import as_path, load_named_or_path
from tokviz.tokenizers.split import Options, Split, Token, split_text
from tokviz.tokenizers.summary import Summary, summarize

if TYPE_CHECKING:
    import pandas as pd


class Tokenization:
    """A text and its tokens, from `Tokenizer.tokenize`. It draws itself in a notebook."""

    def __init__(self, split: Split) -> None:
        self._split = split

    @property
    def text(self) -> str:
        return self._split.text

    @property
    def count(self) -> int:
        return len(self._split)

    @property
    def ids(self) -> list[int]:
        """For Claude, which has no ids, this raises an `InputError`."""
        if not self._split.engine.has_ids:
            raise InputError(no_ids(self._split.engine.name, "use the count instead"))
        return list(self._split.spans.ids.tolist())

    @property
    def pieces(self) -> list[str]:
        """Each token as the vocabulary spells it, markers included."""
        return [self._split.piece(token_id) for token_id in self._split.spans.ids.tolist()]

    @cached_property
    def tokens(self) -> list[Token]:
        """For Claude, each token's `id` is None."""
        return list(self)

    @property
    def dropped(self) -> list[tuple[int, int]]:
        """The ranges of UTF-8 bytes that are in no token."""
        return [(start, end) for start, end in self._split.dropped.tolist()]

    @property
    def lossless(self) -> bool | None:
        """Whether decoding the tokens gives the text back exactly, or None without ids."""
        return self._summary.round_trip.lossless

    def to_dict(self) -> dict[str, Any]:
        """Returns the same data that `tokviz encode --json` prints."""
        return {
            "tokenizer": self._split.engine.name,
            "count": self.count,
            "tokens": list(self._records()),
            "dropped": self._split.dropped.tolist(),
            **caveat_field(self._split.engine),
        }

    def to_dataframe(self) -> "pd.DataFrame":
        """Returns a table with a row for each token, and a column for each field of `Token`."""
        import pandas as pd

        return pd.DataFrame(self._records(), columns=list(Token.__annotations__))

    def to_html(self) -> str:
        """Returns a whole HTML page that needs no other file."""
        return document.page_html(self._split, self._summary)

    def _records(self) -> Iterator[dict[str, Any]]:
        return map(records.record, self._split) if self._split.engine.has_ids else map(asdict, self)

    @cached_property
    def _summary(self) -> Summary:
        return summarize(self._split)

    def _repr_html_(self) -> str:
        return document.notebook_html(self._split, self._summary)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Token]:
        if self._split.engine.has_ids:
            return iter(self._split)
        # The engine's own numbers must not pass for the model's. Everywhere else an id is an int.
        return (replace(token, id=cast(int, None)) for token in self._split)

    def __repr__(self) -> str:
        pieces = [token.piece[:40] for token in self._split.tokens(0, 12)]
        more = " …" if self.count > len(pieces) else ""
        return f"<Tokenization by {self._split.engine.name}, count {self.count}: {pieces}{more}>"


class Tokenizer:
    """A real tokenizer, from `tokviz.load`."""

    def __init__(self, engine: Engine, assumed: str = "") -> None:
        self._engine = engine
        self._assumed = assumed

    @property
    def name(self) -> str:
        return self._engine.name

    @property
    def vocab_size(self) -> int | None:
        """This is None for `words` and `treebank`, which have no vocabulary, and for Claude."""
        return self._engine.vocab_size

    @property
    def has_ids(self) -> bool:
        """This is false for Claude, whose tokens can be counted but not numbered or decoded."""
        return self._engine.has_ids

    @property
    def caveat(self) -> str:
        """What a reader of its counts should be told, or an empty string."""
        return f"{self._engine.caveat} {self._assumed}".strip()

    def tokenize(
        self, text: str, *, add_special: bool = False, parse_special: bool = False
    ) -> Tokenization:
        """Split `text`.

        `add_special` puts the model's own tokens, such as [CLS], around it. `parse_special` reads
        text such as "<|endoftext|>" as that special token.
        """
        if not isinstance(text, str):
            raise TypeError(f"The text must be a str, not {type(text).__name__}.")
        return Tokenization(split_text(self._engine, text, Options(add_special, parse_special)))

    def decode(self, ids: Iterable[int]) -> str:
        """The text of `ids`, with U+FFFD where they break off inside a character."""
        return decode_ids(self._engine, list(map(operator.index, ids))).decode(errors="replace")

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}: {self._engine.algorithm}>"


def load(name: str | os.PathLike[str] = DEFAULT) -> Tokenizer:
    """Load a catalogue tokenizer, a model's, a Hub `owner/name`, or a file or folder."""
    given = name if isinstance(name, str) else Path(name)
    return Tokenizer(load_named_or_path(given), "" if as_path(given) else assumption(str(given)))
