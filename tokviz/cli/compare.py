"""`tokviz encode` with more than one tokenizer."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence

from tokviz.errors import TokvizError
from tokviz.features.compare.comparison import Row, baseline_of, encode_speeds, measured
from tokviz.features.compare.scoreboard import record
from tokviz.features.compare.terminal import aligned_lines, table_lines
from tokviz.render.records import json_chunks
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.summary import summarize


def row_for(name: str, load: Callable[[str], Engine], text: str, options: Options) -> Row:
    try:
        split = split_text(load(name), text, options)
        return Row(split.engine.name, split.engine.name, measured(split, summarize(split)))
    except TokvizError as error:
        return Row(name, name, error=str(error))


def print_rows(rows: Sequence[Row], *, as_json: bool, colour: bool) -> None:
    """The rows that failed are reported after the others have been printed."""
    speeds = encode_speeds(rows)
    if as_json:
        _print_json(rows, speeds)
    elif any(row.result for row in rows):
        columns = shutil.get_terminal_size((100, 24)).columns
        for line in (*aligned_lines(rows, columns, colour=colour), *table_lines(rows, speeds)):
            print(line)
    sys.stdout.flush()
    if errors := [row.error for row in rows if row.error]:
        raise TokvizError(" ".join(dict.fromkeys(errors)))


def _print_json(rows: Sequence[Row], speeds: Sequence[float | None]) -> None:
    for index, (row, speed) in enumerate(zip(rows, speeds, strict=True)):
        sys.stdout.write("," if index else "[")
        if row.result:
            summary = record(row, baseline_of(rows), speed)
            del summary["tokenizer"], summary["error"]
            sys.stdout.writelines(json_chunks(row.result.split, summary=summary))
        else:
            print(json.dumps({"tokenizer": row.name, "error": row.error}))
    print("]")
