"""From the ranking of models to the Switch view's panel, and to its table for a spreadsheet."""

from decimal import Decimal
from html import escape

from tokviz._wording import listing, more_or_less, percent, plural, small_dollars
from tokviz.features.chat.pricing import guess_note
from tokviz.features.chat.switching import Ranking, Row, is_partial
from tokviz.models.prices import price_source
from tokviz.render.panel import Panel, terms_html
from tokviz.render.ranking import CHANGE_KEY, Standing, change_cells, change_headings, model_cell
from tokviz.render.tables import Cell, Markup, Records, Shown, Value, table_html
from tokviz.tokenizers.catalogue import tokenizer_caveats

_FIELDS = (
    *("rank", "model", "title", "current", "input_tokens", "input_tokens_low", "input_tokens_high"),
    *("output_tokens", "calls", "cost", "cost_low", "cost_high", "change", "change_from_tokens"),
    *("change_from_price", "fits", "certainty", "error", "uncounted", "notes", "input_price"),
    *("cached_price", "output_price", "window", "prices"),
)


def switching_panel(ranking: Ranking) -> Panel:
    caveats = guess_note(ranking.selection)
    if ranking.uncounted:
        caveats.append(f"Not counted on any model: {listing(ranking.uncounted, 6)}.")
    if not ranking.current and ranking.rows:
        caveats.append(
            "Your model has no count or no price, so no change is shown. Prices can be typed on "
            "Budget."
        )
    caveats += [f"Not ranked: {listing(names)}. {why}" for why, names in ranking.failed.items()]
    return Panel(_finding(ranking), _basis(ranking), html=_html(ranking), caveats=caveats)


def _is_ranked(row: Row) -> bool:
    return not row.overflow and not is_partial(row)


def _cost(row: Row) -> str:
    return row.count.figure(small_dollars(row.costs[0]), small_dollars(row.costs[-1]))


def _finding(ranking: Ranking) -> str:
    current, calls = ranking.current, plural(ranking.calls, "call")
    best = next(filter(_is_ranked, ranking.rows), None)
    if best is None:
        return "No model takes this whole request" if ranking.rows else "No model can be counted"
    if current is None:
        return f"{best.model.title} is cheapest, at {_cost(best)} for {calls}"
    opening = f"On {current.model.title}, {calls} cost{'s' * (ranking.calls == 1)} {_cost(current)}"
    if current.overflow:
        opening = f"On {current.model.title}, a call is over {current.overflow}"
    other = ranking.compared or best
    if other.overflow:
        return f"{opening}. On {other.model.title}, a call is over {other.overflow}"
    if not ranking.compared and (
        best is current or (_is_ranked(current) and best.cost >= current.cost)
    ):
        return f"{opening}. No model is cheaper"
    is_fair = _is_ranked(current) and _is_ranked(other)
    change = f", {more_or_less(other.cost, current.cost)}" if is_fair else ""
    return f"{opening}. {other.model.title} would cost {_cost(other)}{change}"


def _basis(ranking: Ranking) -> str:
    sentences = ["By price alone: answer quality and hidden reasoning tokens are not measured."]
    if ranking.reserved:
        like = "this request’s text" if ranking.is_sample_own else "English prose"
        each = (
            "A reply" if ranking.replies == 1 else f"Each of a call’s {ranking.replies:,} replies"
        )
        sentences.append(
            f"{each} takes all {plural(ranking.reserved, 'reserved token')} on your model, and "
            f"grows or shrinks on the others as {like} does."
        )
    if ranking.hit_share:
        sentences.append(f"{percent(ranking.hit_share)} of calls find their start in the cache.")
    return " ".join([*sentences, CHANGE_KEY] if ranking.current else sentences)


def _notes(row: Row) -> list[str]:
    notes = [f"Does not fit: over {row.overflow}."] if row.overflow else []
    if is_partial(row):
        notes.append(f"Not counted: {listing(row.lacks)}.")
    if not row.tariff.limits.window:
        notes.append("Its context window is not known.")
    if row.is_edited:
        notes.append("At your prices.")
    return notes + row.tariff.remarks(row.cases[0][0][1])


