"""From the page's choices to the panel of each view, and the tokenizers that it needs."""

from dataclasses import replace
from functools import cached_property

from tokviz._wording import rounded
from tokviz.analysis.languages import shipped
from tokviz.analysis.languages.bill import Portion, Quote, Workload, quote
from tokviz.analysis.languages.premiums import Premium
from tokviz.analysis.languages.study import Scene, Study
from tokviz.analysis.prices import is_priced, tariff
from tokviz.errors import InputError, brief
from tokviz.render.languages import money, ranking
from tokviz.render.languages.generations import generations_panel
from tokviz.render.languages.heat_map import heat_panel
from tokviz.render.languages.method import method_panel
from tokviz.render.languages.model_ranking import models_panel
from tokviz.render.languages.panel import Panel
from tokviz.render.languages.speakers import speakers_panel
from tokviz.tokenizers.models import Model, models
from tokviz.ui.languages import forms
from tokviz.ui.messages import LanguagesSource, LanguageView, PriceForm
from tokviz.ui.shelf import shelf_key

CUSTOM_MODEL = "custom"


class Views:
    def __init__(self, study: Study, choices: LanguagesSource) -> None:
        self.scene = Scene.of(study, choices.reference, choices.languages)
        self.choices = choices
        self.tokenizer = shelf_key(choices.tokenizer)
        self.generations = [shelf_key(choices.before), shelf_key(choices.after)]

    def needed(self, view: LanguageView) -> list[str]:
        """The tokenizers without whose figures a view cannot be drawn."""
        if view in ("bill", "models"):
            return list(self.model.tokenizers)
        if view == "generations":
            return self.generations
        return [] if view in ("sentence", "method") else [self.tokenizer]

    def wished(self, view: LanguageView) -> list[str]:
        """Those that make it whole."""
        if view == "models":
            return list({name: None for each in self._models for name in each.tokenizers})
        return (
            list(dict.fromkeys([*shipped.tokenizers(), self.tokenizer])) if view == "heat" else []
        )

    def measured(self, view: LanguageView) -> list[str]:
        return [name for name in self.wished(view) if self.scene.study.has(name)]

    def is_ready(self, view: LanguageView) -> bool:
        return all(map(self.scene.study.has, self.needed(view)))

    def panel(self, view: LanguageView) -> Panel:
        """Any but the sentence, which needs an engine and not figures."""
        scene = self.scene
        match view:
            case "table":
                return ranking.table_panel(scene, self.tokenizer, self.focus)
            case "heat":
                return heat_panel(scene, self.measured(view))
            case "generations":
                return generations_panel(scene, *self.generations)
            case "speakers":
                return speakers_panel(scene, self.tokenizer)
            case "bill":
                return self._with_mix_note(money.bill_panel(scene, self.quote, self.workload))
            case "models":
                return self._with_mix_note(models_panel(scene, self.quotes, self.model.key))
            case "method":
                return method_panel(scene)
        return ranking.bars_panel(scene, self.tokenizer, self.focus)

    def _with_mix_note(self, panel: Panel) -> Panel:
        whole = sum(portion.share for portion in self._mix)
        if abs(whole - 100) < 1e-6:
            return panel
        added = rounded(whole, 2).rstrip("0").rstrip(".")
        note = f"The shares add up to {added}, not 100, so they are taken as proportions."
        return replace(panel, caveats=[note, *panel.caveats])

    @cached_property
    def focus(self) -> Premium:
        return self.scene.focus(self.tokenizer, self.choices.focus)

    @property
    def model(self) -> Model:
        key = self.choices.money.model
        if key == CUSTOM_MODEL:
            return Model(key, "your model", None, (self.tokenizer,))
        if key not in models() or not is_priced(models()[key]):
            raise InputError(f"There is no price for “{brief(key, 40)}”. Choose another model.")
        return models()[key]

    @property
    def _models(self) -> list[Model]:
        listed = [each for each in models().values() if is_priced(each)]
        return listed if self.model in listed else [*listed, self.model]

    @cached_property
    def workload(self) -> Workload:
        return forms.workload(self.choices.money)

    @cached_property
    def _mix(self) -> list[Portion]:
        return forms.mix(self.scene, forms.mix_rows(self.scene, self.choices.money.mix))

    @cached_property
    def quote(self) -> Quote:
        return self._quote(self.model)

    @cached_property
    def quotes(self) -> list[Quote]:
        has = self.scene.study.has
        return [self._quote(each) for each in self._models if all(map(has, each.tokenizers))]

    def _quote(self, model: Model) -> Quote:
        edits = forms.rates(self.choices.money.prices.get(model.key, PriceForm()), model.title)
        if not model.prices and None in (edits.input, edits.output):
            raise InputError("Type your model’s input and output prices.")
        listed = tariff(model)
        edited = listed.edited(edits)
        if model.prices and edited.rates[:3] != listed.rates[:3]:
            model = replace(model, title=f"{model.title} (your prices)")
        measured = {name: self.scene.everyone(name) for name in model.tokenizers}
        return quote(model, edited, self.workload, self._mix, measured)
