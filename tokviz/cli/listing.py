"""`tokviz list`."""

import argparse

from tokviz._wording import listing, megabytes
from tokviz.tokenizers import catalogue


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags of its own."""


def run(arguments: argparse.Namespace) -> None:
    rows = [("NAME", "ALGORITHM", "VOCABULARY", "DOWNLOAD", "USED BY")]
    for entry in catalogue.listed():
        size = f"{entry.vocab_size:,}" if entry.vocab_size else "open"
        needed = entry.download_bytes()
        status = megabytes(needed) if needed else "ready"
        rows.append((entry.name, entry.algorithm, size, status, listing(entry.models)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, algorithm, size, status, models in rows:
        left = f"{name:<{widths[0]}}  {algorithm:<{widths[1]}}"
        print(f"{left}  {size:>{widths[2]}}  {status:>{widths[3]}}  {models}")
    print(f"\nThe default is {catalogue.DEFAULT}. OpenAI model names and Hub owner/name work too.")
