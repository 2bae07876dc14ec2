"""`make published`: reproduce the FLORES-200 totals of Petrov et al. 2023 by their own method."""

import csv
import sys
from pathlib import Path

from tokviz.files import flores
from tokviz.files.download import no_progress
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.loading import load_named

TABLE = Path(__file__).resolve().parents[2] / "shared/reference/flores_published_totals.csv"


def published(table: Path = TABLE) -> dict[tuple[str, str], int]:
    """By tokenizer and language."""
    with table.open(encoding="utf-8") as stream:
        return {
            (name, row["language"]): int(total)
            for row in csv.DictReader(stream)
            for name, total in row.items()
            if name != "language"
        }


def total(engine: Engine, splits: dict[str, bytes]) -> int:
    """All lines, the empty one at the end of each file too, are joined by spaces into one text."""
    lines = [line for content in splits.values() for line in content.decode().split("\n")]
    return len(engine.encode_many([" ".join(lines)])[0])


def main() -> None:
    expected = published(*map(Path, sys.argv[1:2]))
    files = flores.read(flores.fetch(no_progress), whole=True)
    engines = {name: load_named(name) for name in {name for name, _ in expected}}
    found = {(name, code): total(engines[name], files[code]) for name, code in expected}
    wrong = [key for key in expected if found[key] != expected[key]]
    for key in wrong:
        print(*key, f"gives {found[key]:,}; published: {expected[key]:,}")
    print(f"{len(expected) - len(wrong)} of {len(expected)} published totals are reproduced.")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
