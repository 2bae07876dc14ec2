"""WordPiece's steps, for assets/explore/longest-match.js."""

from typing import Any

from tokviz._wording import plural
from tokviz.algorithms.wordpiece import candidate
from tokviz.features.explore.word_replay import WordPieceReplay
from tokviz.render.spelling import Speller

_FIRST_MISSES = 2
_LAST_MISSES = 4
_ROUNDS_BEFORE_A_FAILURE = 8


def match_steps(
    replay: WordPieceReplay, window: range, speller: Speller, unknown: str
) -> dict[str, Any]:
    word, model = replay.word, replay.model
    if not replay.matches:
        sentence = (
            f"The word has {len(word):,} characters. One of over {model.max_chars:,} is not "
            f"tried at all, and becomes {speller.quoted(unknown)}."
        )
        return {"kind": "matches", "rounds": [], "failed": True, "sentences": [sentence]}
    failed = replay.matches[-1].piece is None
    matches = [match for match in replay.matches if match.start in window]
    if failed:
        matches = replay.matches[-_ROUNDS_BEFORE_A_FAILURE:]
    sentences = ["WordPiece tries the whole word, then drops a character at a time until it hits."]
    rounds = []
    for match in matches:
        ends = range(len(word), match.end, -1)
        skipped = ends[_FIRST_MISSES:-_LAST_MISSES] if len(ends) > 7 else range(0)
        tries: list[dict[str, Any]] = []
        for end in [*ends[:_FIRST_MISSES], skipped[0], *ends[-_LAST_MISSES:]] if skipped else ends:
            if end in skipped:
                tries.append({"outcome": "skipped", "html": f"{len(skipped):,} more misses"})
                sentences.append(f"The next {len(skipped):,} are not in the vocabulary either.")
            else:
                piece = candidate(word, match.start, end, model.prefix)
                tries.append({"outcome": "miss", "html": speller.html(piece, 20)})
                sentences.append(f"{speller.quoted(piece)} is not in the vocabulary.")
        if match.piece is not None:
            tries.append({"outcome": "hit", "html": speller.html(match.piece)})
            rest = candidate(word, match.end, len(word), model.prefix)
            then = f" The rest goes on as {speller.quoted(rest)}." * (match.end < len(word))
            sentences.append(
                f"{speller.quoted(match.piece)} is in the vocabulary, so it is taken.{then}"
            )
        rounds.append(tries)
    sentences.append(_conclusion(replay, speller, unknown))
    return {"kind": "matches", "rounds": rounds, "failed": failed, "sentences": sentences}


def _conclusion(replay: WordPieceReplay, speller: Speller, unknown: str) -> str:
    *found, last = replay.matches
    if last.piece is not None and not found:
        return "The whole word is in the vocabulary, so the first try hits."
    if last.piece is not None:
        misses = sum(len(replay.word) - match.end for match in replay.matches)
        return (
            f"Each piece was the longest that fits: {plural(len(replay.matches), 'hit')} after "
            f"{misses:,} {'miss' if misses == 1 else 'misses'}. WordPiece never goes back."
        )
    single = candidate(replay.word, last.start, last.start + 1, replay.model.prefix)
    wasted = " What was found before it is thrown away."
    return (
        f"Not even {speller.quoted(single)} is in the vocabulary, so the whole word becomes "
        f"{speller.quoted(unknown)}.{wasted * bool(found)}"
    )
