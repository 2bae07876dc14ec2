"""The FLORES-200 figures in assets/languages/flores, which `make figures` measures."""

import csv
import json
import lzma
from functools import cache
from typing import Any

import numpy as np

from tokviz._paths import ASSETS, read_asset
from tokviz.features.languages.tally import Tally, Totals
from tokviz.files.translations.registry import known
from tokviz.tokenizers.spans import Integers


@cache
def provenance() -> dict[str, Any]:
    record: dict[str, Any] = json.loads(read_asset("languages/flores/provenance.json"))
    return record


def tokenizers() -> list[str]:
    return list(provenance()["tokenizers"])


@cache
def _totals() -> dict[tuple[str, str], list[int]]:
    rows = csv.DictReader(read_asset("languages/flores/totals.csv").splitlines())
    return {(r["tokenizer"], r["language"]): [int(r[f]) for f in Totals._fields[1:]] for r in rows}


@cache
def tallies(tokenizer: str) -> dict[str, Tally]:
    counts = _counts(provenance()["tokenizers"][tokenizer]["counts"])
    present = np.ones(counts.shape[1], bool)
    return {
        code: Tally(tokens, present, np.array([_totals()[tokenizer, code]]).T)
        for code, tokens in zip(known(), counts, strict=True)
    }


@cache
def _counts(name: str) -> Integers:
    raw = lzma.decompress((ASSETS / "languages" / "flores" / name).read_bytes())
    low, high = np.frombuffer(raw, np.uint8).reshape(2, len(known()), -1)
    return (high.astype(np.uint16) << 8) | low


def packed_counts(counts: Integers) -> bytes:
    """Tokens in each sentence of each language: all the low bytes, then all the high ones."""
    planes = np.stack([counts & 0xFF, counts >> 8]).astype(np.uint8)
    return lzma.compress(planes.tobytes(), filters=[_COMPRESSION])


# The counts are not text, so LZMA is told to look for no alignment.
_COMPRESSION = {"id": lzma.FILTER_LZMA2, "lc": 4, "lp": 0, "pb": 0, "dict_size": 1 << 20}
