"""Takes the files of a repository with no tokenizer.json, and has transformers build one."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tokviz.errors import TokenizerError
from tokviz.tokenizers.engine import library_errors
from tokviz.tokenizers.tokenizer_files import from_bytes, is_rank_file, llama_file_like

VOCABULARY_FILES = (
    "vocab.txt",
    "vocab.json",
    "spiece.model",
    "tokenizer.model",
    "sentencepiece.bpe.model",
    "spm.model",
    "tekken.json",
)
# These files are all data: no Python file or pickle is ever fetched or handed to transformers. The
# vocabulary is last, so that an interrupted fetch never leaves one without its settings.
SOURCE_FILES = (
    "merges.txt",
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    *VOCABULARY_FILES,
)


def convert(files: Mapping[str, bytes]) -> bytes:
    """Returns one tokenizer file for a repository's `files`, which are given by name."""
    if files.keys() <= {"vocab.json", "merges.txt"}:
        raise TokenizerError(
            "A vocab.json does not say how a text is cut into words. Put the model's "
            "tokenizer.json beside it, or its merges.txt and config.json."
        )
    if len(files) == 1:  # With no settings to go by, the vocabulary is read by itself.
        return next(iter(files.values()))
    adds_tokens = "added_tokens.json" in files or b"added_tokens_decoder" in files.get(
        "tokenizer_config.json", b""
    )
    for name, content in files.items():
        is_llama = is_rank_file(content) and llama_file_like(content)
        # Loading refuses a file that was cut short, which transformers would accept in silence.
        if is_llama or (name.endswith(".model") and not is_rank_file(content)):
            from_bytes(name, content)
        # transformers knows Llama's special tokens only from the settings.
        if is_llama and not adds_tokens:
            return content
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "critical")
    problem = "It has no tokenizer.json, and transformers cannot build one ({cause})."
    with library_errors(TokenizerError, problem), tempfile.TemporaryDirectory() as folder:
        # transformers would fall back to a built-in class, which may split differently.
        if "auto_map" in json.loads(files.get("tokenizer_config.json", b"{}")):
            raise TokenizerError(
                "Its tokenizer is the repository's own code, which tokviz never runs. "
                "Use a copy of the model that has a tokenizer.json."
            )
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        from transformers import AutoTokenizer

        loaded = AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True
        )
        backend = getattr(loaded, "backend_tokenizer", None)
        # Without its vocabulary file, a class still loads, holding only its special tokens.
        if backend is None or backend.get_vocab_size() <= len(loaded.all_special_ids) + 1:
            raise TokenizerError(problem.format(cause=f"{type(loaded).__name__} has no such form"))
        return str(backend.to_str()).encode()
