"""The replay of a token's word: which part of it is drawn, by which player, and its near misses."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from tokviz._wording import plural
from tokviz.features.explore.near_misses import NearMiss, near_misses
from tokviz.features.explore.replay import NoReplay, Replay, replay_token
from tokviz.features.explore.why.lattice import lattice_steps
from tokviz.features.explore.why.matches import match_steps
from tokviz.features.explore.why.merges import merge_steps
from tokviz.features.explore.word_replay import BpeReplay, Outcome, UnigramReplay, WordPieceReplay
from tokviz.render.markup import line_html
from tokviz.render.spelling import Speller, token_chips
from tokviz.tokenizers.split import Split

# A longer word is drawn a few tokens at a time. One long token is still drawn whole, up to a point.
WINDOW_SYMBOLS = 22
MAX_SYMBOLS = 512
_SHOWN_CHIPS = 8


def word_answer(split: Split, token: int, variant: int | None = None) -> dict[str, Any]:
    """With `variant`, the steps are those of that near miss."""
    replay = replay_token(split, token)
    if isinstance(replay, NoReplay):
        return _without_steps(split, token, replay.reason)
    _, tokens, _ = _window(replay, token)
    misses = near_misses(split, replay.tokens)
    place = "after a line break, since this tokenizer adds a space to a text"
    how = place if misses and misses[0].tokens.start else "on its own"
    answer: dict[str, Any] = {
        "tokens": [tokens.start, tokens.stop],
        "nearMisses": [_near_miss(miss) for miss in misses],
        "nearMissNote": f"each split {how}",
    }
    if variant is not None and variant < len(misses) and (own := misses[variant].tokens):
        # Its first token may be a space of its own, so a word that is drawn whole takes its last.
        offset = len(own) if tokens == replay.tokens else token - replay.tokens.start
        split, token = misses[variant].split, own[min(offset, len(own) - 1)]
        replay = replay_token(split, token)
        if isinstance(replay, NoReplay):
            return _without_steps(split, token, replay.reason) | answer
    return _steps(split, replay, token) | answer


def _without_steps(split: Split, token: int, reason: str) -> dict[str, Any]:
    return {
        "tokens": [token, token + 1],
        "nearMisses": [],
        "nearMissNote": "",
        "wordHtml": "",
        "tokensHtml": "".join(token_chips(split, range(token, token + 1), with_ids=True)),
        "note": "",
        "steps": None,
        "reason": reason,
    }


def _window(replay: Replay, token: int) -> tuple[range, range, list[Outcome]]:
    """The symbols, tokens and outcomes that are drawn: the token's, and as many more as fit."""
    outcomes = replay.word.outcomes
    firsts = list(accumulate((len(each.ids) for each in outcomes), initial=replay.tokens.start))
    low = high = bisect_right(firsts, token) - 1
    for _ in range(WINDOW_SYMBOLS):
        if (
            high + 1 < len(outcomes)
            and outcomes[high + 1].end - outcomes[low].start <= WINDOW_SYMBOLS
        ):
            high += 1
        if low and outcomes[high].end - outcomes[low - 1].start <= WINDOW_SYMBOLS:
            low -= 1
    start, end = outcomes[low].start, outcomes[high].end
    if outcomes[low].kind != "piece":
        end = min(end, start + WINDOW_SYMBOLS)
    stop = min(firsts[high + 1], firsts[low] + 4 * WINDOW_SYMBOLS)
    return range(start, end), range(firsts[low], stop), outcomes[low : high + 1]


def _steps(split: Split, replay: Replay, token: int) -> dict[str, Any]:
    word, speller = replay.word, Speller.of(split.engine)
    window, tokens, outcomes = _window(replay, token)
    if len(window) > MAX_SYMBOLS:
        return _without_steps(split, token, f"This token has over {MAX_SYMBOLS} symbols to draw.")
    if isinstance(word, BpeReplay):
        steps = merge_steps(word, window, speller)
    elif isinstance(word, UnigramReplay):
        steps = lattice_steps(word, window, speller)
    elif isinstance(word, WordPieceReplay):
        steps = match_steps(word, window, speller, split.piece(word.model.unknown_id or 0))
    else:
        reason = "This is a special or added token. It is matched whole, before the model runs."
        return _without_steps(split, token, reason)
    firsts = accumulate((len(each.ids) for each in outcomes), initial=tokens.start)
    steps["results"] = [
        {
            "start": outcome.start - window.start,
            "end": min(outcome.end, window.stop) - window.start,
            "token": first,
            "kind": outcome.kind,
        }
        for outcome, first in zip(outcomes, firsts, strict=False)
    ]
    steps["sentences"][-1] += _fallbacks(outcomes, isinstance(word, WordPieceReplay))
    shown = speller.html(word.word[window.start : window.stop], WINDOW_SYMBOLS)
    return {
        "wordHtml": "…" * (window.start > 0) + shown + "…" * (window.stop < word.outcomes[-1].end),
        "tokensHtml": "".join(token_chips(split, tokens, with_ids=True)),
        "note": _note(replay, window, tokens),
        "steps": steps,
        "reason": None,
    }


def _fallbacks(outcomes: list[Outcome], is_explained: bool) -> str:
    kinds = set() if is_explained else {outcome.kind for outcome in outcomes}
    sentences = {
        "bytes": " A character that the vocabulary lacks becomes a token for each of its bytes.",
        "unknown": " What the vocabulary lacks becomes the unknown token.",
    }
    return "".join(sentence for kind, sentence in sentences.items() if kind in kinds)


def _note(replay: Replay, window: range, tokens: range) -> str:
    word = replay.word
    if len(window) == word.outcomes[-1].end or (
        isinstance(word, WordPieceReplay) and len(word.ids) == 1
    ):
        return ""
    unit = "byte" if isinstance(word, BpeReplay) and word.model.byte_level else "character"
    first = tokens.start - replay.tokens.start
    return (
        f"A long word: all {plural(word.outcomes[-1].end, unit)} were replayed, and "
        f"{window.start + 1:,} to {window.stop:,} are drawn (tokens {first + 1:,} to "
        f"{first + len(tokens):,} of {len(replay.tokens):,})."
    )


def _near_miss(miss: NearMiss) -> dict[str, Any]:
    count = len(miss.tokens)
    chips = token_chips(miss.split, miss.tokens[:_SHOWN_CHIPS])
    return {
        "label": miss.label,
        "textHtml": line_html(miss.text),
        "count": count,
        "tokensHtml": "".join(chips) + "…" * (count > _SHOWN_CHIPS),
        "isOriginal": miss.is_original,
    }
