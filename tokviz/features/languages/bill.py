"""A month of requests in a mix of languages, priced one inflated request at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tokviz.features.languages.premiums import Premium
from tokviz.files.translations.registry import Language
from tokviz.models.listing import Model
from tokviz.models.prices import Tariff


@dataclass(frozen=True)
class Workload:
    requests: int
    fixed: int
    """Tokens that are the same in every language, such as an English system prompt."""
    input: int
    output: int
    cached_share: float = 0.0
    """Of the requests, those that find their fixed tokens in the provider's cache."""


@dataclass(frozen=True)
class Portion:
    language: Language
    share: float
    premium: float | None = None
    """The user's own, in place of the measured one."""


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


def quote(
    model: Model,
    tariff: Tariff,
    work: Workload,
    mix: Sequence[Portion],
    measured: Mapping[str, Mapping[str, Premium]],
) -> Quote:
    """`measured` has the premiums under each of the model's tokenizers."""
    bills, lacking = [], ""
    for name in model.tokenizers:
        values = [each.premium or measured[name][each.language.code].usable for each in mix]
        usable = [(portion, value) for portion, value in zip(mix, values, strict=True) if value]
        if len(usable) == len(mix):
            bills.append(bill(tariff, work, usable, name))
        else:
            lacking = mix[values.index(None)].language.name
    problem = "" if bills else f"its tokenizer gives no usable premium for {lacking}"
    return Quote(model, tariff, sorted(bills, key=lambda each: each.total), problem)


def ranked(quotes: Sequence[Quote]) -> list[Quote]:
    """Cheapest first, and a range by its middle."""
    sound = [each for each in quotes if each.is_ranked]
    return sorted(sound, key=lambda each: each.bills[0].total + each.bills[-1].total)
