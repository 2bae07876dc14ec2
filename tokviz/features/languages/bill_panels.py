"""From the models' bills to the Bill and Models panels. A figure over proxies is a range."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TypeVar

from tokviz._wording import (
    dollars,
    joined,
    listing,
    percent,
    plural,
    rounded,
    signed_percent,
    times,
)
from tokviz.features.languages.bill import Line, Pricing, Quote
from tokviz.features.languages.options import Workload
from tokviz.features.languages.study import Selection
from tokviz.models.chat.accuracy import proxy_error
from tokviz.render import charts
from tokviz.render.panel import Panel, terms_html, tiles_html
from tokviz.render.ranking import CHANGE_KEY, change_cells, change_headings, model_cell
from tokviz.render.tables import Cell, Markup, Shown, table_html

_N = TypeVar("_N", Decimal, float)


def money_panel(pricing: Pricing, view: str) -> Panel:
    """The Bill or the Models panel, with the notes that both carry."""
    mix = "an example mix" if pricing.is_example_mix else "this mix"
    panel = _bill_panel(pricing, mix) if view == "bill" else _models_panel(pricing, mix)
    caveats = [pricing.unticked_note] if pricing.unticked_note else []
    if (whole := round(sum(pricing.billed.values()), 6)) != 100:
        caveats.append(f"The shares add up to {whole:,.10g}, so they are taken as proportions.")
    caveats += panel.caveats
    caveats += pricing.selection.text_caveats(pricing.model.tokenizers[0], list(pricing.billed))
    basis = [pricing.example_note, panel.basis, pricing.tokenizer_note if view == "bill" else ""]
    return replace(panel, basis=" ".join(filter(None, basis)), caveats=caveats)


def _by_language(quote: Quote) -> list[Sequence[Line]]:
    """Each language's line in each proxy's bill, from the cheapest bill to the dearest."""
    return list(zip(*(bill.lines for bill in quote.bills), strict=True))


def _whole(count: float | Decimal) -> str:
    return rounded(count, 0)


def _bill_panel(pricing: Pricing, mix: str) -> Panel:
    selection, quote, work = pricing.selection, pricing.quote, pricing.workload
    model, reference = quote.model, selection.reference.name
    if not quote.bills:
        return Panel(
            f"There is no bill for {mix} on {model.title}: {quote.problem}",
            "Text that a tokenizer loses would look cheap. Choose another, or type a premium.",
        )
    baseline = _amounts([quote.bills[0].baseline], quote)
    finding = (
        f"On {model.title}, {mix} costs {_monthly(quote)}, against {baseline} all in {reference}"
    )
    own = f"the {selection.study.title_of(model.tokenizers[0])} tokenizer"
    basis = (
        f"{plural(work.requests, 'request')} a month{_at_service(quote)}. "
        f"Premiums by {'proxies' if model.has_proxies else own}, over {selection.evidence()}."
    )
    tiles = {
        "Monthly bill": _total(quote),
        f"All in {reference}": baseline,
        "Language surcharge": _surcharge(quote),
        "On top": _surcharge_share(quote),
    }
    html = tiles_html(tiles) + _lines_html(quote, reference, work)
    return Panel(finding, basis, _chart(quote, reference), html, _bill_caveats(selection, quote))


def _at_service(quote: Quote) -> str:
    return f", at {quote.tariff.service} prices" if quote.tariff.service else ""


def _bill_caveats(selection: Selection, quote: Quote) -> list[str]:
    def names(test: Callable[[Line], object]) -> str:
        fitting = [lines[0] for lines in _by_language(quote) if any(map(test, lines))]
        return listing([line.portion.language.name for line in fitting], 6)

    def is_flagged(line: Line) -> bool:
        measured = (selection.premiums(bill.tokenizer) for bill in quote.bills)
        code = line.portion.language.code
        return not line.portion.premium and any(each[code].is_flagged for each in measured)

    found = []
    if caveat := quote.model.text_caveat:
        is_range = quote.model.has_proxies
        found.append(f"{caveat} {_proxy_note(selection, quote)}" if is_range else caveat)
    if too_long := names(lambda line: not line.fits):
        found.append(
            f"A request is over {quote.overflow} tokens ({too_long}), so the provider would refuse "
            "it. It is priced as if it fitted."
        )
    start = min(quote.tariff.tier_starts, default=None)
    if tiered := names(lambda line: start is not None and line.call.input > start):
        found.append(f"A request passes {start:,} input tokens, into a dearer tier ({tiered}).")
    # The tiers have just been told, by language.
    found += quote.tariff.remarks(quote.bills[0].lines[0].call._replace(input=0))
    if lossy := names(is_flagged):
        found.append(f"Over 1% of {lossy} is lost, so the bill may be too low.")
    return found


def _lines_html(quote: Quote, reference: str, work: Workload) -> str:
    headings = {
        "Language": "",
        "Requests": "In a month",
        "Premium": "It applies to the input and the output, and not to the fixed tokens",
        "Tokens in": "In each request, the fixed ones included",
        "Tokens out": "In each reply",
        "Cost": "In a month. A range runs from the proxy with the lowest total to the highest",
        "Surcharge": f"Beyond what the same requests cost in {reference}",
        "Window left": f"The text that fits beside the fixed tokens, as tokens of {reference}",
    }
    rows: list[list[str | Shown]] = [
        [
            lines[0].portion.language.name,
            _whole(lines[0].requests),
            _span((each.premium for each in lines), times)
            + (" (yours)" if lines[0].portion.premium else ""),
            _span((each.call.input for each in lines), _whole),
            _span((each.call.output for each in lines), _whole),
            _amounts((each.cost for each in lines), quote),
            Shown(_amounts((each.surcharge for each in lines), quote), "tv-strong"),
            Shown(_room(quote, lines), "" if all(each.fits for each in lines) else "tv-unable"),
        ]
        for lines in _by_language(quote)
    ]
    rows.append(["Total", f"{work.requests:,}", "", "", "", _total(quote), _surcharge(quote), ""])
    return table_html(headings, rows, foot=True)


def _room(quote: Quote, lines: Sequence[Line]) -> str:
    window, rooms = quote.tariff.limits.input_room(0), [line.room or 0 for line in lines]
    if not window:
        return "not known"
    if not all(line.fits for line in lines):
        return "request too long"
    share = _span(sorted(room / window for room in (rooms[0], rooms[-1])), percent)
    return share if quote.model.has_proxies else f"{_span(rooms, _whole)} ({share})"


def _chart(quote: Quote, reference: str) -> charts.Figure:
    groups = _by_language(quote)
    names = [lines[0].portion.language.name for lines in groups]
    texts = [_amounts((line.cost for line in lines), quote) for lines in groups]
    plain = [float(lines[0].cost - lines[0].surcharge) for lines in groups]
    low, high = (
        [float(end(lines[0].cost, lines[-1].cost)) for lines in groups] for end in (min, max)
    )

    def bars(name: str, values: list[float], colour: str, hatching: str = "") -> charts.Figure:
        tips = [*map(charts.tip, names, texts)]
        trace = charts.bars(values, colour, name=name, hovertext=tips, showlegend=any(values))
        trace["marker"]["pattern"] = {"shape": hatching}
        return trace

    def excess(upper: list[float], lower: list[float]) -> list[float]:
        return [max(a - b, 0) for a, b in zip(upper, lower, strict=True)]

    return charts.figure(
        [
            bars(f"As in {reference}", [*map(min, plain, low)], "@neutral"),
            bars("Language surcharge", excess(low, plain), "@accent"),
            bars("Range over proxies", excess(high, low), "@accent", "/"),
            charts.end_labels(high, texts),
        ],
        rows=names,
        barmode="stack",
        showlegend=True,
        xaxis=charts.value_axis(
            "Dollars a month", max(high) * 1.1, tickprefix="$", tickformat=",.12~r"
        ),
    )


def _models_panel(pricing: Pricing, mix: str) -> Panel:
    selection, quotes, ranked = pricing.selection, pricing.quotes, pricing.ranked
    unmeasured = sum(not pricing.is_measured(each) for each in pricing.models)
    caveats = []
    if ranged := next((quote for quote in ranked if quote.model.has_proxies), None):
        note = _proxy_note(selection, ranged)
        caveats.append(f"A model with no public tokenizer is ranked by its middle. {note}")
    if small := [quote.model.title for quote in quotes if quote.overflow]:
        caveats.append(f"Not ranked, as a request is over their limits: {listing(small, 6)}.")
    if unable := [quote.model.title for quote in quotes if not quote.bills]:
        caveats.append(f"Not ranked, for lack of a usable premium: {listing(unable, 6)}.")
    if unmeasured:
        caveats.append(
            f"Not ranked, as their tokenizers are not measured: {plural(unmeasured, 'model')}."
        )
    basis = (
        "By price alone: answer quality and hidden reasoning tokens are not measured. Your sizes "
        f"are in the tokens of {pricing.model.title}, and are converted to each other model’s over "
        f"{selection.evidence()}. If you pick another model, they are taken as its own."
    )
    if not ranked:
        return Panel(f"No model can be ranked for {mix}", basis, caveats=caveats)
    best = ranked[0]
    total = _monthly(best)
    finding = f"For {mix}, {best.model.title} is cheapest at {total}"
    if len(ranked) == 1:
        finding = f"For {mix}, {best.model.title} costs {total}"
    elif unmeasured:
        finding += f", of the {len(ranked)} measured"
    return Panel(finding, basis, html=_ranking_html(pricing), caveats=caveats)


def _ranking_html(pricing: Pricing) -> str:
    chosen = pricing.current
    headings = {
        "Model": "The cheapest first",
        "A month": "At list prices, unless you changed them",
        "Surcharge": f"Beyond the same requests in {pricing.selection.reference.name}",
        **(change_headings(chosen) if chosen else {}),
        "Counted by": "An estimate’s reason is under the table",
    }
    rows: list[list[Cell]] = [
        [
            _model_cell(f"{rank}. {quote.model.title}", quote, is_chosen=quote is chosen),
            Shown(_total(quote), "tv-strong"),
            _surcharge_share(quote),
            *(change_cells(quote, chosen) if chosen else ()),
            "An estimate" if quote.model.text_caveat else "Its tokenizer",
        ]
        for rank, quote in enumerate(pricing.ranked, start=1)
    ]
    reasons: dict[str, list[str]] = {}
    for model in (quote.model for quote in pricing.ranked if quote.model.text_caveat):
        reasons.setdefault(model.text_caveat, []).append(model.title)
    terms = {listing(titles): reason for reason, titles in reasons.items()}
    key = terms_html({"The change": CHANGE_KEY, **terms} if chosen else terms)
    return f'<div class="tv-quotes">{table_html(headings, rows)}</div>{key}'


def _model_cell(name: str, quote: Quote, *, is_chosen: bool) -> Markup:
    longest = max((line.call for line in quote.bills[0].lines), key=lambda call: call.input)
    return model_cell(name, quote.tariff.remarks(longest), "current" if is_chosen else "ranked")


def _span(values: Iterable[_N], show: Callable[[_N], str]) -> str:
    """The range runs from the first value to the last: a quote's cheapest bill and its dearest."""
    ordered = list(values)
    return " to ".join(dict.fromkeys([show(ordered[0]), show(ordered[-1])]))


def _amounts(values: Iterable[Decimal], like: Quote) -> str:
    return _span(values, lambda value: dollars(value, like.bills[-1].total))


def _total(quote: Quote) -> str:
    return _amounts((bill.total for bill in quote.bills), quote)


def _monthly(quote: Quote) -> str:
    return f"{'an estimated ' if quote.model.text_caveat else ''}{_total(quote)} a month"


def _surcharge(quote: Quote) -> str:
    return _amounts((bill.total - bill.baseline for bill in quote.bills), quote)


def _surcharge_share(quote: Quote) -> str:
    if not quote.bills[0].baseline:
        return "–"
    return _span((float(bill.total / bill.baseline - 1) for bill in quote.bills), signed_percent)


def _proxy_note(selection: Selection, quote: Quote) -> str:
    used = {bill.tokenizer for bill in quote.bills}
    titles = [selection.study.title_of(name) for name in quote.model.tokenizers if name in used]
    return f"The range is over the tokenizers of {joined(titles)} as proxies. {proxy_error()}"
