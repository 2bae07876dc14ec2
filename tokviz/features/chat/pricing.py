"""The model whose window and prices a column of the Chat page uses."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from tokviz._wording import plural
from tokviz.errors import InputError, brief
from tokviz.features.chat.budget import budget
from tokviz.features.chat.budget_bar import budget_finding, budget_html, cost_html, cut_sentence
from tokviz.features.chat.options import ChatSource
from tokviz.models.chat.prompt import Prompt
from tokviz.models.listing import Model, models
from tokviz.models.prices import Rates, Tariff, is_priced, price_source, tariff
from tokviz.render.panel import Panel
from tokviz.runtime.typed_numbers import (
    MOST_REQUESTS,
    MOST_TOKENS,
    PriceForm,
    typed_count,
    typed_rates,
    typed_tokens,
)
from tokviz.tokenizers import catalogue

USUAL_RESERVE = 500


class Pricing:
    def __init__(self, prompt: Prompt, tokenizer: str, choices: ChatSource) -> None:
        self._prompt, self._choices = prompt, choices
        own = Model(f"custom:{tokenizer}", "Your own prices", None, (tokenizer,))
        listed = [m for m in models().values() if m.tokenizers == (tokenizer,) and is_priced(m)]
        base = prompt.request.model_name
        # A fine-tune has its base model's tokenizer and window, and higher prices.
        self._named = f"ft:{base}" if f"ft:{base}:" in f"{prompt.request.model}:" else base
        # genai-prices knows OpenAI's models by many more names than the list has.
        found = catalogue.find(base)
        by_name = Model(self._named, self._named, ("openai", self._named), (tokenizer,))
        if found and found.name == tokenizer and self._named not in models() and is_priced(by_name):
            window = tariff(replace(by_name, prices=("openai", base))).window
            listed.insert(0, replace(by_name, window=window))
        self._offered = {model.key: model for model in (*listed, own)}
        entry = catalogue.entries().get(tokenizer)
        namesakes = [model.key for model in listed if entry and model.title == entry.title]
        wanted = (choices.models.get(tokenizer), self._named, base, *namesakes, *self._offered)
        self._model = self._offered[next(key for key in wanted if key in self._offered)]
        listing = tariff(self._model)
        self._listed = replace(listing, window=listing.window or prompt.format.settings.window)

    def heading(self) -> dict[str, str]:
        """The window and the prices are the model's, not the tokenizer's."""
        return {"title": self._model.title} if self._model.prices else {}

    def form(self) -> dict[str, Any]:
        """What the page's fields offer, and what stands in for an empty one."""
        rates = self._listed.rates
        listed = rates._asdict() if self._model.prices else {"window": rates.window}
        options = [[model.key, model.title] for model in self._offered.values()]
        return {"options": options, "model": self._model.key, "listed": listed}

    @cached_property
    def _edits(self) -> Rates:
        typed = self._choices.prices.get(self._model.key, PriceForm())
        return typed_rates(typed, self._prompt.split.engine.name)

    def _reserved(self, window: int | None) -> int:
        if not (typed := self._choices.reserved).strip():
            return default_reserve(self._prompt.request.max_output)
        return typed_tokens(typed, "The reserved output", window, "the context window")

    def overflow(self) -> list[str]:
        """A warning for the other views, wherever Budget has one."""
        try:
            window = self._edits.window or self._listed.window
            reserved = self._reserved(window)
        except InputError as error:
            return [f"Whether it fits the window is not checked. On Budget: {error}"]
        if not window or len(self._prompt) + reserved <= window:
            return []
        of_model = f" of {self._model.title}" if self._model.prices else ""
        subject = "It"
        if len(self._prompt) <= window:
            subject = f"With {plural(reserved, 'token')} reserved for the reply, it"
        return [
            f"{subject} is over the window{of_model}, {window:,}. Budget shows what would be cut."
        ]

    def panel(self) -> Panel:
        prompt = self._prompt
        prices = self._listed.edited(self._edits)
        reserved = self._reserved(prices.window)
        room = budget(prompt, prices.window, reserved)
        lacks_tools = bool(prompt.request.tools) and not prompt.tool_tokens
        caveats = []
        if self._named and self._model.prices and self._named != self._model.key:
            caveats.append(
                f"The request names {brief(self._named, 60)}, but the window and prices "
                f"here are those of {self._model.title}."
            )
        if any(len(prompt) > start for start in prices.tier_starts):
            caveats.append("A prompt this long is charged at the model’s higher rate.")
        finding = budget_finding(room, "about " * prompt.format.is_estimate, not prompt.uncounted)
        html = budget_html(room, self._cost_html(prices, reserved), lacks_tools)
        html += '<p class="tv-basis">A provider may also cap the input or the output by itself.</p>'
        return Panel(finding, cut_sentence(room), html=html, caveats=caveats)

    def _cost_html(self, prices: Tariff, reserved: int) -> str:
        calls = typed_count(
            self._choices.calls.strip() or "1", "The number of calls", MOST_REQUESTS
        )
        if not self._model.prices and None in (self._edits.input, self._edits.output):
            return '<p class="tv-basis">Type an input and an output price to see the cost.</p>'
        size, is_listed = (
            len(self._prompt),
            self._model.prices and prices.rates[:3] == self._listed.rates[:3],
        )
        source = f"list prices from {price_source()}" if is_listed else "your prices"
        return cost_html(prices.cost(size, 0), prices.cost(size, reserved), calls) + (
            f'<p class="tv-basis">At {source}, with no cache, if each reply takes all '
            f"{plural(reserved, 'reserved token')}.</p>"
        )


def default_reserve(asked: int | None) -> int:
    return USUAL_RESERVE if asked is None else min(asked, MOST_TOKENS)
