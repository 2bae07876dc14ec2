"""From a token to the explanation of its word: the steps that are drawn, and its near misses.

A near miss is a small change to the word, which the tokenizer may split quite differently.
"""

from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

import regex

from tokviz._wording import plural
from tokviz.features.explore.replay import (
    BpeReplay,
    NoReplay,
    Outcome,
    Replay,
    UnigramReplay,
    WordPieceReplay,
    replay_token,
)
from tokviz.features.explore.steps import lattice_steps, match_steps, merge_steps
from tokviz.render.markup import line_html
from tokviz.render.spelling import Speller, token_chips
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import char_start
from tokviz.tokenizers.split import Options, Split, split_text

MAX_WORD_CHARS = 100
# A longer word is drawn a few tokens at a time. One long token is still drawn whole, up to a point.
WINDOW_SYMBOLS = 22
MAX_SYMBOLS = 512
_SHOWN_CHIPS = 8


class NearMiss(NamedTuple):
    label: str
    text: str
    split: Split
    tokens: range
    """Its tokens in `split`, which may begin with a line feed: see `line_before`."""
    is_original: bool
    """It has the very tokens that the word has in its text."""


def line_before(engine: Engine) -> str:
    """Some tokenizers add a space to a text but not to a line, so only there is "no space" true."""

    def ends_spaced(text: str) -> bool:
        ids = split_text(engine, text, Options()).spans.ids.tolist()
        return b"".join(map(engine.surface, ids)).endswith(b" a")

    return "\n" if ends_spaced("a") and not ends_spaced("\na") else ""


def near_misses(split: Split, tokens: range) -> list[NearMiss]:
    """A blank or very long word has none. A change that changes nothing is left out."""
    spans, data = split.spans, split.data
    start = char_start(data, int(spans.starts[tokens.start]))
    word = data[start : spans.ends[tokens.stop - 1]].decode(errors="ignore").strip()
    if not 0 < len(word) <= MAX_WORD_CHARS:
        return []
    ids, before = spans.ids[tokens.start : tokens.stop].tolist(), line_before(split.engine)
    options = Options(parse_special=split.options.parse_special)

    def tried(label: str, text: str) -> NearMiss:
        result = split_text(split.engine, before + text, options)
        own = result.touching(len(before), len(result.data))
        is_same = text.strip() == word and result.spans.ids[own.start :].tolist() == ids
        return NearMiss(label, text, result, own, is_same)

    forms = [tried("With a space", " " + word), tried("No space", word)]
    is_spaced = b" " in (data[start : start + 1], data[start - 1 : start])
    # Where the space makes no difference, the original is the one that was typed.
    typed = max(forms, key=lambda form: (form.is_original, (form.text != word) == is_spaced))
    lead = typed.text.removesuffix(word)
    changes = {
        "Capitalized": word[0].upper() + word[1:].lower(),
        "Lower case": word.lower(),
        "Upper case": word.upper(),
        "With a typo": _with_typo(word),
    }
    found = {
        form.text: form if form is typed else form._replace(is_original=False) for form in forms
    }
    for label, changed in changes.items():
        if (text := lead + changed) not in found:
            found[text] = tried(label, text)
    return list(found.values())


def _with_typo(word: str) -> str:
    """Two different neighbours near the middle change places. Failing that, the last is doubled."""
    glyphs: list[str] = regex.findall(r"\X", word)
    places = [at for at in range(1, len(glyphs)) if glyphs[at - 1] != glyphs[at]]
    if not places:
        return word + glyphs[-1]
    at = min(places, key=lambda place: abs(place - len(glyphs) / 2))
    return "".join([*glyphs[: at - 1], glyphs[at], glyphs[at - 1], *glyphs[at + 1 :]])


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
    before, after = ("…" if cut else "" for cut in (window.start, window.stop < word.length))
    return {
        "wordHtml": before + shown + after,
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
    if len(window) == word.length or (isinstance(word, WordPieceReplay) and len(word.ids) == 1):
        return ""
    unit = "byte" if isinstance(word, BpeReplay) and word.model.byte_level else "character"
    first = tokens.start - replay.tokens.start
    return (
        f"A long word: all {plural(word.length, unit)} were replayed, and "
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
        "tokensHtml": "".join([*chips, "…"] if count > _SHOWN_CHIPS else chips),
        "isOriginal": miss.is_original,
    }
