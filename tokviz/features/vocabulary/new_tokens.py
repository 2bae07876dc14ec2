"""From an engine and new terms to a tokenizer.json in which every text decodes as it did.

An added token cuts the text around it. Most tokenizers take each cut for the start of a word, and
decode it as a space. Those get entries in their model's own vocabulary instead.
"""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, processors

from tokviz.errors import InputError
from tokviz.tokenizers.engine import Engine

# For each piece that it replaces, a Unigram entry scores this much above their sum.
_SCORE_MARGIN = 0.001


class NewToken(NamedTuple):
    token: str
    id: int
    mean_of_ids: list[int]


class Extended(NamedTuple):
    source: str
    """Its tokenizer.json."""
    ids: dict[str, int]
    """The id of each term's new token."""
    tokens: list[NewToken]
    """The terms, and the steps by which a BPE's merges reach them."""


def takes_added_tokens(engine: Engine) -> bool:
    """Whether a text decodes the same wherever it is cut."""
    return engine.decode(engine.encode_many(["a", "b", " ", "c"])[0].tolist()) == b"ab c"


def extended(engine: Engine, terms: Mapping[str, list[int]]) -> Extended:
    """`terms` has each term's present ids. A term whose piece exists already is passed over."""
    file = _TokenizerFile(engine)
    add = file.add_token if takes_added_tokens(engine) else file.add_entry
    ids = {}
    # A shorter term goes first, since it may be a step on the way to a longer one.
    for text in sorted(terms, key=lambda text: len(terms[text])):
        if (token := add(text, terms[text])) is not None:
            ids[text] = token
    return Extended(json.dumps(file.content, ensure_ascii=False), ids, file.new_tokens)


class _TokenizerFile:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.content = json.loads(tokenizer_json(engine))
        self.new_tokens: list[NewToken] = []
        self._model: dict[str, Any] = self.content["model"]
        self._is_unigram = self._model["type"] == "Unigram"
        pieces = self._fill_ids()
        self._pieces, self._old_size = set(pieces), len(pieces)
        self._lowest_score = min(s for _, s in self._model["vocab"]) if self._is_unigram else 0

    def _fill_ids(self) -> list[str]:
        """Give the model an entry for every id: `tokenizers` numbers added tokens from its size."""
        vocabulary = self._model["vocab"]
        if self._is_unigram:
            known = {token: piece for token, (piece, _) in enumerate(vocabulary)}
        else:
            known = {token: piece for piece, token in vocabulary.items()}
        added = {each["id"]: each["content"] for each in self.content["added_tokens"]}
        if (size := max(added | known) + 1) > 2 * len(added | known):
            raise InputError(f"Most of {self._engine.name}’s ids are unused. Choose another.")
        lacking = {n: added.get(n, f"<|unused_{n}|>") for n in range(size) if n not in known}
        if self._is_unigram:
            lowest = min(score for _, score in vocabulary)
            vocabulary += [[piece, lowest] for piece in lacking.values()]
        else:
            vocabulary |= {piece: token for token, piece in lacking.items()}
        return [*known.values(), *lacking.values()]

    def _number(self, piece: str, text: str, old_ids: list[int]) -> int:
        self._pieces.add(piece)
        self.new_tokens.append(NewToken(text, self._old_size + len(self.new_tokens), old_ids))
        return self.new_tokens[-1].id

    def add_token(self, text: str, old_ids: list[int]) -> int | None:
        if (content := self._engine.workings.normalize(text)) in self._pieces:
            return None
        token = self._number(content, text, old_ids)
        switches = dict.fromkeys(("single_word", "lstrip", "rstrip", "special"), False)
        # It is matched after normalizing, or it could part a letter from its accent.
        added = {"id": token, "content": content, "normalized": True, **switches}
        self.content["added_tokens"].append(added)
        return token

    def add_entry(self, text: str, old_ids: list[int]) -> int | None:
        if (piece := self._joined(old_ids)) in self._pieces:
            return None
        token, vocabulary = self._number(piece, text, old_ids), self._model["vocab"]
        if self._is_unigram:
            score = sum(vocabulary[old][1] + _SCORE_MARGIN for old in old_ids)
            # Unknown text is scored from the lowest score, which must therefore stay.
            vocabulary.append([piece, max(score, self._lowest_score)])
        else:
            vocabulary[piece] = token
        if self._model["type"] == "BPE":
            self._add_merges(old_ids)
        return token

    def _add_merges(self, old_ids: list[int]) -> None:
        """The new merges come after all the old ones, so that no word gets longer."""
        for count in range(2, len(old_ids) + 1):
            lead = old_ids[:count]
            if (step := self._joined(lead)) not in self._pieces:
                text = b"".join(map(self._engine.surface, lead)).decode(errors="replace")
                self._model["vocab"][step] = self._number(step, text, lead)
            self._model["merges"].append([self._joined(lead[:-1]), self._joined(lead[-1:])])

    def _joined(self, ids: Sequence[int]) -> str:
        first, *rest = (self._engine.piece(token) or "" for token in ids)
        prefix = self._model.get("continuing_subword_prefix") or ""
        return first + "".join(piece.removeprefix(prefix) for piece in rest)


@lru_cache(maxsize=1)
def tokenizer_json(engine: Engine) -> str:
    """The engine as a tokenizer.json that gives the same ids."""
    if engine.is_portable:
        return engine.to_json()
    # tiktoken merges any pair that makes a token, and the lowest id first.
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
