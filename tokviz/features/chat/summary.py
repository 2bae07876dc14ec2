"""From a prompt and its model to what the page, the terminal and the JSON all say of its count."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from tokviz._wording import percent, plural, small_dollars
from tokviz.models.chat.count import call_of, count_of
from tokviz.models.chat.prompt import Prompt
from tokviz.models.limits import Limits, Overflow
from tokviz.models.listing import Model
from tokviz.models.prices import Call, Tariff, price_source, tariff
from tokviz.render.records import json_chunks

_LISTED_OMISSIONS = 12


class Summary:
    def __init__(self, prompt: Prompt, model: Model | None, on_proxies: Sequence[int] = ()) -> None:
        self.prompt, self.model, self.request = prompt, model, prompt.request
        self.count = count_of(prompt, model, on_proxies)

    @property
    def headline(self) -> str:
        count, overhead = self.count, self.prompt.overhead
        if count.least < count.most or not self.request.is_chat:
            return str(count)
        return f"{count} ({count.tokens - overhead:,} yours, {overhead:,} overhead)"

    @property
    def certainty(self) -> str:
        """Says how sure the count is, in a sentence or two."""
        if self.count.error:
            return f"An estimate. {self.count.error}"
        return "Exact for what is counted." if self.count.missing else "Exact."

    @property
    def basis(self) -> str:
        is_drawn_by_proxy = self.model and self.model.has_proxies
        source = f"It is drawn with {self.prompt.split.engine.name}, in OpenAI’s format."
        return f"{self.certainty} {source if is_drawn_by_proxy else self.prompt.format.source}"

    @cached_property
    def adaptations(self) -> list[str]:
        return self.prompt.format.notes(self.request)

    @property
    def remarks(self) -> list[str]:
        """What the count lacks, and the choices that the format had to make."""
        # The format's own omissions are last, and must not be the ones left off.
        lacking = list(self.count.missing[-_LISTED_OMISSIONS:])
        if more := len(self.count.missing) - len(lacking):
            lacking.append(f"{more:,} more")
        return [*([f"Not counted: {'; '.join(lacking)}."] if lacking else []), *self.adaptations]

    # Limits

    def overflow(self, limits: Limits, reserved: int, *, at_most: bool = False) -> Overflow | None:
        count = self.count
        ends = (count.least, count.most) if self.request.is_chat else (count.longest, count.longest)
        return limits.overflow(ends[at_most], reserved)

    def fits(self, limits: Limits, reserved: int) -> bool | None:
        """It is None where that cannot be known."""
        if self.overflow(limits, reserved):
            return False
        is_open = self.count.missing or self.overflow(limits, reserved, at_most=True)
        return None if is_open or not limits.window else True

    def fit(self, limits: Limits, reserved: int) -> str:
        """Words how the call stands to the model's limits, to follow the model's name."""
        count = self.count
        if over := self.overflow(limits, reserved):
            excess = plural(round(over.excess), "token")
            if over.kind == "output limit":
                return f"the reply is {excess} over {over}"
            is_range = count.least < count.most
            return (
                f"{f'at least {excess}' if is_range else count.figure(excess, excess)} over {over}"
            )
        if not limits.window:
            return f"{count}, and its context window is not known"
        if over := self.overflow(limits, reserved, at_most=True):
            return f"{count}, which may be over {over}"
        sent = count.most if self.request.is_chat else count.longest
        share = percent((sent + (0 if limits.is_output_apart else reserved)) / limits.window)
        window = f"of the window of {limits.window:,}"
        if count.missing and count.has_upper_end:
            return f"{count}, and at most {share} {window}"
        if count.missing:
            return f"the counted part takes {share} {window}, but the whole may be over it"
        about = "about " if count.error and share[0].isdigit() else ""
        return f"fits, in {about}{share} {window}"

    # Money

    def call(self, model: Model, tokens: int, output: float, hit_share: float = 0) -> Call:
        return call_of(self.count, tokens, self.request, model, output, hit_share)

    def cost(
        self, model: Model, prices: Tariff, output: int, hit_share: float = 0, calls: int = 1
    ) -> str:
        ends = (self.count.least, self.count.most)
        costs = (calls * prices.cost(self.call(model, end, output, hit_share)) for end in ends)
        return self.count.figure(*map(small_dollars, costs))

    @cached_property
    def _listed(self) -> Tariff | None:
        if self.model is None:
            return None
        return tariff(self.model, is_batch=self.request.is_batch, service=self.request.service)

    @property
    def _limits(self) -> Limits:
        return self._listed.limits if self._listed else Limits(self.prompt.format.settings.window)

    def _priced(self) -> tuple[Model, Tariff] | None:
        is_priced = self._listed and self._listed.is_known(for_output=False)
        return (self.model, self._listed) if self.model and self._listed and is_priced else None

    def lines_on_cost(self) -> list[str]:
        """The terminal's account of the cost and the limits."""
        reserved = self.request.max_output or 0
        lines = [f"Reserved for the reply: {plural(reserved, 'token')}."] if reserved else []
        if self._limits.window or self.model:
            lines.append(f"Limits: {self.fit(self._limits, reserved)}.")
        if priced := self._priced():
            model, prices = priced
            source = f"{prices.service or 'list'} prices from {price_source()}"
            lines.append(f"Input cost: {self.cost(model, prices, 0)}, at {source}.")
            lines += prices.remarks(self.call(model, self.count.tokens, 0))
        elif self.model:
            lines.append(f"No price is listed for {self.model.title}.")
        return lines

    def json(self) -> Iterator[str]:
        """A field after `fits` is there only when it has something to say."""
        count, cost = self.count, None
        if priced := self._priced():
            cost = float(priced[1].cost(self.call(priced[0], count.tokens, 0)))
        more = {
            "estimate": bool(count.error),
            "error": count.error,
            "range": count.least < count.most and [count.least, count.most],
            "uncounted": count.missing,
            "notes": self.adaptations,
            "caveat": self.prompt.split.engine.caveat,
        }
        return json_chunks(
            self.prompt.split,
            prompt=self.prompt.split.text,
            model=self.model and self.model.name,
            input_cost=cost,
            certainty=count.certainty,
            reserved_output=self.request.max_output,
            fits=self.fits(self._limits, self.request.max_output or 0),
            **{name: value for name, value in more.items() if value},
        )
