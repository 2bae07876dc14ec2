"""Tokenizers of real size, learned by the trainers of the `tokenizers` library."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from tokviz._worker import tell
from tokviz.errors import InputError
from tokviz.tokenizers.engine import library_errors

Algorithm = Literal["byte-bpe", "bpe", "wordpiece", "unigram"]

ALGORITHMS: dict[Algorithm, str] = {
    "byte-bpe": "byte-level BPE",
    "bpe": "BPE",
    "wordpiece": "WordPiece",
    "unigram": "Unigram",
}
BYTES = 256
_BATCH = 20
# Unlike GPT-2's, it keeps a combining mark with its letter, without which Hindi has no words.
# Runs are capped, since a trainer's time grows with the square of a word's length.
_WORDS = r"_?[\p{L}\p{M}]{1,100}|_?\p{N}{1,3}|_?[^\s_\p{L}\p{M}\p{N}]{1,100}"


def untrained(algorithm: Algorithm, size: int) -> tuple[Tokenizer, Any]:
    """A tokenizer with all its stages, and its trainer."""
    common: dict[str, Any] = {"vocab_size": size, "show_progress": False}
    if algorithm == "wordpiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.decoder = decoders.WordPiece()
        return tokenizer, trainers.WordPieceTrainer(special_tokens=["[UNK]"], **common)
    if algorithm == "byte-bpe":
        tokenizer = Tokenizer(models.BPE())
        words = Regex(_WORDS.replace("_", " ") + r"\n{0,9}|\s{1,100}(?!\S)|\s")
        spelling = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Split(words, "isolated"), spelling]
        )
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        return tokenizer, trainers.BpeTrainer(initial_alphabet=alphabet, **common)
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>") if algorithm == "bpe" else models.Unigram())
    words = Regex(_WORDS.replace("_", "▁") + r"|\s|▁{1,100}(?![^\s▁])")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(split=False), pre_tokenizers.Split(words, "isolated")]
    )
    tokenizer.decoder = decoders.Metaspace()
    if algorithm == "bpe":
        return tokenizer, trainers.BpeTrainer(special_tokens=["<unk>"], **common)
    return tokenizer, trainers.UnigramTrainer(special_tokens=["<unk>"], unk_token="<unk>", **common)


def _batches(passages: Sequence[bytes]) -> Iterator[list[str]]:
    for first in range(0, len(passages), _BATCH):
        tell("Counting the words", first / len(passages))
        yield [passage.decode() for passage in passages[first : first + _BATCH]]
    tell("Learning the vocabulary")


def train(
    algorithm: Algorithm, size: int, passages: Sequence[bytes], *, quiet: bool = False
) -> Tokenizer:
    tokenizer, trainer = untrained(algorithm, size)
    texts = map(bytes.decode, passages) if quiet else _batches(passages)
    with library_errors(
        InputError, f"{ALGORITHMS[algorithm]} cannot be trained on this: {{cause}}."
    ):
        tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def exported(tokenizer: Tokenizer) -> str:
    """Its unknown token is not matched in text, so every library gives the same counts."""
    return json.dumps({**json.loads(tokenizer.to_str()), "added_tokens": []}, ensure_ascii=False)
