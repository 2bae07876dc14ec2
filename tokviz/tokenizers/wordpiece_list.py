"""A BERT-style vocab.txt, which has one piece on each line, as a tokenizer.json."""

import re

from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

_MARKER = re.compile(r"\[\w+\]|<\w+>")


def tokenizer_json(text: str) -> str:
    """The file holds no settings. An uncased model is told by its lack of capitals."""
    # Some pieces are characters at which `splitlines` would cut.
    pieces = [line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text.rstrip("\r\n"))]
    is_cased = any(re.search("[A-Z]", piece) for piece in pieces if not _MARKER.fullmatch(piece))
    vocabulary = {piece: line for line, piece in enumerate(pieces)}
    return str(BertWordPieceTokenizer(vocabulary, lowercase=not is_cased).to_str())
