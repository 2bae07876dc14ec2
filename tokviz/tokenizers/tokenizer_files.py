"""Engines from a tokenizer.json or a SentencePiece model. Both are data: nothing in them is run."""

import json

from tokviz.errors import TokenizerError, brief
from tokviz.tokenizers.engine import Engine, library_errors

_EXPECTED = "Use a tokenizer.json or a SentencePiece .model file."


def from_bytes(name: str, content: bytes) -> Engine:
    """Told apart by content, since the same files go by many names."""
    name = brief(name)
    if not content.strip():
        raise TokenizerError(f"{name} is empty. {_EXPECTED}")
    if content.startswith((b"\x80", b"PK\x03\x04")):
        raise TokenizerError(
            f"{name} is a pickle or an archive, which is never loaded. {_EXPECTED}"
        )
    if json.detect_encoding(content) != "utf-8" or content.lstrip().startswith((b"{", b"[")):
        return _from_json(name, content)
    from tokviz.tokenizers.sentencepiece_engine import SentencePieceEngine

    with library_errors(TokenizerError, f"{name} is damaged or is not a tokenizer. {_EXPECTED}"):
        return _non_empty(SentencePieceEngine(name, content))


def _from_json(name: str, content: bytes) -> Engine:
    from tokviz.tokenizers.huggingface_engine import HuggingFaceEngine

    problem = f"{name} is damaged or is not a tokenizer.json ({{cause}}). {_EXPECTED}"
    with library_errors(TokenizerError, problem):
        return _non_empty(HuggingFaceEngine(name, content.decode(json.detect_encoding(content))))


def _non_empty(engine: Engine) -> Engine:
    if not engine.vocab_size:
        raise TokenizerError(f"{engine.name} has an empty vocabulary. {_EXPECTED}")
    return engine
