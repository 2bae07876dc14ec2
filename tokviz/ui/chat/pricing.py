"""The model whose window and prices a column of the Chat page uses."""

from dataclasses import replace
from typing import Any

from tokviz._wording import plural
from tokviz.analysis.chat.budget import budget
from tokviz.analysis.chat.prompt import Prompt
from tokviz.analysis.prices import is_priced, price_source, tariff
from tokviz.render.chat.budget_bar import budget_finding, budget_html, cost_html, cut_sentence
from tokviz.render.panel import Panel
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.models import Model, models
from tokviz.ui.fields import MOST_REQUESTS, MOST_TOKENS, typed_count, typed_rates
from tokviz.ui.messages.chat import ChatSource
from tokviz.ui.messages.languages import PriceForm

USUAL_RESERVE = 500


class Pricing:
    def __init__(self, prompt: Prompt, tokenizer: str, choices: ChatSource) -> None:
        self._prompt, self._choices = prompt, choices
        own = Model(f"custom:{tokenizer}", "Your own prices", None, (tokenizer,))
        listed = [m for m in models().values() if m.tokenizers == (tokenizer,) and is_priced(m)]
        self._offered = {model.key: model for model in (*listed, own)}
        named = prompt.request.model or ""
        dated = [key for key in self._offered if named.startswith(f"{key}-20")]
        entry = catalogue.entries().get(tokenizer)
        namesakes = [model.key for model in listed if entry and model.title == entry.title]
        wanted = (choices.models.get(tokenizer), named, *dated, *namesakes, *self._offered)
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

    def panel(self) -> Panel:
        prompt, choices, model = self._prompt, self._choices, self._model
        edits = typed_rates(choices.prices.get(model.key, PriceForm()), prompt.split.engine.name)
        prices = self._listed.edited(edits)
        reserved = default_reserve(prompt.request.max_output)
        if choices.reserved.strip():
            reserved = typed_count(choices.reserved, "The reserved output", MOST_TOKENS)
        calls = typed_count(choices.calls.strip() or "1", "The number of calls", MOST_REQUESTS)
        room = budget(prompt, prices.window, reserved)
        html, caveats = budget_html(room), []
        if model.prices or None not in (edits.input, edits.output):
            size = len(prompt)
            is_listed = model.prices and prices.rates[:3] == self._listed.rates[:3]
            source = f"list prices from {price_source()}" if is_listed else "your prices"
            html += cost_html(prices.cost(size, 0), prices.cost(size, reserved), calls)
            html += (
                f'<p class="tv-basis">At {source}, with no cache, if each reply takes all '
                f"{plural(reserved, 'reserved token')}.</p>"
            )
            if any(size > start for start in prices.tier_starts):
                caveats.append("A prompt this long is charged at the model’s higher rate.")
        else:
            html += '<p class="tv-basis">Type an input and an output price to see the cost.</p>'
        finding = budget_finding(room, "about " * prompt.format.is_estimate)
        return Panel(finding, cut_sentence(room), html=html, caveats=caveats)


def default_reserve(asked: int | None) -> int:
    return USUAL_RESERVE if asked is None else min(asked, MOST_TOKENS)
