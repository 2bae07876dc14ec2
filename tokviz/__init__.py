"""See how language models split text.

    >>> import tokviz
    >>> tokviz.load("cl100k_base").tokenize("tokenization").pieces
    ['token', 'ization']

The names in `__all__` are the public API. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tokviz.errors import InputError, TokenizerError, TokvizError

if TYPE_CHECKING:
    from tokviz._api import Tokenization, Tokenizer, load
    from tokviz.tokenizers.split import Token

__all__ = [
    "InputError",
    "Token",
    "Tokenization",
    "Tokenizer",
    "TokenizerError",
    "TokvizError",
    "load",
]


def __getattr__(name: str) -> object:
    """The API loads at its first use, so that the command can handle Ctrl-C from its start."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("tokviz._api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
