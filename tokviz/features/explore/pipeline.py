"""From a text, or a passage of a long one, to HTML of what each stage of its tokenizer does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any, NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from tokviz._wording import plural
from tokviz.errors import brief
from tokviz.render.blocks import part_at
from tokviz.render.markup import id_chips, line_html
from tokviz.render.spelling import Speller, token_chips
from tokviz.tokenizers.engine import splitting_errors
from tokviz.tokenizers.spans import ADDED, char_start
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.workings import BpeModel, NoModel, Rule, UnigramModel, Word, WordPieceModel

PASSAGE_TOKENS = 120
_PASSAGE_BYTES = 4_000
_SEARCHED_TOKENS = 20
# This is put before a passage, so that the passage is not treated as the start of a text.
_LEAD = "a"
_SHOWN_CHARS = 1_000
_SHOWN_WORDS = 300
_SHOWN_RULES = 12
_MODEL_RULES = {
    BpeModel: "BPE: inside each word, the neighbours of lowest rank merge until none has a rank.",
    WordPieceModel: "WordPiece: each word is cut, from the left, into the longest pieces known.",
    UnigramModel: "Unigram: each word is cut into the pieces that together are most probable.",
}


@dataclass(frozen=True)
class Pipeline:
    tokens: range
    """The passage's tokens in the split, with any special ones that were added."""
    own_tokens: range
    """The passage's tokens that the model made."""
    text: str
    normalized: str
    words: list[Word]
    decoded: str
    is_clipped: bool
    """The tokens cover more text than is shown."""


class Change(NamedTuple):
    """The two strings are equal for a stretch that did not change."""

    before: str
    after: str


def pipeline(split: Split, token: int) -> Pipeline:
    """The whole text if it is short, and otherwise the passage that holds a token."""
    tokens = _passage(split, token)
    spans, engine = split.spans, split.engine
    start = int(spans.starts[tokens.start]) if tokens.start else 0
    end = int(spans.starts[tokens.stop]) if tokens.stop < len(split) else len(split.data)
    shown_end = min(end, start + _PASSAGE_BYTES)
    text = split.data[char_start(split.data, start) : char_start(split.data, shown_end)].decode()
    made = [i for i in tokens if spans.flags[i] & ADDED != ADDED]
    own = range(made[0], made[-1] + 1) if made else range(tokens.stop, tokens.stop)

    lead, workings = _LEAD if start else "", engine.workings
    with splitting_errors(engine):
        normalized = workings.normalize(lead + text).removeprefix(workings.normalize(lead))
        words = workings.words(lead + text, parse_special=split.options.parse_special)
        if lead and words and (led := workings.words(lead, parse_special=False)):
            rest = words[0].text.removeprefix(led[-1].text)
            words[:1] = [Word(rest)] if rest else []
        # A few tokens before it tell the decoder whether the passage begins with a space.
        context = spans.ids[max(0, own.start - 4) if lead else own.start : own.start].tolist()
        decoded = _decoded_after(split, context, spans.ids[own.start : own.stop].tolist())
    return Pipeline(tokens, own, text, normalized, words, decoded, shown_end < end)


def _decoded_after(split: Split, context: list[int], ids: list[int]) -> str:
    while context and b"\xef\xbf\xbd" in split.decode(context):  # It begins inside a character.
        context = context[1:]
    raw = split.decode(context + ids).removeprefix(split.decode(context))
    return raw[: 2 * _PASSAGE_BYTES].decode(errors="replace")


def _passage(split: Split, token: int) -> range:
    if len(split) <= PASSAGE_TOKENS:
        return range(len(split))
    return part_at(token, PASSAGE_TOKENS - _SEARCHED_TOKENS, partial(_cut, split))


def _cut(split: Split, nominal: int) -> int:
    """A token at or shortly before `nominal` that begins a word, or at least a character."""
    if not 0 < nominal < len(split):
        return min(nominal, len(split))
    data, starts, ends = split.data, split.spans.starts.data, split.spans.ends.data

    def merit(index: int) -> tuple[bool, bool, bool]:
        at = starts[index]
        is_whole = at < ends[index] and starts[index - 1] < at and char_start(data, at) == at
        before = data[max(0, at - 4) : at].decode(errors="ignore")[-1:]
        at_space = data[at : at + 1] == b" "
        return is_whole, at_space and not before.isspace(), before.isspace() and not at_space

    return max(range(nominal, nominal - _SEARCHED_TOKENS, -1), key=merit)


def changes(before: str, after: str) -> list[Change]:
    """The two texts as stretches of whole glyphs, changed and unchanged."""
    old, new = (regex.findall(r"\X", text) for text in (before, after))
    numbers: dict[str, int] = {}
    keys = [[numbers.setdefault(glyph, len(numbers)) for glyph in each] for each in (old, new)]
    found: list[Change] = []
    was_changed = False
    for step in Levenshtein.opcodes(*keys):
        change = Change(
            "".join(old[step.src_start : step.src_end]),
            "".join(new[step.dest_start : step.dest_end]),
        )
        if was_changed and step.tag != "equal":
            last = found.pop()
            change = Change(last.before + change.before, last.after + change.after)
        was_changed = step.tag != "equal"
        found.append(change)
    return found


