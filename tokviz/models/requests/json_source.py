"""Parses the JSON that a user pasted, and says where and why it is broken."""

import json
import re
from typing import Any

from tokviz.errors import InputError

_FENCE = re.compile(r"(\s*```\w*)(.*)```\s*", re.DOTALL)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class BrokenJsonError(InputError):
    """The request is not JSON. The place of the mistake counts from 1."""

    code = "json"

    # Unpickling gives only the message, and then sets the attributes.
    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line, self.column = line, column

    def details(self) -> dict[str, object]:
        return {"line": self.line, "column": self.column}


def parsed(source: str) -> Any:
    # The code fence becomes spaces, so that an error's line and column stay true.
    if fenced := _FENCE.fullmatch(source):
        source = re.sub(r"\S", " ", fenced[1]) + fenced[2]
    try:
        body = json.loads(source)
        if _SURROGATE_ESCAPE.search(source):
            json.dumps(body, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise BrokenJsonError(
            f"The JSON is broken at line {error.lineno:,}, column {error.colno:,}: "
            f"{error.msg.removesuffix(' at').removesuffix(' starting')}.{_advice(source, error)}",
            error.lineno,
            error.colno,
        ) from error
    except UnicodeEncodeError as error:
        code = ord(error.object[error.start])
        raise InputError(
            f"The request has \\u{code:04x} alone: half of an emoji or other character, which "
            "UTF-8 cannot hold. Delete it, or add its other half."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON is nested too deeply, or has an enormous number.") from error
    return body


def _advice(source: str, error: json.JSONDecodeError) -> str:
    here, before = source[error.pos : error.pos + 1], source[: error.pos].rstrip()[-1:]
    if error.msg == "Extra data" and here in ("{", "["):
        return " One request is counted at a time."
    if here in ("'", "“", "”"):
        return ' JSON takes straight double quotes (").'
    # From Python 3.13 on, the error lies at the comma and not at the bracket.
    if (here in ("}", "]") and before == ",") or "trailing comma" in error.msg:
        return " Remove that last comma."
    return " JSON has no comments." if here in ("/", "#") else ""
