"""Takes a tokenizer.json, and returns its stages in words and its vocabulary for a replay."""

import json
from array import array
from typing import Any

from tokenizers import Tokenizer, models

from tokviz.errors import brief
from tokviz.tokenizers.workings import (
    UNKNOWN_PENALTY,
    BpeModel,
    Model,
    NoModel,
    Rule,
    Rules,
    UnigramModel,
    Word,
    WordPieceModel,
    Workings,
    bridges_in,
)

_NO_TEXT = "\0\uffff"
# These two patterns are built into `tokenizers`, and appear in no file.
BYTE_LEVEL_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
WHITESPACE_PATTERN = r"\w+|[^\w\s]+"

_FIXED = {
    "NFC": "Letters and their accents are composed (Unicode NFC).",
    "NFD": "Letters and their accents are taken apart (Unicode NFD).",
    "NFKC": "Variant forms, such as ligatures, become plain ones (Unicode NFKC).",
    "NFKD": "Variant forms become plain ones, and accents are taken apart (Unicode NFKD).",
    "Lowercase": "Capitals are lowered.",
    "StripAccents": "Accents are removed.",
    "Nmt": "Control characters are removed or become spaces.",
    "Precompiled": "Characters are rewritten by the model’s own SentencePiece table.",
    "BertPreTokenizer": "The text is cut at whitespace, which goes, and around punctuation.",
    "WhitespaceSplit": "The text is cut at whitespace, which goes.",
    "Punctuation": "The text is cut at punctuation.",
    "UnicodeScripts": "The text is cut where its script changes.",
    "ByteFallback": "Byte tokens are joined into characters.",
    "Fuse": "The pieces are joined.",
}
_AT_A_MATCH = {
    "Isolated": "Each match of this pattern is a word.",
    "Removed": "The text is cut at each match of this pattern, which goes.",
    "MergedWithPrevious": "A word ends after each match of this pattern.",
    "MergedWithNext": "A word begins at each match of this pattern.",
    "Contiguous": "Each run of matches of this pattern is a word.",
}


class HuggingFaceWorkings(Workings):
    def __init__(self, tokenizer: Tokenizer, unknown_id: int | None, *, byte_level: bool) -> None:
        self._tokenizer = tokenizer
        self._word_splitters = {
            parse: _word_splitter(tokenizer, parse_special=parse) for parse in (False, True)
        }
        self.byte_level = byte_level
        self.rules = Rules(
            normalize=rules_of(settings_of(tokenizer.normalizer)),
            pre_tokenize=rules_of(settings_of(tokenizer.pre_tokenizer)),
            decode=rules_of(settings_of(tokenizer.decoder), decoding=True),
        )
        self.model = _model(tokenizer.model, unknown_id, byte_level)

    def normalize(self, text: str) -> str:
        return normalized(self._tokenizer, text)

    def words(self, text: str, *, parse_special: bool) -> list[Word]:
        splitter = self._word_splitters[parse_special]
        encoding = splitter.encode(text)
        real_id = self._tokenizer.token_to_id
        return [
            Word(word, real_id(str(splitter.id_to_token(added))) if added else None)
            for word, added in zip(encoding.tokens, encoding.ids, strict=True)
        ]


def _word_splitter(tokenizer: Tokenizer, *, parse_special: bool) -> Tokenizer:
    """Puts the real stages before an empty model, which therefore hands back each word whole."""
    splitter = Tokenizer(models.Unigram([(_NO_TEXT, 0.0)], unk_id=0))
    splitter.normalizer, splitter.pre_tokenizer = tokenizer.normalizer, tokenizer.pre_tokenizer
    splitter.add_tokens(list(tokenizer.get_added_tokens_decoder().values()))
    splitter.encode_special_tokens = not parse_special
    return splitter


def normalized(tokenizer: Tokenizer, text: str) -> str:
    normalizer = tokenizer.normalizer
    return text if normalizer is None else str(normalizer.normalize_str(text))


def settings_of(stage: object) -> Any:
    state = None if stage is None else stage.__getstate__()
    return json.loads(state) if isinstance(state, bytes) else None


def _model(model: Any, unknown_id: int | None, byte_level: bool) -> Model:
    if not isinstance(model, models.BPE | models.WordPiece | models.Unigram):
        return NoModel(
            f"Its model is {type(model).__name__}, which looks each word up whole. "
            "The replay covers BPE, WordPiece and Unigram."
        )
    settings = settings_of(model)
    shared = {
        "id_of": model.token_to_id,
        "unknown_id": unknown_id,
        "byte_level": byte_level,
        "byte_fallback": settings.get("byte_fallback", False),
    }
    if isinstance(model, models.BPE):
        return _bpe(settings, shared)
    if isinstance(model, models.Unigram):
        return _unigram(settings, shared)
    return WordPieceModel(
        prefix=settings["continuing_subword_prefix"],
        longest=max(map(len, settings["vocab"])),
        max_chars=settings["max_input_chars_per_word"],
        **shared,
    )


def _bpe(settings: Any, shared: dict[str, Any]) -> BpeModel:
    ranks = {(left, right): rank for rank, (left, right) in enumerate(settings["merges"])}
    prefix = settings["continuing_subword_prefix"] or ""
    suffix = settings["end_of_word_suffix"] or ""
    # These settings treat a word's edges specially, so a word cannot be cut into smaller parts.
    has_edges = prefix or suffix or settings["ignore_merges"]
    return BpeModel(
        rank=lambda left, right: ranks.get((left, right)),
        ranked_by="A pair’s rank is its place in the tokenizer’s list of merges.",
        looks_up_words=settings["ignore_merges"],
        fuses_unknown=settings["fuse_unk"],
        prefix=prefix,
        suffix=suffix,
        bridges=None if has_edges else bridges_in(settings["vocab"]),
        **shared,
    )


