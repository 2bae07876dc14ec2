"""How the figures were made, what they assume, and whose work they rest on."""

from tokviz._wording import joined, percent, times
from tokviz.features.languages import shipped
from tokviz.features.languages.bill import Quote, Workload
from tokviz.features.languages.phrases import evidence
from tokviz.features.languages.premiums import RESAMPLES
from tokviz.features.languages.study import Scene
from tokviz.models.prices import price_source, tariff
from tokviz.render.panel import Panel, terms_html

_TRANSLATED = (
    "A translation follows its original, and may be longer or stiffer than what people write "
    "themselves. Chat, code and names split differently from prose. Your own messages are the "
    "better evidence for your own bill."
)
_FLAWS = (
    "FLORES-200’s Bambara shares 117 lines with its Kikuyu, and its Najdi Arabic is two-thirds "
    "identical to its Standard Arabic. Others may have errors too."
)
_INTERVAL = (
    f"95%, from {RESAMPLES:,} paired bootstrap resamples of the sentences. It shows the luck of "
    "the sample, and not how another kind of text or another translator would differ."
)
_LOST = (
    "The share of characters other than whitespace that become unknown tokens or are removed, "
    "accents and other combining marks included. Over 1% is flagged. Over 10%, the tokenizer "
    "cannot represent the language: its low count is no saving, and it is kept out of rankings, "
    "averages and bills."
)


def method(scene: Scene) -> dict[str, str]:
    own, record = scene.study.own, shipped.provenance()
    origin = (
        ". A row that lacks either language of a pair is left out of that pair. Spaces around a "
        f"text are not counted. {' '.join(own.notes)}"
        if own
        else ", taken from English news, travel guides and textbooks, and translated by "
        f"professionals. The catalogue’s tokenizers were measured on {record['measured']}."
    )
    return {
        "Premium": f"A language’s tokens divided by those of {scene.reference.name}, over the same "
        "sentences. Each sentence is encoded alone by the real tokenizer, with no special tokens.",
        "The text": evidence(scene) + origin,
        **({} if own else {"Known flaws": _FLAWS}),
        "Translated text": _TRANSLATED,
        "Interval": _INTERVAL,
        "Lost text": _LOST,
        "Money": "Fixed tokens take no premium; input and output do. List prices are from "
        f"{price_source()}, which prices each request with its tiers and cache rates. Discounts, "
        "taxes, chat templates and hidden reasoning tokens are not included. Check the prices "
        "before you commit a budget.",
        "Credits": "FLORES-200: NLLB Team et al. 2022, arXiv:2207.04672, CC BY-SA 4.0. The premium "
        "follows Petrov, La Malfa, Torr and Bibi 2023, arXiv:2305.15425. Names and speakers: "
        f"Unicode CLDR, through language-data {record['libraries']['language-data']}. Prices: "
        "Pydantic’s genai-prices. The phrasebook is model-translated.",
    }


def assumptions(scene: Scene, quote: Quote, work: Workload) -> dict[str, str]:
    rates, listed = quote.tariff.rates, tariff(quote.model).rates
    reference = scene.reference.name

    def origin(name: str) -> str:
        return " (edited)" if getattr(rates, name) != getattr(listed, name) else ""

    prices = [
        f"${getattr(rates, name):g} {meaning}{origin(name)}"
        for name, meaning in (("input", "input"), ("cached", "cached input"), ("output", "output"))
        if getattr(rates, name) is not None
    ]
    tiers = joined([f"{start:,}" for start in quote.tariff.tier_starts])
    lines = quote.bills[0].lines if quote.bills else []
    whole = sum(line.portion.share for line in lines)
    mix = [
        f"{line.portion.language.name} {round(100 * line.portion.share / whole, 2):g}%"
        + (f" at a premium set to {times(line.premium)}" if line.portion.premium else "")
        for line in lines
    ]
    return {
        "Model": quote.model.title,
        "Prices": f"{joined(prices)}, for a million tokens"
        + (f", and more past {tiers} input tokens" if tiers else "")
        + (f". List prices are from {price_source()}." if quote.model.prices else "."),
        "Context window": f"{rates.window:,} tokens{origin('window')}"
        if rates.window
        else "Not known",
        "Requests": f"{work.requests:,} a month",
        "Each request": f"{work.fixed:,} fixed tokens, and {work.input:,} input and "
        f"{work.output:,} output tokens as counted in {reference}",
        "Cache": f"{percent(work.cached_share)} of requests read their fixed tokens from a "
        "cache, and the rest write them. A provider may not cache a short prefix."
        if work.cached_share
        else "None",
        "Language mix": ", ".join(mix) or "Not priced",
    }


def method_panel(scene: Scene) -> Panel:
    basis = "Every figure is counted by the real tokenizer. The report carries these notes too."
    return Panel(
        "How these figures are made, and what they leave out", basis, html=terms_html(method(scene))
    )
