"""From the page's choices to the panel of each view, and the tokenizers that it needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tokviz.features.languages import ranking, shipped
from tokviz.features.languages.evidence import text_caveats
from tokviz.features.languages.generations import generations_panel
from tokviz.features.languages.heat_map import heat_panel
from tokviz.features.languages.method import method_panel
from tokviz.features.languages.money_views import MoneyViews
from tokviz.features.languages.options import LanguagesSource, LanguageView
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.speakers import speakers_panel
from tokviz.features.languages.study import Scene, Study
from tokviz.render.panel import Panel
from tokviz.runtime.tokenizer_store import store_key
from tokviz.tokenizers import catalogue


def download_bytes(names: Sequence[str]) -> int:
    return sum(entry.download_bytes() for entry in map(catalogue.find, names) if entry)


class Views:
    def __init__(self, study: Study, choices: LanguagesSource) -> None:
        codes = choices.languages
        if codes is None and study.own:
            codes = [code for code in study.languages if code not in choices.unticked]
        self.scene = replace(Scene.of(study, choices.reference, codes), unticked=choices.unticked)
        self.choices = choices
        self.tokenizer = store_key(choices.tokenizer)
        self.generations = [store_key(choices.before), store_key(choices.after)]
        self.money = MoneyViews(self.scene, choices.money, self.tokenizer)

    def needed(self, view: LanguageView) -> list[str]:
        """The tokenizers without whose figures a view cannot be drawn."""
        if view in ("bill", "models"):
            return list(self.money.model.tokenizers)
        if view == "generations":
            return self.generations
        return [] if view in ("sentence", "method") else [self.tokenizer]

    def wished(self, view: LanguageView) -> list[str]:
        """Those that make it whole."""
        if view == "models":
            return list({name: None for each in self.money.models for name in each.tokenizers})
        return (
            list(dict.fromkeys([*shipped.tokenizers(), self.tokenizer])) if view == "heat" else []
        )

    def to_measure(self, view: LanguageView, *, everything: bool = False) -> list[str]:
        """A ranking of some models would mislead, so it takes every tokenizer that is at hand."""
        wished = [name for name in self.wished(view) if not self.scene.study.has(name)]
        if not everything:
            wished = [name for name in wished if view == "models" and not download_bytes([name])]
        return [n for n in dict.fromkeys(self.needed(view) + wished) if not self.scene.study.has(n)]

    def measured(self, view: LanguageView) -> list[str]:
        return [name for name in self.wished(view) if self.scene.study.has(name)]

    def is_ready(self, view: LanguageView) -> bool:
        return all(map(self.scene.study.has, self.needed(view)))

    def panel(self, view: LanguageView) -> Panel:
        """Any but the sentence, which needs an engine and not figures."""
        if view in ("bill", "models"):
            return self.money.panel(view)
        if view == "method":
            return method_panel(self.scene)
        panel = self._token_panel(view)
        caveats = text_caveats(self.scene, self.needed(view)[0], self.scene.codes)
        return replace(panel, caveats=panel.caveats + caveats)

    def _token_panel(self, view: LanguageView) -> Panel:
        match view:
            case "table":
                return ranking.table_panel(self.scene, self.tokenizer, self.focus)
            case "heat":
                return heat_panel(self.scene, self.measured(view))
            case "generations":
                return generations_panel(self.scene, *self.generations)
            case "speakers":
                return speakers_panel(self.scene, self.tokenizer)
        return ranking.bars_panel(self.scene, self.tokenizer, self.focus)

    @cached_property
    def focus(self) -> Premium:
        return self.scene.focus(self.tokenizer, self.choices.focus)
