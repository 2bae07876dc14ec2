"""From the typed traffic, language mix and prices to each model's bill for a month."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property, partial

from tokviz._wording import joined, listing
from tokviz.errors import InputError, brief
from tokviz.features.languages.options import (
    CUSTOM_MODEL,
    Options,
    Workload,
    typed_premium,
    typed_share,
)
from tokviz.features.languages.study import Selection
from tokviz.models import ranking
from tokviz.models.listing import Model, known_model
from tokviz.models.prices import Call, Tariff, tariff
from tokviz.runtime.tokenizer_store import store_key
from tokviz.runtime.typed_numbers import PriceForm, typed_rates
from tokviz.translations.registry import ENGLISH, Language, known

_EXAMPLE_MIX = {"eng_Latn": 50, "spa_Latn": 20, "hin_Deva": 15, "arb_Arab": 10, "jpn_Jpan": 5}
_OWN_MIX_LANGUAGES = 10


@dataclass(frozen=True)
class Portion:
    language: Language
    share: float
    premium: float | None = None
    """The user has typed it in place of the measured one."""


@dataclass(frozen=True)
class Line:
    portion: Portion
    premium: float
    requests: Decimal
    call: Call
    cost: Decimal
    surcharge: Decimal
    room: float | None
    """The text that fits in the window beside the fixed tokens, in the reference's tokens."""
    fits: bool


@dataclass(frozen=True)
class Bill:
    tokenizer: str
    lines: list[Line]
    baseline: Decimal
    """The same requests, all in the reference language."""

    @property
    def total(self) -> Decimal:
        return sum((line.cost for line in self.lines), Decimal(0))

    @property
    def traffic(self) -> ranking.Traffic:
        return [(line.requests, line.call) for line in self.lines]


@dataclass(frozen=True)
class Quote(ranking.Quote):
    """One model's bill, or one for each proxy, cheapest first. Without any, `problem` says why."""

    bills: list[Bill]
    problem: str = ""


def bill(
    tariff: Tariff,
    work: Workload,
    mix: Sequence[tuple[Portion, float]],
    tokenizer: str = "",
    length: float = 1,
) -> Bill:
    """`mix` has each portion with its premium. Shares are scaled to add up to the whole.

    `length` is this tokenizer's tokens for each one that the workload was typed in.
    """
    fixed = work.fixed * length

    def call(premium: float) -> Call:
        sent, received = (size * length * premium for size in (work.input, work.output))
        return Call(fixed + sent, received, fixed if work.cached_share else 0, work.cached_share)

    plain, limits = tariff.cost(call(1)), tariff.limits
    whole = sum(Decimal(str(portion.share)) for portion, _ in mix)
    lines = []
    for portion, premium in mix:
        requests, each = work.requests * Decimal(str(portion.share)) / whole, call(premium)
        cost, room = tariff.cost(each), limits.input_room(0)
        lines.append(
            Line(
                portion,
                premium,
                requests,
                each,
                cost=requests * cost,
                surcharge=requests * (cost - plain),
                room=None if room is None else max(0, room - fixed) / premium,
                fits=not limits.overflow(each.input, each.output),
            )
        )
    return Bill(tokenizer, lines, work.requests * plain)


