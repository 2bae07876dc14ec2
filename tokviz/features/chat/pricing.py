"""From a prompt to the Budget view: its model's limits, what would be cut, and the price.

The bars are HTML and no chart, since each key redraws them.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any

from tokviz._wording import percent, plural
from tokviz.errors import InputError, brief
from tokviz.features.chat.options import Options
from tokviz.features.chat.selection import Selection
from tokviz.features.chat.summary import Summary
from tokviz.models.chat.budget import cut_to_fit, shares
from tokviz.models.limits import Limits
from tokviz.models.listing import Model, find_model
from tokviz.models.prices import Tariff, tariff
from tokviz.models.requests.request import Request
from tokviz.render.panel import Panel, tiles_html
from tokviz.render.tables import Cell, Markup, table_html
from tokviz.runtime.typed_numbers import MOST_TOKENS, typed_rates

_COLOURS = ("series0", "series1", "series2", "series4", "series5", "series3", "neutral", "soft")
_RARE_PARTS = ("Response schema", "Images")
_USUAL_RESERVE = 500


def default_reserve(request: Request) -> int:
    """The tokens to keep for the reply, unless the user types a number."""
    if request.is_embedding:
        return 0
    return _USUAL_RESERVE if request.max_output is None else min(request.max_output, MOST_TOKENS)


def reserved_tokens(options: Options, request: Request, window: int | None) -> int:
    is_typed = options.reserve.strip() and not request.is_embedding
    return options.reserved_tokens(window) if is_typed else default_reserve(request)


def list_prices(model: Model, options: Options, request: Request) -> Tariff:
    return tariff(model, is_batch=options.batch or request.is_batch, service=request.service)


def guess_note(selection: Selection) -> list[str]:
    if not selection.is_priced_by_guess:
        return []
    return [f"No model is named, so it is priced as {selection.priced.title}. Choose yours above."]


class Pricing:
    """One column's limits and prices, with the user's edits to them."""

    def __init__(self, summary: Summary, selection: Selection, options: Options) -> None:
        self._summary, self._selection, self._options = summary, selection, options
        self._model, self._request = selection.priced, summary.request
        listed = list_prices(self._model, options, self._request)
        window = listed.limits.window or summary.prompt.format.settings.window
        self._listed = replace(listed, limits=replace(listed.limits, window=window))

    def form(self) -> dict[str, Any]:
        """What stands in for each empty field of the prices."""
        rates = (self._listed.standard or self._listed.rates)._replace(
            window=self._listed.rates.window
        )
        return {"listed": rates._asdict()}

    @cached_property
    def _prices(self) -> Tariff:
        typed = self._options.typed_prices(self._selection.place, self._model.key)
        title = self._model.title if self._model.maker else self._summary.prompt.split.engine.name
        return self._listed.edited(typed_rates(typed, title))

    @property
    def _reserved(self) -> int:
        return reserved_tokens(self._options, self._request, self._prices.limits.window)

    def overflow(self) -> list[str]:
        """A warning for the other views, wherever Budget has one."""
        try:
            limits, reserved = self._prices.limits, self._reserved
        except InputError as error:
            return [f"The request is not checked against the window. On Budget: {error}"]
        if not (over := self._summary.overflow(limits, reserved, at_most=True)):
            return []
        verb = "is" if self._summary.overflow(limits, reserved) else "may be"
        subject = "It"
        if not self._summary.overflow(limits, 0, at_most=True):
            subject = f"With {plural(reserved, 'token')} reserved for the reply, it"
        of_model = f" of {self._model.title}" if self._model.maker else ""
        return [f"{subject} {verb} over the {over.kind}{of_model}, {over.limit:,}. See Budget."]

    def panel(self) -> Panel:
        summary, prices, reserved = self._summary, self._prices, self._reserved
        caveats = guess_note(self._selection)
        named = None if self._selection.place else self._request.model
        if named and self._model.maker and find_model(named, with_repos=True) != self._model:
            caveats.append(
                f"The request names {brief(named, 60)}, but the limits and prices here are those "
                f"of {self._model.title}."
            )
        call = summary.call(self._model, summary.count.tokens, reserved, self._options.hit_share())
        if prices.is_known(for_output=False):
            caveats += prices.remarks(call)
        if call.hit_share and not call.prefix:
            caveats.append("Nothing is cached: no system prompt or tool leads the request.")
        html = self._cost_html(call.prefix if prices.is_cached(call) else 0) + self._shares_html()
        finding = summary.fit(prices.limits, reserved)
        return Panel(finding, self._cut_sentence(), html=html, caveats=caveats)

    def _cost_html(self, cached: float) -> str:
        summary, prices, reserved = self._summary, self._prices, self._reserved
        calls, hits = self._options.call_count(), self._options.hit_share()
        certainty = f"The prompt has {summary.count}. {summary.certainty}"
        if not prices.is_known(for_output=bool(reserved)):
            return _basis(f"Type an input and an output price to see the cost. {certainty}")
        tiles = {
            "The prompt alone": summary.cost(self._model, prices, 0, hits),
            "One call": summary.cost(self._model, prices, reserved, hits),
            plural(calls, "call"): summary.cost(self._model, prices, reserved, hits, calls),
        }
        source = prices.service or "list"
        if not prices.has_prices_of(self._listed):
            source = f"your {prices.service}".strip()
        terms = [f"At {source} prices"]
        terms.append(
            f"with {cached:,.0f} tokens read from the cache in {percent(hits)} of calls"
            if cached and hits
            else "with no cache hit"
        )
        if reserved:
            replies = self._request.replies
            each = "each reply" if replies == 1 else f"each of a call’s {replies:,} replies"
            terms.append(f"if {each} takes all {plural(reserved, 'reserved token')}")
        if reserved and self._selection.place:
            certainty += " The same reply may take more or fewer tokens here: see Switch models."
        return tiles_html(tiles) + _basis(f"{', '.join(terms)}. {certainty}")

    def _cut_sentence(self) -> str:
        summary, limits, reserved = self._summary, self._prices.limits, self._reserved
        room, over = limits.input_room(reserved), summary.overflow(limits, reserved)
        if over and over.kind == "output limit":
            return "Reserve less output."
        if room is None:
            return "Type its context window to check the request against it."
        if summary.fits(limits, reserved):
            longest = summary.count.most if self._request.is_chat else summary.count.longest
            return (
                f"Nothing is cut, and {room - longest:,.0f} more tokens would fit.{_caps(limits)}"
            )
        if not over:
            return f"Its whole length is not known.{_caps(limits)}"
        other_way = ", or reserve less output" if over.kind == "window" else ""
        shorten = f"Shorten what is left{other_way}."
        if not self._request.is_chat:
            return "The limit holds for each input alone. Shorten the longest."
        if (cut := cut_to_fit(summary.prompt, room)) is None:
            return f"No older turn can be dropped. {shorten}"
        which = self._request.naming(cut.messages)
        if cut.remaining > room:
            return f"Even without {which}, it is {cut.remaining - room:,.0f} over. {shorten}"
        result = (
            "within the limit, without what is not counted"
            if summary.count.missing
            else "which fits"
        )
        return (
            f"Dropping the oldest turns, {which}, cuts "
            f"{plural(len(summary.prompt) - cut.remaining, 'token')} and leaves a prompt of "
            f"{cut.remaining:,}, {result}."
        )

    def _shares_html(self) -> str:
        prompt, limits = self._summary.prompt, self._prices.limits
        parts = shares(prompt, self._reserved)
        total, bars = sum(parts.values()), ""
        over = limits.overflow(len(prompt), self._reserved)
        is_input_alone = limits.is_output_apart or (over and over.kind == "input limit")
        limit = over.limit if over and over.kind == "input limit" else limits.window
        if limit and prompt.request.is_chat:
            held = {**parts, "Reserved output": 0} if is_input_alone else parts
            excess = max(0, sum(held.values()) - limit)
            title = f"The {'input limit' if is_input_alone else 'window'}: {limit:,}"
            title += f". The hatched {excess:,} do not fit" if excess else ""
            bars = _bar(title, held, limit + excess, limit if excess else None)
        if total and (not bars or total < (limit or 0) / 2):  # The first bar is then too thin.
            bars += _bar(f"This call{', enlarged' if bars else ''}: {total:,}", parts, total)
        request = prompt.request
        present = {
            "Tools": request.tools,
            "Response schema": request.schema,
            "Images": request.images,
        }
        rows: list[list[Cell]] = [
            [
                Markup(f'<i class="tv-swatch" style="--fill:var(--tv-chart-{colour})"></i>{name}'),
                *(
                    ("not counted", "")
                    if present.get(name) and not size
                    else (f"{size:,}", percent(size / total) if total else "")
                ),
            ]
            for (name, size), colour in zip(parts.items(), _COLOURS, strict=True)
            if name not in _RARE_PARTS or present[name]
        ]
        headings = {"Part": "In the bar’s order", "Tokens": "", "Share": "Of the whole call"}
        return bars + table_html(headings, [*rows, ["Total", f"{total:,}", ""]], foot=True)


def _basis(text: str) -> str:
    return f'<p class="tv-basis">{escape(text)}</p>'


def _caps(limits: Limits) -> str:
    caps = [f"takes at most {limits.max_input:,} as input"] if limits.max_input else []
    caps += [f"writes at most {limits.max_output:,}"] if limits.max_output else []
    return f" It {', and '.join(caps)}." if caps else ""


def _bar(title: str, parts: Mapping[str, int], scale: int, edge: int | None = None) -> str:
    segments = "".join(
        f'<i style="width:{100 * size / scale:.3f}%;--fill:var(--tv-chart-{colour})" '
        f'title="{name}: {size:,}"></i>'
        for (name, size), colour in zip(parts.items(), _COLOURS, strict=True)
        if size
    )
    beyond = f'<u style="left:{100 * edge / scale:.3f}%"></u>' if edge else ""
    return f'<p>{title}</p><div class="tv-budget" aria-hidden="true">{segments}{beyond}</div>'
