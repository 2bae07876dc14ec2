"""Takes the bytes of a tokenizer's file, and returns an engine. Nothing in the file is run."""

import json
import re
import tempfile
from pathlib import Path

from tokviz.errors import TokenizerError, brief
from tokviz.tokenizers import catalogue, vendors
from tokviz.tokenizers.engine import Engine, library_errors

_EXPECTED = "Use a tokenizer.json, a SentencePiece .model file or a BERT vocab.txt."
_UNUSABLE = {
    (b"\x80", b"PK\x03\x04"): "is a pickle or an archive, which is never loaded",
    (b"version https://git-lfs",): "is a Git LFS pointer: `git lfs pull` gets the file itself",
    (b"GGUF",): "is a GGUF file, which holds a model’s weights for llama.cpp: give the name or the "
    "Hub owner/name of the model that it was made from",
}
_RANKS = re.compile(rb"[A-Za-z0-9+/]+=* 0\r?\n")
# This finds [UNK] alone on a line. With the word first, the search is twenty times as fast.
_UNKNOWN_LINE = re.compile(r"\[UNK\](?<![^\r\n].{5})[ \t]*(?![^\r\n])")
_MARKER = re.compile(r"\[\w+\]|<\w+>")


def from_bytes(name: str, content: bytes) -> Engine:
    """Tells the kinds of file apart by their content, since the same files go by many names."""
    name = brief(name)
    if not content.strip():
        raise TokenizerError(f"{name} is empty. {_EXPECTED}")
    check_opening(name, content)
    if is_rank_file(content):
        return _from_ranks(name, content)
    encoding = json.detect_encoding(content)
    text = content.decode(encoding, errors="replace")
    if encoding != "utf-8" or text.lstrip().startswith(("{", "[")) or _UNKNOWN_LINE.search(text):
        return _from_text(name, content, encoding)
    from tokviz.tokenizers.sentencepiece_engine import SentencePieceEngine

    with library_errors(TokenizerError, f"{name} is damaged or is not a tokenizer. {_EXPECTED}"):
        return _non_empty(SentencePieceEngine(name, content))


def check_opening(name: str, content: bytes) -> None:
    """Refuses, by its first bytes, a file that people often take for a tokenizer."""
    for openings, problem in _UNUSABLE.items():
        if content.startswith(openings):
            raise TokenizerError(f"{brief(name)} {problem}. {_EXPECTED}")


def is_rank_file(content: bytes) -> bool:
    """A rank file is in tiktoken's format, as Llama 3's tokenizer.model is."""
    return bool(_RANKS.match(content))


def llama_file_like(content: bytes) -> Path | None:
    """Finds the rank file of Meta's that begins as this one does, whatever its line ends are."""
    opening = content.replace(b"\r", b"").rstrip()
    paths = (entry.packaged_path() for entry in catalogue.listed() if entry.loader == "llama")
    return next((path for path in paths if path.read_bytes().startswith(opening)), None)


def _from_ranks(name: str, content: bytes) -> Engine:
    path = llama_file_like(content)
    if path is None or content.split() != path.read_bytes().split():
        raise TokenizerError(
            f"{name} is a tiktoken rank file, but not the whole of Llama 3's or Llama 4's. Such a "
            "file does not say how a text is cut into words. Use the model's tokenizer.json, or "
            "its name."
        )
    return vendors.llama(name, path)


def _from_text(name: str, content: bytes, encoding: str) -> Engine:
    from tokviz.tokenizers.huggingface_engine import HuggingFaceEngine

    problem = f"{name} is damaged or is not a tokenizer.json or vocab.txt ({{cause}}). {_EXPECTED}"
    with library_errors(TokenizerError, problem):
        text = content.decode(encoding)
        if _UNKNOWN_LINE.search(text):
            text = _wordpiece_json(text)
        elif re.match(r'\s*\{\s*"config"\s*:', text):
            return _from_tekken(name, text)
        return _non_empty(HuggingFaceEngine(name, text))


def _from_tekken(name: str, text: str) -> Engine:
    # Mistral's reader takes only a path.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "tekken.json")).write_bytes(text.encode())
        return vendors.tekken(name, path)


def _non_empty(engine: Engine) -> Engine:
    if not engine.vocab_size:
        raise TokenizerError(f"{engine.name} has an empty vocabulary. {_EXPECTED}")
    return engine


def _wordpiece_json(text: str) -> str:
    """Converts a BERT vocab.txt. It has no settings, so a lack of capitals means uncased."""
    from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

    # `splitlines` will not do, since some pieces are characters at which it would cut.
    pieces = [line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text.rstrip("\r\n"))]
    is_cased = any(re.search("[A-Z]", piece) for piece in pieces if not _MARKER.fullmatch(piece))
    vocabulary = {piece: line for line, piece in enumerate(pieces)}
    return str(BertWordPieceTokenizer(vocabulary, lowercase=not is_cased).to_str())
