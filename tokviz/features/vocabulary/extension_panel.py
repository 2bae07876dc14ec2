"""From the terms that could be added to a tokenizer, and what they save, to Extend's panel."""

from collections.abc import Sequence
from html import escape

from tokviz._wording import listing, percent, plural
from tokviz.errors import brief
from tokviz.features.vocabulary.domain import Domain
from tokviz.features.vocabulary.extension import Breakage, Candidates, Extension
from tokviz.features.vocabulary.training_panels import pieces_html
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Cell, Markup, Shown, table_html

_LISTED_BREAKAGES = 3


def extension_panel(
    domain: Domain, title: str, candidates: Candidates, found: Extension, width: int | None
) -> Panel:
    caveats = _caveats(title, candidates, found)
    if not candidates.terms and candidates.is_own:
        return Panel(f"None of your terms can be added to {title}", " ".join(caveats))
    if not candidates.terms:
        return Panel(
            f"{title} fragments no repeated term of {domain.title}",
            "A term is a word of three letters or more that comes at least twice, between spaces. "
            "To add others, list them under Your own terms.",
            caveats=list(domain.notes),
        )
    count = len(found.chosen)
    terms = plural(count, "term")
    is_measured = not candidates.is_own or any(term.uses for term in candidates.terms)
    if is_measured:
        saved = found.before - found.after
        share = percent(abs(saved) / max(1, found.before))
        finding = (
            f"Adding {terms} to {title} {'saves' if saved >= 0 else 'costs'} {share} of the tokens"
        )
        basis = f"Every figure is counted on the held-out part of {domain.title}."
        if not candidates.is_own:
            basis += " The terms are chosen and ranked on the training part."
        tiles = {
            "Held-out tokens": f"{found.before:,} → {found.after:,}",
            "Expected saving": _figure(sum(term.saving for term in found.chosen)),
            "Real saving": _figure(saved),
        }
    else:
        now = sum(len(term.old_ids) for term in found.chosen)
        finding = f"Adding {terms} to {title} cuts their tokens from {now:,} to {count:,}"
        basis = (
            f"None of your terms is in the held-out part of {domain.title}."
            if domain.term_list is None
            else f"{domain.title} is a list of terms, with no running text."
        ) + " To measure what they save, list them under Your own terms and upload a text."
        tiles = {"Tokens in the terms": f"{now:,} → {count:,}"}
    tiles["Added parameters"] = (
        f"{found.new_tokens * width:,}" if width else f"{found.new_tokens:,} × the width"
    )
    return Panel(
        finding if found.chosen else f"Tick the terms to add to {title}",
        f"{basis} Each new token is a row of {f'{width:,}' if width else 'new'} parameters, "
        "twice if untied, which the model must be trained to use.",
        html=tiles_html(tiles)
        + _breakages_html(found.breakages)
        + _terms_html(candidates, found, is_measured=is_measured),
        caveats=[*caveats, *domain.notes],
    )


def _figure(tokens: int) -> str:
    return f"{tokens:,}".replace("-", "−")


def _caveats(title: str, candidates: Candidates, found: Extension) -> list[str]:
    def named(terms: Sequence[str]) -> str:
        return listing([f"“{brief(term, 40)}”" for term in terms], 5)

    caveats = [
        f"Not added to {title}, as {reason}: {named(terms)}."
        for reason, terms in candidates.left_out.items()
    ]
    if candidates.phrases:
        caveats.append(
            f"A token of {title} lies within one word, so these are taken word by word: "
            f"{named(candidates.phrases)}."
        )
    if steps := found.new_tokens - len(found.chosen):
        caveats.append(
            f"{title} merges two pieces at a time, so the terms need {plural(steps, 'more token')} "
            "on the way. They are counted in the added parameters."
        )
    return caveats


def _breakages_html(breakages: Sequence[Breakage]) -> str:
    if not (longer := [each for each in breakages if each.harm > 0]):
        return ""
    examples = ", ".join(
        f"{pieces_html(each.before)} → {pieces_html(each.after)}"
        for each in longer[:_LISTED_BREAKAGES]
    )
    return (
        '<p class="tv-notice" data-tone="warning">A new token is used inside other words too. '
        f"That makes {plural(len(longer), 'word')} longer: "
        f"{examples}{' …' if len(longer) > _LISTED_BREAKAGES else ''}</p>"
    )


def _terms_html(candidates: Candidates, found: Extension, *, is_measured: bool) -> str:
    ticked = {term.text for term in found.chosen}
    broken: dict[str, list[Breakage]] = {}
    for each in found.breakages:
        broken.setdefault(each.term, []).append(each)

    def other_words(term: str) -> Cell:
        if not (words := broken.get(term)):
            return ""
        named = listing([each.word.strip() for each in words], 1)
        return Shown(f"⚠ {named}", "tv-flagged") if words[0].harm > 0 else named

    headings = {"Term": "Ticked ones are added", "As it is cut now": ""}
    if is_measured:
        headings |= {
            "Uses": "As a whole word, in the held-out part",
            "Would save": "Its uses times its tokens less one, less what it adds to other words. "
            "The ticked ones add up to the expected saving",
            "Also inside": "Other held-out words that it is used in. ⚠ marks one that gets longer",
        }
    rows: list[list[Cell]] = [
        [
            Markup(
                f'<label><input type="checkbox" data-term="{escape(term.text)}"'
                f"{' checked' if term.text in ticked else ''}> {escape(term.text.strip())}</label>"
            ),
            Markup(pieces_html(term.pieces)),
            f"{term.uses:,}",
            _figure(term.saving),
            other_words(term.text),
        ]
        for term in candidates.terms
    ]
    table = table_html(headings, [row[: len(headings)] for row in rows])
    return f'<div class="tv-words">{table}</div>'
