"""Find a token's word and replay it. A replay that misses the engine's ids is withheld."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from tokviz._limits import MAX_REPLAYED_BYTES
from tokviz.features.explore.word_replay import WordReplay, replay_words
from tokviz.tokenizers.engine import splitting_errors
from tokviz.tokenizers.spans import ADDED, char_start
from tokviz.tokenizers.split import Options, Split, split_text
from tokviz.tokenizers.workings import NoModel, Vocabulary

# How far to look on each side of a token, in bytes. The last leaves room for the words around.
_REACHES = (160, 1_200, 6_000, MAX_REPLAYED_BYTES + 1_000)
# Next to a cut in the text, the pre-tokenizer may see words that the whole text does not have.
_UNSURE_WORDS = 2
_TOKENS_SEARCHED = 400


@dataclass(frozen=True)
class Replay:
    tokens: range
    """The word's tokens in the split."""
    word: WordReplay


@dataclass(frozen=True)
class NoReplay:
    reason: str


_TOO_LONG = NoReplay(
    f"This token’s word is over {MAX_REPLAYED_BYTES:,} bytes long, which is more than is replayed."
)
_NOT_MODELLED = NoReplay(
    "On this word, the tokenizer does something that the replay does not model, so no steps are "
    "shown. The tokens and the count are the tokenizer’s own."
)
_POST_PROCESSED = NoReplay(
    "This special token belongs to no word. It is added after the model has run, because "
    "“Add special tokens” is on."
)


def replay_token(split: Split, token: int) -> Replay | NoReplay:
    """Only the text around the token is looked at, so the size of the rest does not matter."""
    spans = split.spans
    if isinstance(model := split.engine.workings.model, NoModel):
        return NoReplay(model.reason)
    if spans.flags[token] & ADDED == ADDED:
        return _POST_PROCESSED
    start, end = int(spans.starts[token]), int(spans.ends[token])
    if end - start > MAX_REPLAYED_BYTES:
        return _TOO_LONG
    result: Replay | NoReplay = _NOT_MODELLED
    for reach in _REACHES:
        stretch = range(char_start(split.data, start - reach), char_start(split.data, end + reach))
        result = _replay_within(split, model, token, stretch)
        if isinstance(result, Replay) or len(stretch) == len(split.data):
            break
    return result


def _replay_within(
    split: Split, model: Vocabulary, token: int, stretch: range
) -> Replay | NoReplay:
    engine, parse_special = split.engine, split.options.parse_special
    text = split.data[stretch.start : stretch.stop].decode()
    with splitting_errors(engine):
        given = engine.workings.words(text, parse_special=parse_special)
        is_cut = len(stretch) < len(split.data)
        if is_cut and sum(len(model.parts(word.text)) for word in given) <= _UNSURE_WORDS:
            return _TOO_LONG
        words = list(replay_words(model, given))
    near = split_text(engine, text, Options(parse_special=parse_special))

    # The same token in the split of the stretch: the last ones at its offset are the same tokens.
    position = int(split.spans.starts[token])
    behind = _own_tokens_to(split, position) - token
    at = _own_tokens_to(near, position - stretch.start) - behind
    stops = np.cumsum([len(word.ids) for word in words]).tolist()
    index = bisect_left(stops, at + 1)
    cut_before = stretch.start > 0 and index < _UNSURE_WORDS
    cut_after = stretch.stop < len(split.data) and index >= len(words) - _UNSURE_WORDS
    if cut_before or cut_after:
        return _TOO_LONG
    if at < 0 or index == len(words):
        return _NOT_MODELLED

    ids = words[index].ids
    first = stops[index] - len(ids)
    tokens = range(first - at + token, stops[index] - at + token)
    in_stretch = near.spans.ids[first : stops[index]].tolist()
    in_text = split.spans.ids[max(0, tokens.start) : tokens.stop].tolist()
    return Replay(tokens, words[index]) if ids == in_stretch == in_text else _NOT_MODELLED


def _own_tokens_to(split: Split, position: int) -> int:
    """How many tokens start at or before a position, without special tokens added at the end."""
    count = bisect_left(split.spans.starts.data, position + 1)
    closing = len(split.engine.closing_ids) * split.options.add_special
    if split.engine.repeats_at:  # The template's copies of the text are added tokens too.
        after_opening = split.spans.flags[len(split.engine.opening_ids) :]
        closing = int(np.count_nonzero(after_opening & ADDED == ADDED))
    return min(count, len(split) - closing)


def telling_token(split: Split) -> int:
    """A token worth opening on: one in the word, near the start, that is cut into most pieces."""
    best, best_size, first, size, end = 0, 0, 0, 0, -1
    for index, token in enumerate(split.tokens(0, _TOKENS_SEARCHED)):
        raw = split.data[token.start : token.end]
        if not raw.removeprefix(b" ").isalpha():
            size = 0
            continue
        continues = size and token.start == end and raw[:1] != b" "
        first, size, end = first if continues else index, size + 1 if continues else 1, token.end
        if size > best_size:
            best, best_size = first, size
    added = len(split.engine.opening_ids) * split.options.add_special
    return best if best_size else min(added, len(split) - 1)
