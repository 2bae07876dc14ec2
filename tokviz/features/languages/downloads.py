"""From the page's options to its tables, chart and report. docs/languages.md lists the fields."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from importlib.metadata import version
from operator import attrgetter

from tokviz._wording import joined, percent, times
from tokviz.errors import InputError, TokenizerError
from tokviz.features.languages.bill import Pricing
from tokviz.features.languages.options import MONEY_VIEWS, Options, View
from tokviz.features.languages.sentence_panel import sentence_panel
from tokviz.features.languages.study import Premium, Selection
from tokviz.features.languages.views import Views, measure, method, open_study
from tokviz.models.prices import price_source
from tokviz.render.charts import in_pages
from tokviz.render.panel import Panel
from tokviz.render.tables import Records, Value, workbook
from tokviz.render.templates import fill_template
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.catalogue import tokenizer_caveats
from tokviz.translations.parallel import phrasebook

_CHARTED_IN: dict[View, View] = {"table": "premium", "models": "bill"}
_EXAMPLE = "The page’s example, not anyone’s real traffic."
# With more rows than this, a chart would not fit a printed page under its heading.
_ROWS_ON_A_PAGE = 36
CORE_FIELDS = (
    "tokenizer",
    "language",
    "name",
    "tokens",
    "premium",
    "low",
    "high",
    "lost_share",
    "reliable",
)
_MORE_FIELDS = (
    *("reference_tokens", "sentences", "left_out", "tokens_per_word", "characters_per_token"),
    *("bytes_per_token", "fragment_share"),
)


async def as_csv(options: Options, session: Session) -> str:
    views, view = await _measured(options, session, options.view)
    return await session.in_thread(lambda: _records(views, view).csv())


async def as_chart(options: Options, session: Session) -> Panel:
    views, view = await _measured(options, session, options.view)
    return await session.in_thread(views.panel, _CHARTED_IN.get(view, view))


async def as_workbook(options: Options, session: Session) -> bytes:
    return await session.in_thread(_workbook, await _measured_in_full(options, session))


async def as_report(options: Options, session: Session) -> str:
    """JSON with the HTML, which has an empty `<img data-chart>` for each of the charts in it."""
    views, tokenizer = await _measured_in_full(options, session), None
    with suppress(TokenizerError):
        tokenizer = await session.tokenizer(views.tokenizer)
    return await session.in_thread(_report, views, tokenizer)


async def _measured(options: Options, session: Session, view: View) -> tuple[Views, View]:
    """A view that has no figures of its own is downloaded as Premium."""
    views = Views(await open_study(options, session), options)
    view = "premium" if view in ("sentence", "method") else view
    if views.study.own:
        await measure(views.study, views.to_measure(view), session)
    if not views.is_ready(view):
        raise InputError("This tokenizer is not measured yet. Measure it on the Premium tab first.")
    return views, view


async def _measured_in_full(options: Options, session: Session) -> Views:
    views, _ = await _measured(options, session, "premium")
    # A model whose tokenizer fails is left out, since the rest is still worth handing over.
    if views.study.own:
        with suppress(TokenizerError):
            await measure(views.study, views.to_measure("models"), session)
    return views


def _records(views: Views, view: View) -> Records:
    selection = views.selection
    match view:
        case "heat":
            return _premium_records(selection, views.measured(view), "All tokenizers")
        case "generations":
            return _premium_records(selection, views.needed(view), "Generations")
        case "speakers":
            return _premium_records(selection, [views.tokenizer], "All languages", everyone=True)
        case "bill":
            return _bill_records(views.pricing)
        case "models":
            return _model_records(views.pricing)
    return _premium_records(selection, [views.tokenizer], "Premiums")


def core_row(tokenizer: str, each: Premium) -> list[Value]:
    figures = (each.tokens, each.value, each.low, each.high, each.lost_share)
    return [tokenizer, each.language.code, each.language.name, *figures, bool(each.usable)]


def _name(selection: Selection, tokenizer: str) -> str:
    """An upload's handle is a secret, and means nothing to a reader."""
    return selection.study.title_of(tokenizer) if ":" in tokenizer else tokenizer


def _premium_records(
    selection: Selection, tokenizers: Sequence[str], title: str, *, everyone: bool = False
) -> Records:
    rows = [
        [
            *core_row(_name(selection, name), each),
            selection.reference.code,
            *attrgetter(*_MORE_FIELDS)(each),
            each.language.speakers,
        ]
        for name in tokenizers
        for each in (
            selection.premiums(name, intervals=True).values()
            if everyone
            else selection.ranked(name)
        )
    ]
    records = Records(title, (*CORE_FIELDS, "reference", *_MORE_FIELDS, "speakers"), rows)
    return records.with_caveats(["".join(tokenizer_caveats([str(row[0])])) for row in rows])


def _bill_records(pricing: Pricing) -> Records:
    selection, quote = pricing.selection, pricing.quote
    fields = (
        *("model", "tokenizer", "proxy", "language", "name", "requests", "premium", "input_tokens"),
        *("output_tokens", "cost", "surcharge", "window_left", "fits", "example_mix"),
    )
    rows = [
        [
            *(quote.model.title, _name(selection, bill.tokenizer), quote.model.has_proxies),
            *(line.portion.language.code, line.portion.language.name, float(line.requests)),
            *(
                line.premium,
                line.call.input,
                line.call.output,
                float(line.cost),
                float(line.surcharge),
            ),
            *(line.room, line.fits, pricing.is_example_mix),
        ]
        for bill in quote.bills
        for line in bill.lines
    ]
    return Records("Bill", fields, rows).with_caveats([quote.model.text_caveat] * len(rows))


