"""`tokviz list`: from the catalogue to a table of its tokenizers."""

import argparse

from tokviz._wording import listing, megabytes
from tokviz.runtime.terminal import aligned_lines
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.claude_engine import NOT_INSTALLED, is_installed, lacks_ctok


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags of its own."""


def run(arguments: argparse.Namespace) -> None:
    rows = [("NAME", "ALGORITHM", "VOCABULARY", "DOWNLOAD", "USED BY")]
    for entry in catalogue.listed():
        unsized = "open" if entry.has_ids else "unknown"
        size = f"{entry.vocab_size:,}" if entry.vocab_size else unsized
        needed = entry.download_bytes()
        status = megabytes(needed) if needed else "no ctok" if lacks_ctok(entry.name) else "ready"
        rows.append((entry.name, entry.algorithm, size, status, listing(entry.models)))
    print(*aligned_lines(rows, right=(2, 3)), sep="\n")
    print(f"\nThe default is {catalogue.DEFAULT}. A model’s name and a Hub owner/name work too.")
    print(*dict.fromkeys(entry.caveat for entry in catalogue.listed() if entry.caveat), sep="\n")
    if not is_installed():
        print(NOT_INSTALLED)
