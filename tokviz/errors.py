"""Errors whose message is written for the user: one line, with the cause and what to do."""


class TokvizError(Exception):
    """Base of every error that tokviz raises on purpose."""


class InputError(TokvizError, ValueError):
    """The text, file or ids cannot be used."""


class TokenizerError(TokvizError):
    """The tokenizer cannot be found, fetched or read."""


def brief(value: object, limit: int = 120) -> str:
    """Make a user's string or a library's error short and printable enough for a message."""
    line = " ".join(str(value)[: limit * 4].split())
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    return line if len(line) <= limit else line[: limit - 1] + "…"
