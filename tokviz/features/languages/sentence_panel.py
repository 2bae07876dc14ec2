"""From one sentence in several languages to its coloured tokens: the Sentence panel."""

from collections.abc import Sequence
from html import escape

from tokviz._wording import listing, plural, times
from tokviz.features.languages.premium_panels import loss_tone
from tokviz.features.languages.study import Premium, Selection, premiums
from tokviz.features.languages.tally import tally
from tokviz.render.document import view_html
from tokviz.render.panel import Panel
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.engine import Engine, caveats_of
from tokviz.tokenizers.split import Options, split_text
from tokviz.translations.parallel import Parallel, phrasebook

_DRAWN_BYTES = 1_500


def _counted(
    text: Parallel, engine: Engine, codes: Sequence[str], row: int
) -> dict[str, tuple[str, Premium]]:
    """The languages that have this sentence, each against the first of `codes` if that does."""
    sentences = {code: text.sentence(code, row) for code in codes if code in text.columns}
    tallies = {code: tally(engine, [sentence]) for code, sentence in sentences.items() if sentence}
    found = premiums(text.languages, tallies, next(iter(tallies))) if tallies else {}
    return {code: (sentences[code], premium) for code, premium in found.items()}


def _row_html(engine: Engine, sentence: str, premium: Premium, *, is_compared: bool) -> str:
    notes = [times(premium.usable, 1)] if is_compared and premium.usable else []
    if premium.is_flagged:
        notes.append(premium.loss)
    tokens = view_html(
        split_text(engine, sentence, Options()), "text", reveal=False, limit=_DRAWN_BYTES
    )
    language = premium.language
    return (
        f'<div class="tv-sentence" data-language="{escape(language.code)}">'
        f"<p><bdi>{escape(language.name)}</bdi><b>{plural(premium.tokens, 'token')}</b>"
        f'<span class="{loss_tone(premium)}">{escape(" · ".join(notes))}</span></p>'
        f'<div lang="{escape(language.tag)}">{tokens}</div></div>'
    )


def _rows_html(engine: Engine, rows: Sequence[tuple[str, Premium]], reference: str) -> str:
    has_reference = any(premium.language.code == reference for _, premium in rows)
    return "".join(
        _row_html(
            engine, sentence, each, is_compared=has_reference and each.language.code != reference
        )
        for sentence, each in rows
    )


def sentence_panel(
    selection: Selection, text: Parallel, tokenizer: LoadedTokenizer, row: int
) -> Panel:
    engine, title = tokenizer.engine, tokenizer.title
    found = _counted(text, engine, selection.codes, row)
    rows = sorted(
        found.values(),
        key=lambda each: (not selection.is_reference(each[1]), each[1].is_unable, -each[1].tokens),
    )
    is_phrasebook = text is phrasebook()
    source = "the phrasebook" if is_phrasebook else selection.study.title
    label = "It is model-translated, for illustration only." if is_phrasebook else ""
    basis = f"Sentence {row + 1:,} of {text.rows:,} in {source}. {label}"
    basis += " A badge counts a glyph’s tokens."
    missing = [
        selection.study.languages[code].name for code in selection.codes if code not in found
    ]
    where = "Not in the phrasebook" if is_phrasebook else "No translation of this sentence"
    sound = [premium for _, premium in rows if not premium.is_unable]
    if is_phrasebook or len(sound) < 2:
        verb = "splits" if engine.has_ids else "counts"
        finding = f"The same sentence in {plural(len(rows), 'language')}, as {title} {verb} it"
    else:
        first = sound[0] if selection.is_reference(sound[0]) else sound[-1]
        last = max((each for each in sound if each is not first), key=lambda each: each.tokens)
        finding = (
            f"Under {title}, this sentence is {plural(first.tokens, 'token')} in "
            f"{first.language.name} and {last.tokens:,} in {last.language.name}"
        )
    html = f'<div class="tv-sentences">{_rows_html(engine, rows, selection.reference.code)}</div>'
    caveats = [f"{where}: {listing(missing, 8)}."] if missing else []
    return Panel(finding, basis, html=html, caveats=caveats + caveats_of([engine]))


def sample_html(selection: Selection, engine: Engine, code: str) -> str:
    """A short sentence in the reference and in one other language, if there is one."""
    text, codes = (
        selection.study.own or phrasebook(),
        list(dict.fromkeys([selection.reference.code, code])),
    )
    for row in range(min(text.rows, 20) if set(codes) <= text.columns.keys() else 0):
        if all(0 < len(text.sentence(each, row)) <= 80 for each in codes):
            rows = list(_counted(text, engine, codes, row).values())
            label = "From your text" if selection.study.own else "An example, model-translated"
            return f"<h3>{label}</h3>{_rows_html(engine, rows, selection.reference.code)}"
    return ""
