"""The tokenizers on offer, read from assets/catalogue.toml, and the names that lead to them."""

import importlib.util
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from tiktoken.model import MODEL_TO_ENCODING

from tokviz._paths import read_asset
from tokviz.errors import TokenizerError, brief
from tokviz.files import guests
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers.model_names import (
    base_model,
    encoding_of,
    fold_name,
    identify,
    names_of,
    rows,
)

DEFAULT = "cl100k_base"
PRIVATE_FORMATS = ("openai", "anthropic", "gemini")


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    family: str
    models: tuple[str, ...]
    algorithm: str
    loader: str
    vocab_size: int | None = None
    repo: str | None = None
    files: tuple[RemoteFile, ...] = ()
    packaged: str | None = None
    packaged_lines: int | None = None
    separable: bool = False
    listed: bool = True
    has_ids: bool = True
    caveat: str = ""
    width: int | None = None
    window: int | None = None
    chat: str | None = None
    chat_file: RemoteFile | None = None

    @property
    def is_subword(self) -> bool:
        return self.family != "Baselines"

    def download_bytes(self) -> int:
        """How much must be downloaded before it can be used here."""
        return sum(file.size or 0 for file in self.files if not file.find())

    def packaged_path(self) -> Path:
        """Its file in an installed package."""
        package, _, inner = (self.packaged or "").partition("/")
        spec = importlib.util.find_spec(package)
        if spec and spec.origin and (path := Path(spec.origin).parent / inner).is_file():
            return path
        raise TokenizerError(f"The installed packages lack {self.packaged}. Reinstall tokviz.")

    def model_names(self) -> list[str]:
        own = (key for key, row in rows().items() if row["tokenizer"] == self.name)
        older = (model for model, name in MODEL_TO_ENCODING.items() if name == self.name)
        return list(dict.fromkeys([*chain.from_iterable(map(names_of, own)), *older]))


@cache
def entries() -> dict[str, Entry]:
    tables = tomllib.loads(read_asset("catalogue.toml"))
    return {
        name: _entry(name, {**tables.get(table.pop("like", None), {}), **table})
        for name, table in tables.items()
    }


def _entry(name: str, table: dict[str, Any]) -> Entry:
    place = {"repo": table.get("repo"), "revision": table.pop("revision", "main")}
    files = tuple(RemoteFile(**file, **place) for file in table.pop("files", []))
    if "chat_file" in table:
        table["chat_file"] = RemoteFile(**{**place, **table["chat_file"]})
    for file in filter(None, (*files, table.get("chat_file"))):
        if file.repo:
            guests.declare_public(file.repo)
    return Entry(name=name, files=files, models=tuple(table.pop("models")), **table)


def listed() -> list[Entry]:
    return [entry for entry in entries().values() if entry.listed]


def template_lenders() -> list[Entry]:
    """Those whose chat template another tokenizer can be counted with."""
    return [entry for entry in listed() if entry.chat not in (None, *PRIVATE_FORMATS)]


def find(name: str) -> Entry | None:
    """The entry for a tokenizer's name, a model's name, or the entry's own Hub repository."""
    known = _known_names().get(fold_name(base_model(name)))
    if not known and (named := identify(name)):
        known = rows()[named.key]["tokenizer"]
    elif not known and "/" not in base_model(name):
        known = encoding_of(name)
    return entries().get(known) if known else None


def title_of(name: str) -> str:
    entry = find(name)
    return entry.title if entry else name


def assumption(name: str) -> str:
    """Says what stands in for the tokenizer of the model with this name, if anything does."""
    named = None if fold_name(name) in _known_names() else identify(name)
    assumed = named and rows()[named.key].get("assumed")
    return f"{brief(name, 60)}: {assumed}" if assumed else ""


def tokenizer_caveats(tokenizers: Sequence[str]) -> list[str]:
    """They come from the catalogue, since shipped figures are shown without loading anything."""
    known = filter(None, map(entries().get, tokenizers))
    return list(dict.fromkeys(entry.caveat for entry in known if entry.caveat))


def nearest(name: str) -> str | None:
    """A known name that `name` may be a misspelling of."""
    names = {**{fold_name(model): model for model in MODEL_TO_ENCODING}, **_known_names()}
    folded = fold_name(base_model(name)[:100])
    close = get_close_matches(folded, names, n=1, cutoff=0.85 if "/" in name else 0.7)
    close = close or [known for known in names if len(folded) > 2 and known.startswith(folded)]
    if not close and "/" not in name:
        beginnings = (known for known in names if len(known) > 3 and folded.startswith(known))
        close = sorted(beginnings, key=len, reverse=True)
    return names[close[0]] if close else None


@cache
def _known_names() -> dict[str, str]:
    aliases = {
        fold_name(alias): entry.name
        for entry in reversed(listed())
        for alias in (entry.title, *entry.models, *([entry.repo] if entry.repo else []))
    }
    return aliases | {fold_name(name): name for name in entries()}