def pipeline_answer(split: Split, token: int) -> dict[str, Any]:
    stages = pipeline(split, token)
    rules, tokens = split.engine.workings.rules, stages.tokens
    ids = "".join(id_chips(split, tokens.start, tokens.stop))
    rows = [
        _rewriting("Normalize", rules.normalize, stages.text, stages.normalized),
        _pre_tokenizing(split, stages),
        _model(split, stages),
        _post_processing(split, stages),
        _stage(
            "Ids", plural(len(tokens), "id"), [Rule("All that the model receives.")], _chips(ids)
        ),
        _rewriting("Decode", rules.decode, stages.text, stages.decoded, always=True),
    ]
    note = ""
    if len(tokens) < len(split):
        note = f"Tokens {tokens.start + 1:,} to {tokens.stop:,} of {len(split):,}."
    if stages.is_clipped:
        note += " Only the opening of their text is shown."
    return {"html": "".join(rows), "tokens": [tokens.start, tokens.stop], "note": note.strip()}


def _stage(name: str, effect: str, rules: Sequence[Rule], output: str = "") -> str:
    sentences = " ".join(map(_rule_html, rules[:_SHOWN_RULES]))
    more = f" And {len(rules) - _SHOWN_RULES} more rules." if len(rules) > _SHOWN_RULES else ""
    return (
        f'<li class="tv-stage{"" if output else " tv-idle-stage"}"><div><strong>{name}</strong>'
        f"<small>{escape(effect)}</small></div>"
        f'<div><p class="tv-rule">{sentences}{more}</p>{output}</div></li>'
    )


def _rule_html(rule: Rule) -> str:
    if not rule.pattern:
        return escape(rule.sentence)
    pattern = line_html(rule.pattern, reveal=False, limit=2_000)
    return f"{escape(rule.sentence)}<code>{pattern}</code>"


def _chips(html: str) -> str:
    return f'<div class="tv-chips">{html}</div>'


def _rewriting(
    name: str, rules: Sequence[Rule], before: str, after: str, *, always: bool = False
) -> str:
    if not rules:
        return _stage(name, "No change", [Rule("This tokenizer takes the text as it is.")])
    parts = changes(before, after)
    count = sum(part.before != part.after for part in parts)
    unchanged = "The same text" if always else "No change"
    output = f'<p class="tv-rewritten" dir="auto">{"".join(map(_change, parts))}</p>'
    effect = plural(count, "difference" if always else "change") if count else unchanged
    return _stage(name, effect, rules, output if count or always else "")


def _change(part: Change) -> str:
    if part.before == part.after:
        return line_html(part.after, reveal=False, limit=_SHOWN_CHARS)
    if part == (" ", "▁"):  # Struck out, each space would only be noise.
        return "<wbr><ins>▁</ins>"
    return "".join(
        f"<{tag}>{line_html(text, limit=_SHOWN_CHARS)}</{tag}>"
        for tag, text in (("del", part.before), ("ins", part.after))
        if text
    )


def _pre_tokenizing(split: Split, stages: Pipeline) -> str:
    rules, words = list(split.engine.workings.rules.pre_tokenize), stages.words
    if not rules:
        rules = [Rule("This tokenizer has no pre-tokenizer: its model gets the text whole.")]
        if all(word.reserved_id is None for word in words):
            return _stage("Pre-tokenize", "No change", rules)
    if any(word.reserved_id is not None for word in words):
        rules.insert(0, Rule("Special and added tokens are taken out first."))
    speller = Speller.of(split.engine)
    chips = [
        f'<span class="tv-t tv-pre-token"><bdi>{speller.html(word.text)}</bdi></span>'
        if word.reserved_id is None
        else f'<span class="tv-t tv-special">{line_html(word.text)}</span>'
        for word in words[:_SHOWN_WORDS]
    ]
    output = _chips(" ".join([*chips, "…"] if len(words) > _SHOWN_WORDS else chips))
    return _stage("Pre-tokenize", plural(len(words), "word"), rules, output)


def _model(split: Split, stages: Pipeline) -> str:
    model = split.engine.workings.model
    if isinstance(model, NoModel):
        sentence = model.reason
    else:
        sentence = _MODEL_RULES[type(model)]
        if isinstance(model, BpeModel) and model.looks_up_words:
            sentence += " A word that is a token already is taken whole."
    output = _chips(" ".join(token_chips(split, stages.own_tokens)))
    return _stage("Model", plural(len(stages.own_tokens), "token"), [Rule(sentence)], output)


def _post_processing(split: Split, stages: Pipeline) -> str:
    engine, tokens, own = split.engine, stages.tokens, stages.own_tokens
    additions = " and ".join(
        f"{' '.join(brief(split.piece(token_id), 40) for token_id in ids)} {place} the text"
        for ids, place in ((engine.opening_ids, "before"), (engine.closing_ids, "after"))
        if ids
    )
    if not additions:
        return _stage("Post-process", "No change", [Rule("This tokenizer adds no special tokens.")])
    if not split.options.add_special:
        rule = Rule(f"With “Add special tokens” on, this would put {additions}.")
        return _stage("Post-process", "Switched off", [rule])
    added = len(tokens) - len(own)
    chips = [
        *token_chips(split, range(tokens.start, own.start)),
        *([f"<small>{plural(len(own), 'token')}</small>"] if own else []),
        *token_chips(split, range(own.stop, tokens.stop)),
    ]
    effect = f"{plural(added, 'token')} added" if added else "No change here"
    output = _chips(" ".join(chips)) if added else ""
    return _stage("Post-process", effect, [Rule(f"It puts {additions}.")], output)
