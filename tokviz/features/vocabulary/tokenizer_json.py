"""An engine as a tokenizer.json that gives the same ids."""

from functools import lru_cache

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, processors

from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.tiktoken_engine import TiktokenEngine


def has_tokenizer_json(engine: Engine) -> bool:
    return engine.is_portable or isinstance(engine, TiktokenEngine)


@lru_cache(maxsize=1)
def tokenizer_json(engine: Engine) -> str:
    return engine.to_json() if engine.is_portable else _from_ranks(engine)


def _from_ranks(engine: Engine) -> str:
    """tiktoken merges any pair that makes a token, and the lowest id first."""
    ids = {piece: token for token in engine.all_ids() if (piece := engine.piece(token))}
    plain = {piece: token for piece, token in ids.items() if piece not in engine.specials}
    merges = [
        (piece[:cut], piece[cut:])
        for piece in plain
        for cut in range(1, len(piece))
        if piece[:cut] in plain and piece[cut:] in plain
    ]
    tokenizer = Tokenizer(models.BPE(ids, merges, ignore_merges=True))
    # In the dialect of `tokenizers`, `{1,3}+` repeats the group and `$` matches at each line end.
    pattern = engine.workings.rules.pre_tokenize[0].pattern
    words = Regex(pattern.replace("{1,3}+", "{1,3}").replace("$", r"\z"))
    spelling = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(words, "isolated"), spelling]
    )
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(
        [AddedToken(piece, normalized=False) for piece in ids if piece in engine.specials]
    )
    if opening := [(engine.piece(token), token) for token in engine.opening_ids]:
        marks = [piece for piece, _ in opening]
        tokenizer.post_processor = processors.TemplateProcessing(
            single=[*marks, "$A"], pair=[*marks, "$A", *marks, "$B:1"], special_tokens=opening
        )
    return str(tokenizer.to_str())