def _html(ranking: Ranking) -> str:
    if not ranking.rows:
        return ""
    errors = list(dict.fromkeys(row.count.error for row in ranking.rows if row.count.error))
    headings = {
        "Model": "The cheapest first",
        "Cost": f"Of {plural(ranking.calls, 'call')}",
        "Tokens in": "In one call, by the model’s own tokenizer and format",
        "Tokens out": "The same reply, in the model’s own tokens",
    }
    if ranking.current:
        headings |= change_headings(ranking.current)
    headings["How sure"] = "Each estimate’s error is in a note under the table"
    rows = [_cells(row, rank, ranking, errors) for rank, row in enumerate(ranking.rows, start=1)]
    key = {f"Note {number}": error for number, error in enumerate(errors, start=1)}
    used = dict.fromkeys(row.model.tokenizers[0] for row in ranking.rows)
    if caveats := tokenizer_caveats(list(used)):
        key["Tokenizers"] = " ".join(caveats)
    key["Other models"] = "Retired models, snapshots and other hosts are ranked when you pick them."
    return f'<div class="tv-quotes">{table_html(headings, rows)}</div>{terms_html(key)}'


def _cells(row: Row, rank: int, ranking: Ranking, errors: list[str]) -> list[Cell]:
    count, current = row.count, ranking.current
    name = f"{rank}. {row.model.title}" if _is_ranked(row) else row.model.title
    costs = dict.fromkeys(map(small_dollars, (row.costs[0], row.costs[-1])))
    cells: list[Cell] = [
        model_cell(name, _notes(row), _standing(row, ranking)),
        Shown(" to ".join(costs), "tv-strong"),
        " to ".join(dict.fromkeys(f"{end:,}" for end in (count.least, count.most))),
        f"{round(row.reply) * ranking.replies:,}",
    ]
    if current:
        cells += change_cells(row, current) if _is_ranked(row) else ["", "", ""]
    word = "Estimate" if count.error or count.missing else "Exact"
    html = word if count.has_upper_end else "At least"
    if count.error:
        note = f"<sup>{errors.index(count.error) + 1}</sup>"
        html = f'<span title="{escape(count.error)}">{html}{note}</span>'
    return [*cells, Markup(html)]


def _standing(row: Row, ranking: Ranking) -> Standing:
    if row is ranking.current or row is ranking.compared:
        return "current" if row is ranking.current else "compared"
    return "ranked" if _is_ranked(row) else "out"


def switching_records(ranking: Ranking) -> Records:
    rows = [_record(row, rank, ranking) for rank, row in enumerate(ranking.rows, start=1)]
    for why, titles in ranking.failed.items():
        rows += [[{"title": title, "notes": why}.get(f) for f in _FIELDS] for title in titles]
    return Records("Switch", _FIELDS, rows)


def _record(row: Row, rank: int, ranking: Ranking) -> list[Value]:
    count, current = row.count, ranking.current
    change = row.change_from(current) if current and _is_ranked(row) else None
    is_sure_to_fit = bool(row.tariff.limits.window) and not count.missing
    return [
        *(rank if _is_ranked(row) else None, row.model.name, row.model.title, row is current),
        *(count.tokens, count.least, count.most, round(row.reply) * ranking.replies, ranking.calls),
        *map(_exact, (row.cost, row.costs[0], row.costs[-1])),
        *(map(_exact, (change.total, *change)) if change else (None, None, None)),
        False if row.overflow else is_sure_to_fit or None,
        *(count.certainty, count.error, "; ".join(count.missing), " ".join(_notes(row))),
        *row.tariff.rates,
        "yours" if row.is_edited else f"{row.tariff.service or 'list'}, from {price_source()}",
    ]


def _exact(amount: Decimal) -> Decimal:
    """A table rounds a float to six places, and one call can cost less than that shows."""
    return Decimal(f"{amount.normalize():f}")
