"""From the typed traffic, language mix and prices to each model's bill for a month."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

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
from tokviz.models.listing import Model, models
from tokviz.models.prices import Rates, Tariff, is_priced, tariff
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
    requests: float
    input_tokens: float
    output_tokens: float
    cost: Decimal
    surcharge: Decimal
    room: float | None
    """The text that fits in the window beside the fixed tokens, in the reference's tokens."""
    fits: bool
    is_in_higher_tier: bool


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
    def fits(self) -> bool:
        return all(line.fits for line in self.lines)


@dataclass(frozen=True)
class Quote:
    """One model's bill, or one for each proxy, cheapest first. Without any, `problem` says why."""

    model: Model
    tariff: Tariff
    bills: list[Bill]
    problem: str = ""

    @property
    def is_ranked(self) -> bool:
        return bool(self.bills) and self.bills[0].fits


def _request_cost(tariff: Tariff, work: Workload, premium: float) -> Decimal:
    tokens = (work.fixed + work.input * premium, work.output * premium)
    if not (work.cached_share and work.fixed):
        return tariff.cost(*tokens)
    hits = Decimal(str(work.cached_share))
    hit, miss = tariff.cost(*tokens, work.fixed, "read"), tariff.cost(*tokens, work.fixed, "write")
    return hits * hit + (1 - hits) * miss


def bill(
    tariff: Tariff, work: Workload, mix: Sequence[tuple[Portion, float]], tokenizer: str = ""
) -> Bill:
    """`mix` has each portion with its premium. Shares are scaled to add up to the whole."""
    plain = _request_cost(tariff, work, 1)
    whole = sum(Decimal(str(portion.share)) for portion, _ in mix)
    first_tier = min(tariff.tier_starts, default=None)
    lines = []
    for portion, premium in mix:
        requests = work.requests * Decimal(str(portion.share)) / whole
        each = _request_cost(tariff, work, premium)
        sent, received = work.fixed + work.input * premium, work.output * premium
        lines.append(
            Line(
                portion,
                premium,
                float(requests),
                sent,
                received,
                cost=requests * each,
                surcharge=requests * (each - plain),
                room=max(0, tariff.window - work.fixed) / premium if tariff.window else None,
                fits=not tariff.window or sent + received <= tariff.window,
                is_in_higher_tier=first_tier is not None and sent > first_tier,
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
        if self.model.maker or self.model.tokenizers == (self._tokenizer,):
            return ""
        title = self._study.title_of(self._tokenizer)
        return f"Outside the bill, premiums are under {title}’s tokenizer, and so differ."

    # Models and their bills

    @cached_property
    def workload(self) -> Workload:
        return self._options.workload()

    @property
    def model(self) -> Model:
        key = self._options.model
        if key == CUSTOM_MODEL:
            return Model(key, "your model", None, (self._tokenizer,))
        if key not in models() or not is_priced(models()[key]):
            raise InputError(f"There is no price for “{brief(key, 40)}”. Choose another model.")
        return models()[key]

    @property
    def models(self) -> list[Model]:
        listed = [each for each in models().values() if is_priced(each)]
        return listed if self.model in listed else [*listed, self.model]

    def is_measured(self, model: Model) -> bool:
        return all(map(self._study.has, model.tokenizers))

    @cached_property
    def quote(self) -> Quote:
        if not self._has_prices(self.model):
            raise InputError("Type your model’s input and output prices.")
        return self._quote(self.model)

    @cached_property
    def quotes(self) -> list[Quote]:
        return [self._quote(m) for m in self.models if self.is_measured(m) and self._has_prices(m)]

    def ranked(self, *, is_exact: bool) -> list[Quote]:
        """The cheapest comes first, and a range over proxies is ranked by its middle."""
        group = [q for q in self.quotes if q.is_ranked and (q.model.maker is None) == is_exact]
        return sorted(group, key=lambda each: each.bills[0].total + each.bills[-1].total)

    def _edits(self, model: Model) -> Rates:
        return typed_rates(self._options.prices.get(model.key, PriceForm()), model.title)

    def _has_prices(self, model: Model) -> bool:
        edits = self._edits(model)
        return bool(model.prices) or None not in (edits.input, edits.output)

    def _portions(self, model: Model) -> list[Portion]:
        if self.why_unbillable:
            raise InputError(self.why_unbillable)
        portions = []
        for code, share in self.billed.items():
            language = self._study.languages[code]
            typed = self._typed_premiums.get((model.key, code), "")
            portions.append(
                Portion(language, share, typed_premium(typed, language.name, model.title))
            )
        return portions

    def _quote(self, model: Model) -> Quote:
        listed = tariff(model)
        edited = listed.edited(self._edits(model))
        mix, work = self._portions(model), self.workload
        own = ["prices"] if edited.rates[:3] != listed.rates[:3] else []
        own += ["premiums"] if any(portion.premium for portion in mix) else []
        if model.prices and own:
            model = replace(model, title=f"{model.title} (your {joined(own)})")
        bills, lacking = [], ""
        for name in model.tokenizers:
            measured = self.selection.premiums(name)
            values = [each.premium or measured[each.language.code].usable for each in mix]
            usable = [(portion, value) for portion, value in zip(mix, values, strict=True) if value]
            if len(usable) == len(mix):
                bills.append(bill(edited, work, usable, name))
            else:
                lacking = mix[values.index(None)].language.name
        problem = "" if bills else f"its tokenizer gives no usable premium for {lacking}"
        return Quote(model, edited, sorted(bills, key=lambda each: each.total), problem)
