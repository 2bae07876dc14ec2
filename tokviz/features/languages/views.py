"""From the page's options to their study, the tallies that each view needs, and its panel."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from tokviz._limits import MAX_TYPED_BYTES, check_size
from tokviz.errors import InputError, TokenizerError
from tokviz.features.languages.bill import Pricing
from tokviz.features.languages.bill_panels import money_panel
from tokviz.features.languages.options import MONEY_VIEWS, Options, View
from tokviz.features.languages.premium_panels import bars_panel, speakers_panel, table_panel
from tokviz.features.languages.study import RESAMPLES, Premium, Selection, Study
from tokviz.features.languages.tally import Measurement, provenance, shipped_tokenizers
from tokviz.features.languages.tokenizer_panels import generations_panel, heat_panel
from tokviz.models.prices import price_source
from tokviz.render.panel import Panel, terms_html
from tokviz.runtime.flores import fetch_flores
from tokviz.runtime.session import Session
from tokviz.runtime.tokenizer_store import LoadedTokenizer, store_key
from tokviz.runtime.translations import TRANSLATIONS
from tokviz.runtime.uploads import Upload
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.claude_engine import NOT_INSTALLED, lacks_ctok
from tokviz.translations.own_text import from_typed
from tokviz.translations.parallel import Parallel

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


@dataclass(frozen=True)
class Views:
    """It compares by value, so the job runner draws one panel for all who ask the same at once."""

    study: Study
    options: Options

    @cached_property
    def selection(self) -> Selection:
        codes = self.options.codes()
        if codes is None and self.study.own:
            codes = [code for code in self.study.languages if code not in self.options.unticked]
        return Selection.of(self.study, self.options.reference, codes)

    @cached_property
    def pricing(self) -> Pricing:
        return Pricing(self.selection, self.options)

    @cached_property
    def tokenizer(self) -> str:
        return store_key(self.options.tokenizer)

    @cached_property
    def focus(self) -> Premium:
        return self.selection.focus(self.tokenizer, self.options.focus)

    def needed(self, view: View) -> list[str]:
        """The tokenizers without whose figures a view cannot be drawn."""
        if view in MONEY_VIEWS:
            return list(self.pricing.model.tokenizers)
        if view == "generations":
            return [store_key(self.options.before), store_key(self.options.after)]
        return [] if view in ("sentence", "method") else [self.tokenizer]

    def wished(self, view: View) -> list[str]:
        """The tokenizers that a view shows once they are measured."""
        if view == "models":
            return list({name: None for each in self.pricing.models for name in each.tokenizers})
        return (
            list(dict.fromkeys([*shipped_tokenizers(), self.tokenizer])) if view == "heat" else []
        )

    def to_measure(self, view: View, *, in_full: bool = False) -> list[str]:
        """A ranking of some models would mislead, so it takes every tokenizer that is at hand."""
        wished = [n for n in self.wished(view) if not (self.study.has(n) or lacks_ctok(n))]
        if not in_full:
            wished = [name for name in wished if view == "models" and not download_bytes([name])]
        return [n for n in dict.fromkeys(self.needed(view) + wished) if not self.study.has(n)]

    def measured(self, view: View) -> list[str]:
        return [name for name in self.wished(view) if self.study.has(name)]

    def is_ready(self, view: View) -> bool:
        return all(map(self.study.has, self.needed(view)))

    def panel(self, view: View) -> Panel:
        """It draws every view but the sentence, which needs an engine and not figures."""
        selection = self.selection
        match view:
            case "bill" | "models":
                return money_panel(self.pricing, view)
            case "method":
                return Panel(
                    "How these figures are made, and what they leave out",
                    "Every figure but Claude’s is counted by the real tokenizer. "
                    "The report carries these notes too.",
                    html=terms_html(method(selection)),
                )
            case "table":
                panel = table_panel(selection, self.tokenizer, self.focus)
            case "heat":
                panel = heat_panel(selection, self.measured(view))
            case "generations":
                panel = generations_panel(selection, *self.needed(view))
            case "speakers":
                panel = speakers_panel(selection, self.tokenizer)
            case _:
                panel = bars_panel(selection, self.tokenizer, self.focus)
        shown = self.measured(view) if view == "heat" else self.needed(view)
        # The money views word these themselves, as reasons for an estimate.
        caveats = [] if view in MONEY_VIEWS else catalogue.tokenizer_caveats(shown)
        if any(lacks_ctok(name) and not self.study.has(name) for name in self.wished(view)):
            caveats.append(NOT_INSTALLED)
        caveats += selection.text_caveats(self.needed(view)[0], selection.codes)
        return replace(panel, caveats=panel.caveats + caveats)


def download_bytes(names: Sequence[str]) -> int:
    return sum(entry.download_bytes() for entry in map(catalogue.find, names) if entry)


def method(selection: Selection) -> dict[str, str]:
    own, record = selection.study.own, provenance()
    origin = (
        ". A row that lacks either language of a pair is left out of that pair. Spaces around a "
        f"text are not counted. {' '.join(own.notes)}"
        if own
        else ", taken from English news, travel guides and textbooks, and translated by "
        f"professionals. The catalogue’s tokenizers were measured on {record['measured']}."
    )
    return {
        "Premium": f"A language’s tokens divided by those of {selection.reference.name}, over "
        "the same sentences. Each sentence is encoded alone by the real tokenizer, with no "
        "special tokens.",
        "The text": selection.evidence() + origin,
        **({} if own else {"Known flaws": _FLAWS}),
        "Claude": f"{catalogue.entries()['claude-v3'].caveat} A message’s frame is not counted.",
        "Translated text": _TRANSLATED,
        "Interval": _INTERVAL,
        "Lost text": _LOST,
        "Money": "The fixed tokens cost the same in every language, and input and output follow "
        "the premium. List prices are from "
        f"{price_source()}, which prices each request with its tiers and cache rates. Discounts, "
        "taxes, chat templates and hidden reasoning tokens are not included. Check the prices "
        "before you commit a budget.",
        "Credits": "FLORES-200: NLLB Team et al. 2022, arXiv:2207.04672, CC BY-SA 4.0. The premium "
        "follows Petrov, La Malfa, Torr and Bibi 2023, arXiv:2305.15425. Names and speakers: "
        f"Unicode CLDR, through language-data {record['libraries']['language-data']}. Prices: "
        "Pydantic’s genai-prices. The phrasebook is model-translated.",
    }


class _StudiesOfUploads(WeakKeyDictionary[Upload[Parallel], Study]):
    """Each study ends when the store drops its upload."""


async def open_study(options: Options, session: Session) -> Study:
    if options.corpus:
        upload = session.upload(TRANSLATIONS, options.corpus)
        studies = session.shared(_StudiesOfUploads)
        return studies.setdefault(upload, Study(upload.content, upload.title))
    if options.typed is not None:
        return await session.in_thread(_typed_study, options.typed)
    return session.shared(Study)


@lru_cache(maxsize=8)
def _typed_study(typed: str) -> Study:
    check_size(len(typed.encode(errors="replace")), MAX_TYPED_BYTES, "The typed text")
    try:
        boxes = [(str(label), str(lines)) for label, lines in json.loads(typed)]
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The typed translations cannot be read. Reload the page.") from error
    return Study(from_typed(boxes), "your text")


async def measure(study: Study, names: Sequence[str], session: Session) -> None:
    """A tokenizer that cannot be loaded is reported after the others have been measured."""
    failure = None
    for number, name in enumerate(names, start=1):
        place = f" ({number} of {len(names)})" if len(names) > 1 else ""
        try:
            tokenizer = await session.tokenizer(name)
        except TokenizerError as error:
            failure = failure or error
        else:
            await _measure(study, name, tokenizer, place, session)
    if failure:
        raise failure


async def _measure(
    study: Study, name: str, tokenizer: LoadedTokenizer, place: str, session: Session
) -> None:
    text = study.own or await fetch_flores(session)
    measurement = study.unfinished.setdefault(name, Measurement(text))
    label = f"Measuring {study.title} under {tokenizer.title}{place}…"
    with session.progress(lambda: (label, measurement.share_done)):
        study.add(name, tokenizer.title, await measurement.run(session.jobs, tokenizer))
    study.unfinished.pop(name, None)
