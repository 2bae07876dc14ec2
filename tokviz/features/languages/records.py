"""The page's tables for spreadsheets. docs/languages.md lists their fields."""

from collections.abc import Sequence
from operator import attrgetter

from tokviz.features.languages.bill import Quote, ranked
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.study import Scene
from tokviz.render.tables import Records, Value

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


def core_row(tokenizer: str, each: Premium) -> list[Value]:
    identity = [tokenizer, each.language.code, each.language.name]
    return [
        *identity,
        each.tokens,
        each.value,
        each.low,
        each.high,
        each.lost_share,
        bool(each.usable),
    ]


def _name(scene: Scene, tokenizer: str) -> str:
    """An upload's handle is a secret, and means nothing to a reader."""
    return scene.study.title_of(tokenizer) if ":" in tokenizer else tokenizer


def premium_records(
    scene: Scene, tokenizers: Sequence[str], title: str, *, everyone: bool = False
) -> Records:
    rows = [
        [
            *core_row(_name(scene, name), each),
            scene.reference.code,
            *attrgetter(*_MORE_FIELDS)(each),
            each.language.speakers,
        ]
        for name in tokenizers
        for each in (
            scene.everyone(name, intervals=True).values() if everyone else scene.ranked(name)
        )
    ]
    return Records(title, (*CORE_FIELDS, "reference", *_MORE_FIELDS, "speakers"), rows)


def bill_records(scene: Scene, quote: Quote, *, is_example_mix: bool) -> Records:
    fields = (
        *("model", "tokenizer", "proxy", "language", "name", "requests", "premium", "input_tokens"),
        *("output_tokens", "cost", "surcharge", "window_left", "fits", "example_mix"),
    )
    rows = [
        [
            *(quote.model.title, _name(scene, bill.tokenizer), bool(quote.model.maker)),
            *(line.portion.language.code, line.portion.language.name, line.requests, line.premium),
            *(line.input_tokens, line.output_tokens, float(line.cost), float(line.surcharge)),
            *(line.room, line.fits, is_example_mix),
        ]
        for bill in quote.bills
        for line in bill.lines
    ]
    return Records("Bill", fields, rows)


def model_records(quotes: Sequence[Quote], *, is_example_mix: bool) -> Records:
    fields = (
        *("rank", "model", "exact", "cost_low", "cost_high", "cost_in_reference"),
        *("input_price", "cached_price", "output_price", "window", "example_mix"),
    )
    rows = [
        [
            *(rank, quote.model.title, is_exact),
            *map(float, (quote.bills[0].total, quote.bills[-1].total, quote.bills[0].baseline)),
            *quote.tariff.rates,
            is_example_mix,
        ]
        for is_exact in (True, False)
        for rank, quote in enumerate(
            ranked([q for q in quotes if (not q.model.maker) == is_exact]), 1
        )
    ]
    return Records("Models", fields, rows)