class Pricing:
    """The money form, read against one text. A mistake is raised by the part that needs it."""

    def __init__(self, selection: Selection, options: Options) -> None:
        # Sizes are in English whatever the charts are against, so that the bill stays the same.
        english = selection.study.languages.get(ENGLISH)
        self.selection = replace(selection, reference=english or selection.reference)
        self.is_example_mix = options.mix is None
        self._study = selection.study
        self._options = options
        self._typed_premiums = options.typed_premiums()
        self._tokenizer = store_key(options.tokenizer)
        self.listed = cache(partial(tariff, is_batch=options.batch))
        """Gives a model's list prices, which a ranking asks for several times."""

    # The language mix

    @cached_property
    def mix(self) -> list[tuple[str, str]]:
        """Each language's code and share as they were typed or, until then, an example."""
        if not self.is_example_mix:
            return self._options.typed_mix()
        shares = _EXAMPLE_MIX
        if self._study.own:
            codes = [c for c in self._study.languages if c in self.selection.codes][
                :_OWN_MIX_LANGUAGES
            ]
            each, spare = divmod(100, len(codes))
            shares = dict.fromkeys(codes, each) | {codes[0]: each + spare}
        return [(code, str(share)) for code, share in shares.items()]

    def name_of(self, code: str) -> str:
        """A mix may name a language of another text."""
        language = self._study.languages.get(code) or known().get(code)
        return language.name if language else brief(code, 30)

    def is_unticked(self, code: str) -> bool:
        """On FLORES-200, the ticks only choose what the charts show."""
        is_offered = code in self._study.languages or code in self._options.unticked
        return bool(self._study.own) and is_offered and code not in self.selection.codes

    @cached_property
    def _shares(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for code, typed in self.mix:
            if share := typed_share(typed, self.name_of(code)):
                found[code] = found.get(code, 0) + share
        return found

    @cached_property
    def billed(self) -> dict[str, float]:
        """The share of each ticked language that has one."""
        return {code: share for code, share in self._shares.items() if not self.is_unticked(code)}

    @property
    def why_unbillable(self) -> str:
        if lacking := [self.name_of(c) for c in self.billed if c not in self._study.languages]:
            return (
                f"The mix has {listing(lacking, 6)}, which {self._study.title} lacks. "
                "Change the mix on the Bill tab, or use another text."
            )
        if not self.billed:
            ticked = "ticked " if self._shares else ""
            return f"The language mix is empty. Give at least one {ticked}language a share."
        return ""

    # Notes for the reader

    @property
    def is_example_traffic(self) -> bool:
        return self.workload == Options().workload()

    @property
    def example_note(self) -> str:
        if self.is_example_mix and self.is_example_traffic:
            return "The traffic and the language mix are examples."
        if self.is_example_mix:
            return "The language mix is an example."
        return "The traffic is an example." if self.is_example_traffic else ""

    @property
    def unticked_note(self) -> str:
        names = [self.name_of(code) for code in self._shares if code not in self.billed]
        return f"Unticked, and so not billed: {listing(names, 6)}." if names else ""

    @property
    def tokenizer_note(self) -> str:
        """Why the bill's premiums are not those of the headline, if they are not."""
        if self.model.has_proxies or self.model.tokenizers == (self._tokenizer,):
            return ""
        title = self._study.title_of(self._tokenizer)
        return f"Outside the bill, premiums are under {title}’s tokenizer, and so differ."

    # Models and their bills

    @cached_property
    def workload(self) -> Workload:
        return self._options.workload()

    @cached_property
    def model(self) -> Model:
        name = self._options.model
        if name == CUSTOM_MODEL:
            return Model(name, "your model", (self._tokenizer,))
        return known_model(name)

    @cached_property
    def models(self) -> list[Model]:
        return ranking.candidates(self.model)

    def is_measured(self, model: Model) -> bool:
        return all(map(self._study.has, model.tokenizers))

    @cached_property
    def quote(self) -> Quote:
        if not self._tariff(self.model).is_known():
            lacking = f"No price is listed for {self.model.title}. " if self.model.maker else ""
            raise InputError(f"{lacking}Type your model’s input and output prices.")
        return self._quote(self.model)

    @cached_property
    def quotes(self) -> list[Quote]:
        usable = (m for m in self.models if self.is_measured(m) and self._tariff(m).is_known())
        return [self.quote if model == self.model else self._quote(model) for model in usable]

    @cached_property
    def ranked(self) -> list[Quote]:
        """The cheapest comes first. A model that a request does not fit is left out."""
        return ranking.ranked(each for each in self.quotes if each.bills and not each.overflow)

    @property
    def current(self) -> Quote | None:
        """This is the chosen model's quote, if it has a bill."""
        return next((q for q in self.quotes if q.bills and q.model.key == self.model.key), None)

    def _typed_key(self, model: Model) -> str:
        """What is typed for the chosen model is kept under the name that it was chosen by."""
        return self._options.model if model == self.model else model.key

    def _tariff(self, model: Model) -> Tariff:
        typed = self._options.prices.get(self._typed_key(model), PriceForm())
        return self.listed(model).edited(typed_rates(typed, model.title))

    def _length(self, model: Model, tokenizer: str) -> float:
        """Compares a tokenizer with the chosen model's, on the reference language's text."""
        own, chosen = (
            self.selection.premiums(name)[self.selection.reference.code].tokens
            for name in (tokenizer, self.model.tokenizers[0])
        )
        return own / chosen if own and chosen and model != self.model else 1

    def _portions(self, model: Model) -> list[Portion]:
        if self.why_unbillable:
            raise InputError(self.why_unbillable)
        portions = []
        for code, share in self.billed.items():
            language = self._study.languages[code]
            typed = self._typed_premiums.get((self._typed_key(model), code), "")
            portions.append(
                Portion(language, share, typed_premium(typed, language.name, model.title))
            )
        return portions

    def _quote(self, model: Model) -> Quote:
        listed, edited = self.listed(model), self._tariff(model)
        mix, work = self._portions(model), self.workload
        own = [] if edited.has_prices_of(listed) else ["prices"]
        own += ["premiums"] if any(portion.premium for portion in mix) else []
        title = f"{model.title} (your {joined(own)})" if model.maker and own else model.title
        bills, lacking = [], ""
        for name in model.tokenizers:
            measured = self.selection.premiums(name)
            values = [each.premium or measured[each.language.code].usable for each in mix]
            usable = [(portion, value) for portion, value in zip(mix, values, strict=True) if value]
            if len(usable) == len(mix):
                bills.append(bill(edited, work, usable, name, self._length(model, name)))
            else:
                lacking = mix[values.index(None)].language.name
        problem = "" if bills else f"its tokenizer gives no usable premium for {lacking}"
        bills.sort(key=lambda each: each.total)
        cases = [each.traffic for each in bills]
        return Quote(replace(model, title=title), edited, cases, bills, problem)
