"""Stated limits. docs/limits.md lists them, and the browser is told the ones it enforces."""

from tokviz.errors import InputError

MB = 1_000_000
MAX_TEXT_BYTES = 10 * MB
MAX_TOKENIZER_BYTES = 50 * MB
MAX_PASTED_IDS = 200_000
MAX_HTML_TOKENS = 200_000
MAX_COMPARED = 8
MAX_VERSION_BYTES = 1 * MB
MAX_VERSION_LINES = 20_000
MAX_REPLAYED_BYTES = 25_000
MAX_STREAMED_TOKENS = 1_000
MAX_ANIMATED_BYTES = 200_000
MAX_ANIMATED_MERGES = 2_000
MAX_MERGES = 50_000
MAX_DISTINCT_SYMBOLS = 1_000_000
MAX_CORPUS_SYMBOLS = 50_000_000
MAX_TRANSLATION_BYTES = 150 * MB
MAX_TRANSLATION_FILES = 2_000
MAX_TRANSLATED_ROWS = 200_000
MAX_TRANSLATED_CELLS = 2_000_000
MAX_LANGUAGES = 250
MAX_SENTENCE_BYTES = 1 * MB
MAX_TYPED_BYTES = 1 * MB
MAX_EMBEDDING_BYTES = 5_000 * MB
MAX_EMBEDDING_ROWS = 2_000_000
MAX_MAPPED_INTEGERS = 100_000
MAX_TYPED_NUMBERS = 50
MAX_NUMBER_CHARS = 40
# Under the 8 KB request line that common proxies accept.
MAX_LINK_CHARS = 8_000


def check_size(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise InputError(f"{subject} is over the {limit // MB} MB limit. Use a smaller one.")
