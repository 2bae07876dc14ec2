"""From the money form to the Bill and Models views."""

from dataclasses import replace
from functools import cached_property

from tokviz.analysis.languages.bill import Portion, Quote, Workload, quote
from tokviz.analysis.languages.registry import ENGLISH
from tokviz.analysis.languages.study import Scene
from tokviz.analysis.prices import Rates, is_priced, tariff
from tokviz.errors import InputError, brief
from tokviz.render.languages.evidence import text_caveats
from tokviz.render.languages.model_ranking import models_panel
from tokviz.render.languages.money import bill_panel
from tokviz.render.panel import Panel
from tokviz.tokenizers.models import Model, models
from tokviz.ui.fields import typed_rates
from tokviz.ui.languages import forms
from tokviz.ui.messages.languages import MoneyForm, PriceForm

_CUSTOM_MODEL = "custom"


class MoneyViews:
    def __init__(self, scene: Scene, form: MoneyForm, tokenizer: str) -> None:
        # Sizes are in English whatever the charts are against, so that the bill stays the same.
        english = scene.study.languages.get(ENGLISH)
        self.scene = replace(scene, reference=english or scene.reference)
        self._form = form
        self._tokenizer = tokenizer

    @property
    def is_example(self) -> bool:
        return self._form == MoneyForm(model=self._form.model, prices=self._form.prices)

    def panel(self, view: str) -> Panel:
        if view == "bill":
            panel = bill_panel(self.scene, self.quote, self.workload)
        else:
            unmeasured = sum(not self._is_measured(each) for each in self.models)
            panel = models_panel(self.scene, self.quotes, self.model.key, unmeasured)
        codes = [portion.language.code for portion in self._mix]
        caveats = panel.caveats + text_caveats(self.scene, self.model.tokenizers[0], codes)
        whole = round(sum(portion.share for portion in self._mix), 6)
        if whole != 100:
            caveats.insert(
                0, f"The shares add up to {whole:,.10g}, so they are taken as proportions."
            )
        basis = "Example traffic. " * self.is_example + panel.basis
        if view == "bill" and self.other_tokenizer:
            basis += f" {self.other_tokenizer}"
        return replace(panel, basis=basis, caveats=caveats)

    @property
    def other_tokenizer(self) -> str:
        """Why the bill's premiums are not those of the headline, if they are not."""
        if self.model.maker or self.model.tokenizers == (self._tokenizer,):
            return ""
        title = self.scene.study.title_of(self._tokenizer)
        return f"The other tabs are under {title}’s tokenizer, so their premiums differ."

    @property
    def model(self) -> Model:
        key = self._form.model
        if key == _CUSTOM_MODEL:
            return Model(key, "your model", None, (self._tokenizer,))
        if key not in models() or not is_priced(models()[key]):
            raise InputError(f"There is no price for “{brief(key, 40)}”. Choose another model.")
        return models()[key]

    @property
    def models(self) -> list[Model]:
        listed = [each for each in models().values() if is_priced(each)]
        return listed if self.model in listed else [*listed, self.model]

    @cached_property
    def workload(self) -> Workload:
        return forms.workload(self._form)

    @cached_property
    def _mix(self) -> list[Portion]:
        return forms.mix(self.scene, forms.mix_rows(self.scene, self._form.mix))

    @cached_property
    def quote(self) -> Quote:
        if not self._has_prices(self.model):
            raise InputError("Type your model’s input and output prices.")
        return self._quote(self.model)

    @cached_property
    def quotes(self) -> list[Quote]:
        return [self._quote(m) for m in self.models if self._is_measured(m) and self._has_prices(m)]

    def _is_measured(self, model: Model) -> bool:
        return all(map(self.scene.study.has, model.tokenizers))

    def _edits(self, model: Model) -> Rates:
        return typed_rates(self._form.prices.get(model.key, PriceForm()), model.title)

    def _has_prices(self, model: Model) -> bool:
        edits = self._edits(model)
        return bool(model.prices) or None not in (edits.input, edits.output)

    def _quote(self, model: Model) -> Quote:
        listed = tariff(model)
        edited = listed.edited(self._edits(model))
        if model.prices and edited.rates[:3] != listed.rates[:3]:
            model = replace(model, title=f"{model.title} (your prices)")
        measured = {name: self.scene.everyone(name) for name in model.tokenizers}
        return quote(model, edited, self.workload, self._mix, measured)