def _model_records(pricing: Pricing) -> Records:
    fields = (
        *("rank", "model", "exact", "cost_low", "cost_high", "cost_in_reference"),
        *("input_price", "cached_price", "output_price", "window", "example_mix"),
        *("change_from_tokens", "change_from_price"),
    )
    chosen = pricing.current
    rows = [
        [
            *(rank, quote.model.title, not quote.model.text_caveat),
            *map(float, (quote.bills[0].total, quote.bills[-1].total, quote.bills[0].baseline)),
            *quote.tariff.rates,
            pricing.is_example_mix,
            *(map(float, quote.change_from(chosen)) if chosen else (None, None)),
        ]
        for rank, quote in enumerate(pricing.ranked, 1)
    ]
    return Records("Models", fields, rows).with_caveats(
        [quote.model.text_caveat for quote in pricing.ranked]
    )


def _worth_showing(views: Views) -> list[View]:
    order: list[View] = ["premium", "bill", "models", "heat", "generations", "speakers"]
    is_empty = {
        "heat": len(views.measured("heat")) < 2,
        "speakers": bool(views.study.own),
        **dict.fromkeys(MONEY_VIEWS, bool(views.pricing.why_unbillable)),
    }
    return [view for view in order if views.is_ready(view) and not is_empty.get(view)]


def _terms(views: Views) -> dict[str, dict[str, str]]:
    return {"Assumptions": _assumptions(views), "Method": method(views.selection)}


def _assumptions(views: Views) -> dict[str, str]:
    pricing = views.pricing
    if pricing.why_unbillable:
        return {"Bill": f"There is no bill. {pricing.why_unbillable}"}
    if not views.is_ready("bill"):
        return {"Bill": "The model’s tokenizer could not be had, so there is no bill."}
    quote, work, reference = pricing.quote, pricing.workload, pricing.selection.reference.name
    rates, listed = quote.tariff.rates, pricing.listed(quote.model).rates

    def origin(name: str) -> str:
        return " (edited)" if getattr(rates, name) != getattr(listed, name) else ""

    prices = [
        f"${getattr(rates, name):g} {meaning}{origin(name)}"
        for name, meaning in (("input", "input"), ("cached", "cached input"), ("output", "output"))
        if getattr(rates, name) is not None
    ]
    service = (quote.tariff.service or "list").capitalize()
    tiers = joined([f"{start:,}" for start in quote.tariff.tier_starts])
    lines = quote.bills[0].lines if quote.bills else []
    whole = sum(line.portion.share for line in lines)
    mix = [
        f"{line.portion.language.name} {round(100 * line.portion.share / whole, 2):g}%"
        + (f" at a premium set to {times(line.premium)}" if line.portion.premium else "")
        for line in lines
    ]
    mix_notes = [_EXAMPLE if pricing.is_example_mix else "", pricing.unticked_note]
    return {
        **({"Workload": _EXAMPLE} if pricing.is_example_traffic else {}),
        "Model": quote.model.title,
        "Prices": f"{joined(prices)}, for a million tokens"
        + (f", and more past {tiers} input tokens" if tiers else "")
        + (f". {service} prices are from {price_source()}." if quote.model.prices else "."),
        "Context window": f"{rates.window:,} tokens{origin('window')}"
        if rates.window
        else "Not known",
        "Requests": f"{work.requests:,} a month",
        "Each request": f"{work.fixed:,} fixed tokens, and {work.input:,} input and "
        f"{work.output:,} output tokens of {pricing.model.title}, as counted in {reference}",
        "Cache": f"{percent(work.cached_share)} of requests read their fixed tokens from a "
        "cache, and the rest write them."
        + (
            f" Under {least:,} tokens, nothing is cached."
            if (least := quote.tariff.least_cached)
            else ""
        )
        if work.cached_share
        else "None",
        "Language mix": ". ".join(filter(None, [", ".join(mix) or "Not priced", *mix_notes])),
    }


def _workbook(views: Views) -> bytes:
    notes = [
        Records(name, ("topic", "text"), list(each.items())) for name, each in _terms(views).items()
    ]
    return workbook([*(_records(views, view) for view in _worth_showing(views)), *notes])


def _report(views: Views, tokenizer: LoadedTokenizer | None) -> str:
    study, options, pricing = views.study, views.options, views.pricing
    by_view = {view: views.panel(view) for view in _worth_showing(views)}
    summary = {view: f"{panel.finding}." for view, panel in by_view.items()}
    if "bill" in summary:
        notes = [pricing.tokenizer_note, pricing.example_note, pricing.unticked_note]
        summary["bill"] = " ".join(filter(None, [summary["bill"], *notes]))
    table, title = views.panel("table"), study.title_of(views.tokenizer)
    panels = [*by_view.values(), Panel(f"All figures under {title}", table.basis, html=table.html)]
    if tokenizer:
        # FLORES's makers ask that its sentences not be passed on as plain text.
        text = study.own or phrasebook()
        row = 0 if options.real and not study.own else (options.sentence - 1) % text.rows
        panels.insert(1, sentence_panel(views.selection, text, tokenizer, row))
    sections = []
    for panel in panels:
        rows = panel.chart["layout"]["meta"]["rows"] if panel.chart else panel.html.count("<tr>")
        pages = in_pages(panel.chart, _ROWS_ON_A_PAGE) if panel.chart else []
        sections.append((panel, pages, rows > _ROWS_ON_A_PAGE))
    html = fill_template(
        "languages/report",
        version=version("tokviz"),
        today=date.today(),
        summary=summary.values(),
        sections=sections,
        terms=_terms(views),
    )
    return json.dumps({"html": html, "charts": [c for _, pages, _ in sections for c in pages]})