def _unigram(settings: Any, shared: dict[str, Any]) -> UnigramModel:
    # Scores are kept by id, since a second dictionary of XLM-R's pieces would take 40 MB.
    scores = array("d", (score for _, score in settings["vocab"]))
    pieces = [piece for piece, _ in settings["vocab"]]
    id_of = shared["id_of"]
    return UnigramModel(
        score=lambda piece: None if (found := id_of(piece)) is None else scores[found],
        longest=max(map(len, pieces)),
        unknown_score=min(scores) - UNKNOWN_PENALTY,
        fuses_unknown=True,
        bridges=bridges_in(pieces),
        **shared,
    )


def rules_of(stage: Any, *, decoding: bool = False) -> tuple[Rule, ...]:
    """Describes a stage in words, or else by its JSON. Some do another thing when `decoding`."""
    if stage is None:
        return (Rule("It has no decoder, so pieces are joined with spaces."),) if decoding else ()
    if stage["type"] == "Sequence":
        (members,) = (value for value in stage.values() if isinstance(value, list))
        return tuple(rule for member in members for rule in rules_of(member, decoding=decoding))
    if stage["type"] in _FIXED:
        return (Rule(_FIXED[stage["type"]]),)
    worded = _decoding(stage) if decoding else _encoding(stage)
    settings = {name: value for name, value in stage.items() if name != "type"}
    return (worded or Rule(f"{stage['type']}.", json.dumps(settings, ensure_ascii=False)),)


def _encoding(stage: Any) -> Rule | None:
    match stage:
        case {"type": "BertNormalizer", "lowercase": lowers, "strip_accents": strips}:
            return _sentences(
                ("Control characters go, and all whitespace becomes spaces.", stage["clean_text"]),
                ("Chinese characters get spaces around them.", stage["handle_chinese_chars"]),
                (_FIXED["StripAccents"], lowers if strips is None else strips),
                (_FIXED["Lowercase"], lowers),
            )
        case {"type": "ByteLevel"}:
            cuts = stage.get("use_regex", False)
            rule = _sentences(
                ("A space is added in front.", stage.get("add_prefix_space", False)),
                ("Each match of this pattern is a word, taken as bytes.", cuts),
                ("The text is taken as bytes.", not cuts),
            )
            return Rule(rule.sentence, BYTE_LEVEL_PATTERN if cuts else "")
        case {"type": "Metaspace", "replacement": marker}:
            return _sentences(
                (f"Each space becomes {marker}.", True),
                ("One is added in front where there is none.", stage["prepend_scheme"] != "never"),
                (f"A word begins at each {marker}.", stage["split"]),
            )
        case {"type": "Whitespace"}:
            return Rule("Each match of this pattern is a word. The rest goes.", WHITESPACE_PATTERN)
        case {"type": "Digits", "individual_digits": alone}:
            return Rule("Each digit is a word." if alone else "Each run of digits is a word.")
        case {"type": "Split", "behavior": "Removed", "invert": True}:
            return Rule("Each match of this pattern is a word. The rest goes.", _pattern(stage))
        case {"type": "Split", "behavior": behaviour, "invert": False}:
            return Rule(_AT_A_MATCH[behaviour], _pattern(stage))
        case {"type": "Prepend", "prepend": opening}:
            return Rule(f"{_quoted(opening)} is added in front.")
    return _replacing(stage)


def _decoding(stage: Any) -> Rule | None:
    match stage:
        case {"type": "ByteLevel"}:
            return Rule("The tokens’ bytes are joined and read as UTF-8.")
        case {"type": "Metaspace", "replacement": marker}:
            return _sentences(
                (f"Pieces are joined, and each {marker} becomes a space.", True),
                ("The first one goes.", stage["prepend_scheme"] != "never"),
            )
        case {"type": "WordPiece", "prefix": prefix}:
            return _sentences(
                (f"A {prefix} piece joins the one before it, and the others get a space.", True),
                ("The space before . , ? and ! goes again.", stage["cleanup"]),
            )
        case {"type": "BPEDecoder", "suffix": suffix}:
            return Rule(f"Pieces are joined, and each {_quoted(suffix)} becomes a space.")
        case {"type": "Strip", "content": " ", "start": 1, "stop": 0}:
            return Rule("The first space goes.")
    return _replacing(stage)


def _replacing(stage: Any) -> Rule | None:
    match stage:
        case {"type": "Replace", "pattern": {"String": old}, "content": new}:
            return Rule(f"Each {_quoted(old)} becomes {_quoted(new)}.")
        case {"type": "Replace", "content": new}:
            return Rule(f"Each match of this pattern becomes {_quoted(new)}.", _pattern(stage))
    return None


def _sentences(*parts: tuple[str, bool]) -> Rule:
    return Rule(" ".join(sentence for sentence, applies in parts if applies))


def _pattern(stage: Any) -> str:
    (pattern,) = stage["pattern"].values()
    return str(pattern)


def _quoted(text: str) -> str:
    return f"“{text if text.isspace() else brief(text, 40)}”"
