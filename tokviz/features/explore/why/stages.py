"""The pipeline as HTML: a row for each stage, with its rule, its output and what it changed."""

from collections.abc import Sequence
from html import escape
from typing import Any

from tokviz._wording import plural
from tokviz.errors import brief
from tokviz.features.explore.pipeline import Change, Pipeline, changes, pipeline
from tokviz.render.markup import id_chips, line_html
from tokviz.render.spelling import Speller, token_chips
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.workings import BpeModel, NoModel, Rule, UnigramModel, WordPieceModel

_SHOWN_CHARS = 1_000
_SHOWN_WORDS = 300
_SHOWN_RULES = 12
_MODEL_RULES = {
    BpeModel: "BPE: inside each word, the neighbours of lowest rank merge until none has a rank.",
    WordPieceModel: "WordPiece: each word is cut, from the left, into the longest pieces known.",
    UnigramModel: "Unigram: each word is cut into the pieces that together are most probable.",
}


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
    sentences = " ".join(
        escape(rule.sentence)
        + (
            f"<code>{line_html(rule.pattern, reveal=False, limit=2_000)}</code>"
            if rule.pattern
            else ""
        )
        for rule in rules[:_SHOWN_RULES]
    )
    more = f" And {len(rules) - _SHOWN_RULES} more rules." * (len(rules) > _SHOWN_RULES)
    return (
        f'<li class="tv-stage{"" if output else " tv-idle-stage"}"><div><strong>{name}</strong>'
        f"<small>{escape(effect)}</small></div>"
        f'<div><p class="tv-rule">{sentences}{more}</p>{output}</div></li>'
    )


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
    output = _chips(" ".join(chips) + " …" * (len(words) > _SHOWN_WORDS))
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
    return _stage(
        "Post-process",
        effect,
        [Rule(f"It puts {additions}.")],
        _chips(" ".join(chips)) * bool(added),
    )
