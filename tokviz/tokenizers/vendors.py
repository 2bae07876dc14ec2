"""Takes a vocabulary file of OpenAI, Meta or Mistral, and builds its engine by the maker's code."""

import base64
import hashlib
import importlib.util
import json
from importlib import import_module
from pathlib import Path
from typing import Any

import tiktoken

from tokviz.errors import TokenizerError
from tokviz.tokenizers.byte_spelling import unspell
from tokviz.tokenizers.catalogue import Entry
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.tiktoken_engine import TiktokenEngine


def openai(entry: Entry, path: Path) -> Engine:
    """Uses tiktoken's pattern and special tokens, with ranks that tokviz fetched itself."""
    content = path.read_bytes()
    if entry.packaged_lines:
        content = b"".join(content.splitlines(keepends=True)[: entry.packaged_lines])

    def ranks(url: str = "", expected_hash: str = "", **gpt2_files: str) -> dict[bytes, int]:
        if path.suffix == ".json":
            vocabulary = json.loads(content).items()
            return {unspell(piece): i for piece, i in vocabulary if piece != "<|endoftext|>"}
        if hashlib.sha256(content).hexdigest() != expected_hash:
            raise TokenizerError(f"{path} is not the file that tiktoken expects. Reinstall tokviz.")
        fields = content.split()
        return dict(zip(map(base64.b64decode, fields[0::2]), map(int, fields[1::2]), strict=True))

    # In a private copy of the module, its downloader (no timeout, a process-wide lock) can be
    # swapped without touching tiktoken for the rest of the program.
    spec = importlib.util.find_spec("tiktoken_ext.openai_public")
    if spec is None or spec.loader is None:
        raise TokenizerError("tiktoken's definitions are missing. Reinstall tiktoken.")
    definitions: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(definitions)
    definitions.load_tiktoken_bpe = definitions.data_gym_to_mergeable_bpe_ranks = ranks
    settings = definitions.ENCODING_CONSTRUCTORS[entry.name]()
    return TiktokenEngine(entry.name, tiktoken.Encoding(**settings))


def llama(name: str, path: Path) -> Engine:
    # Meta's wrapper cuts long texts into slices, so the Encoding inside it is used directly.
    wrapper = import_module(f"llama_models.{path.parent.name}.tokenizer").Tokenizer.get_instance()
    return TiktokenEngine(name, wrapper.model, opening="<|begin_of_text|>")


def tekken(name: str, path: Path) -> Engine:
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    maker = Tekkenizer.from_file(path)
    reserved = maker.num_special_tokens
    # Mistral adds the number of special tokens to each rank afterwards. Adding it beforehand
    # keeps the order of merges, and lets one Encoding hold both kinds.
    encoding = tiktoken.Encoding(
        name,
        pat_str=json.loads(path.read_bytes())["config"]["pattern"],
        mergeable_ranks={maker.id_to_byte_piece(i): i for i in range(reserved, maker.n_words)},
        special_tokens={maker.id_to_piece(i): i for i in range(reserved)},
    )
    return TiktokenEngine(name, encoding, opening="<s>")
