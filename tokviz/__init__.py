"""See how language models split text.

    >>> import tokviz
    >>> tokviz.load("cl100k_base").tokenize("tokenization").pieces
    ['token', 'ization']

The names in `__all__` are the public API. Every submodule is private and may change.
"""

from tokviz._api import Tokenization, Tokenizer, load
from tokviz.errors import InputError, TokenizerError, TokvizError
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
