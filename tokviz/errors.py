"""Errors whose message is written for the user: one line, with the cause and what to do."""


class TokvizError(Exception):
    """Base of every error that tokviz raises on purpose."""

    code = "failed"
    """A page's script tells errors apart by this, and never by their words."""

    def details(self) -> dict[str, object]:
        """Anything else that a script needs, such as where the mistake is."""
        return {}


class InputError(TokvizError, ValueError):
    """The text, file or ids cannot be used."""

    code = "input"


class EmptyError(InputError):
    """There is no input yet, which is nobody's mistake."""

    code = "empty"


class NumberError(InputError):
    """What was typed is not a number of the kind that its field takes."""

    code = "number"


class ExpiredError(InputError):
    """The server no longer holds an upload."""

    code = "expired"


class TokenizerError(TokvizError):
    """The tokenizer cannot be found, fetched or read."""

    code = "tokenizer"


def brief(value: object, limit: int = 120) -> str:
    """Make a user's string or a library's error short and printable enough for a message."""
    line = " ".join(str(value)[: limit * 4].split())
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quoted(value: object) -> str:
    """Quotes a short value that was refused. Its spaces are shown, as they may be the cause."""
    return f"“{brief(str(value)[:40].replace(' ', '·'), 30)}”"
