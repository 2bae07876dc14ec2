"""From a trained vocabulary to the text of a tokenizer.json."""

from collections.abc import Container

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from tokviz.errors import InputError
from tokviz.features.train.corpus import word_splitter
from tokviz.features.train.training import PREFIX, Setup, Training, UnigramTraining

_LONGEST_WORD = 1_000


def _why_not_exportable(setup: Setup) -> str | None:
    cannot = "A tokenizer.json cannot hold this:"
    if setup.unit == "events":
        return f"{cannot} its models start from characters or bytes, not from whole events."
    if setup.marker and setup.words != "whitespace":
        return f"{cannot} it can end words with a marker only where whitespace parts them."
    if len(setup.marker.encode() if setup.unit == "bytes" else setup.marker) > 1:
        return f"{cannot} it would break the marker up. Use one plain character, such as _."
    return None


def unknown_token(setup: Setup, vocabulary: Container[str]) -> str:
    name = "[UNK]" if setup.algorithm == "wordpiece" else "<unk>"
    while name in vocabulary:
        name += "?"
    return name


def tokenizer_json(training: Training) -> str:
    setup = training.setup
    if reason := _why_not_exportable(setup):
        raise InputError(reason)
    tokenizer = Tokenizer(_model(training))
    stages: list[normalizers.Normalizer] = [normalizers.NFC()]
    if setup.marker:
        # The format's own suffix is part of a word's last character. Ours is a symbol of its own.
        stages.append(normalizers.Replace(Regex(r"(?<=\S)(?=\s|\z)"), setup.marker))
    tokenizer.normalizer = normalizers.Sequence(stages)
    splitters = [word_splitter(setup.words, setup.unit)]
    if setup.unit == "bytes":
        splitters.append(pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splitters)
    tokenizer.decoder = _decoder(setup)
    return str(tokenizer.to_str(pretty=True))


def _model(training: Training) -> models.Model:
    """The unknown token comes last, so that every other id is its place in the vocabulary."""
    unknown = unknown_token(training.setup, set(training.vocabulary))
    if isinstance(training, UnigramTraining):
        scores = training.vocabulary
        return models.Unigram([*scores.items(), (unknown, min(scores.values()))], len(scores))
    has_unknown = training.setup.unit != "bytes"
    symbols = [*training.vocabulary, unknown] if has_unknown else training.vocabulary
    ids = {symbol: i for i, symbol in enumerate(symbols)}
    if training.setup.algorithm == "wordpiece":
        return models.WordPiece(ids, unk_token=unknown, max_input_chars_per_word=_LONGEST_WORD)
    merges = [(step.winner.left, step.winner.right) for step in training.steps]
    return models.BPE(ids, merges, unk_token=unknown) if has_unknown else models.BPE(ids, merges)


def _decoder(setup: Setup) -> decoders.Decoder:
    if setup.algorithm == "wordpiece" and setup.words == "whitespace":
        return decoders.WordPiece(cleanup=False)
    stages: list[decoders.Decoder] = []
    if setup.algorithm == "wordpiece":
        stages.append(decoders.Replace(Regex(f"\\A{PREFIX}(?=.)"), ""))
    stages.append(decoders.ByteLevel() if setup.unit == "bytes" else decoders.Fuse())
    if setup.marker:
        stages += [decoders.Replace(setup.marker, " "), decoders.Replace(Regex(r" \z"), "")]
    if setup.words == "sentencepiece":
        stages += [decoders.Replace("▁", " "), decoders.Replace(Regex(r"\A "), "")]
    return decoders.Sequence(stages)
