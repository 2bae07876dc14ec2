"""One model's bill: the totals, each language's part, and what to beware of."""

from collections.abc import Callable, Sequence

from tokviz._wording import listing, percent, plural, rounded, times
from tokviz.features.languages.bill import Line, Quote, Workload
from tokviz.features.languages.phrases import evidence
from tokviz.features.languages.quotes import (
    amounts,
    proxy_note,
    span,
    surcharge,
    surcharge_share,
    total,
)
from tokviz.features.languages.study import Scene
from tokviz.render import charts
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Shown, table_html


def _by_language(quote: Quote) -> list[Sequence[Line]]:
    """Each language's line in each proxy's bill, from the cheapest bill to the dearest."""
    return list(zip(*(bill.lines for bill in quote.bills), strict=True))


def _whole(count: float) -> str:
    return rounded(count, 0)


def bill_panel(scene: Scene, quote: Quote, work: Workload, mix: str) -> Panel:
    """`mix` is what the finding calls the mix of languages."""
    model, reference = quote.model, scene.reference.name
    if not quote.bills:
        return Panel(
            f"There is no bill for {mix} on {model.title}: {quote.problem}",
            "Text that a tokenizer loses would look cheap. Choose another, or type a premium.",
        )
    baseline = amounts([quote.bills[0].baseline], quote)
    finding = (
        f"On {model.title}, {mix} costs {'an estimated ' * bool(model.maker)}{total(quote)} "
        f"a month, against {baseline} all in {reference}"
    )
    own = f"the {scene.study.title_of(model.tokenizers[0])} tokenizer"
    basis = (
        f"{plural(work.requests, 'request')} a month. "
        f"Premiums by {'proxies' if model.maker else own}, over {evidence(scene)}."
    )
    tiles = {
        "Monthly bill": total(quote),
        f"All in {reference}": baseline,
        "Language surcharge": surcharge(quote),
        "On top": surcharge_share(quote),
    }
    html = tiles_html(tiles) + _lines_html(quote, reference, work)
    return Panel(finding, basis, _chart(quote, reference), html, _caveats(scene, quote, work))


def _caveats(scene: Scene, quote: Quote, work: Workload) -> list[str]:
    def names(test: Callable[[Line], object]) -> str:
        fitting = [lines[0] for lines in _by_language(quote) if any(map(test, lines))]
        return listing([line.portion.language.name for line in fitting], 6)

    def is_flagged(line: Line) -> bool:
        measured = (scene.everyone(bill.tokenizer) for bill in quote.bills)
        code = line.portion.language.code
        return not line.portion.premium and any(each[code].is_flagged for each in measured)

    found = []
    if quote.model.maker:
        found.append(f"{quote.model.maker.reason} {proxy_note(scene, [quote])}")
    if too_long := names(lambda line: not line.fits):
        found.append(
            f"A request does not fit the window of {quote.tariff.window:,} tokens ({too_long}), "
            "so the provider would refuse it. It is priced as if it fitted."
        )
    if tiered := names(lambda line: line.is_in_higher_tier):
        start = quote.tariff.tier_starts[0]
        found.append(f"A request passes {start:,} input tokens, into a dearer tier ({tiered}).")
    rates, write = quote.tariff.rates, quote.tariff.cache_write
    if work.cached_share and rates.cached is None:
        found.append("No price for cached input is listed, so a cache hit saves nothing.")
    elif work.cached_share and (rates.cached or 0) > (rates.input or 0):
        found.append("Cached input is priced above plain input, so a cache hit costs more.")
    if 0 < work.cached_share < 1 and write and write != rates.input:
        found.append(f"A cache miss writes its fixed tokens, at ${write:g} a million.")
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
            span((e.premium for e in lines), times) + " (yours)" * bool(lines[0].portion.premium),
            span((each.input_tokens for each in lines), _whole),
            span((each.output_tokens for each in lines), _whole),
            amounts((each.cost for each in lines), quote),
            Shown(amounts((each.surcharge for each in lines), quote), "tv-strong"),
            Shown(_room(quote, lines), "" if all(each.fits for each in lines) else "tv-unable"),
        ]
        for lines in _by_language(quote)
    ]
    rows.append(["Total", f"{work.requests:,}", "", "", "", total(quote), surcharge(quote), ""])
    return table_html(headings, rows, foot=True)


def _room(quote: Quote, lines: Sequence[Line]) -> str:
    window, rooms = quote.tariff.window, [line.room or 0 for line in lines]
    if not window:
        return "not known"
    if not all(line.fits for line in lines):
        return "request too long"
    share = span(sorted(room / window for room in (rooms[0], rooms[-1])), percent)
    return share if quote.model.maker else f"{span(rooms, _whole)} ({share})"


def _chart(quote: Quote, reference: str) -> charts.Figure:
    groups = _by_language(quote)
    names = [lines[0].portion.language.name for lines in groups]
    texts = [amounts((line.cost for line in lines), quote) for lines in groups]
    plain = [float(lines[0].cost - lines[0].surcharge) for lines in groups]
    low, high = (
        [float(end(lines[0].cost, lines[-1].cost)) for lines in groups] for end in (min, max)
    )

    def bars(name: str, values: list[float], colour: str, hatching: str = "") -> charts.Figure:
        return {
            "type": "bar",
            "orientation": "h",
            "name": charts.label(name),
            "x": values,
            "y": list(range(len(values))),
            "marker": {"color": colour, "pattern": {"shape": hatching}},
            "hovertext": [*map(charts.tip, names, texts)],
            "showlegend": any(values),
        }

    def excess(upper: list[float], lower: list[float]) -> list[float]:
        return [max(a - b, 0) for a, b in zip(upper, lower, strict=True)]

    return charts.figure(
        [
            bars(f"As in {reference}", [*map(min, plain, low)], "@neutral"),
            bars("Language surcharge", excess(low, plain), "@accent"),
            bars("Range over proxies", excess(high, low), "@accent", "/"),
            charts.end_labels(high, texts),
        ],
        rows=len(names),
        barmode="stack",
        showlegend=True,
        xaxis=charts.value_axis(
            "Dollars a month", max(high) * 1.1, tickprefix="$", tickformat=",.12~r"
        ),
        yaxis=charts.rows_axis(names),
    )
