"""From the money form to the Bill and Models views."""

from dataclasses import replace
from functools import cached_property

from tokviz._wording import joined, listing
from tokviz.errors import InputError, brief
from tokviz.features.languages import forms
from tokviz.features.languages.bill import Portion, Quote, Workload, quote
from tokviz.features.languages.evidence import text_caveats
from tokviz.features.languages.model_ranking import models_panel
from tokviz.features.languages.money import bill_panel
from tokviz.features.languages.options import MoneyForm
from tokviz.features.languages.study import Scene
from tokviz.files.translations.registry import ENGLISH
from tokviz.models.listing import Model, models
from tokviz.models.prices import Rates, is_priced, tariff
from tokviz.render.panel import Panel
from tokviz.runtime.typed_numbers import PriceForm, typed_rates

_CUSTOM_MODEL = "custom"


class MoneyViews:
    def __init__(self, scene: Scene, form: MoneyForm, tokenizer: str) -> None:
        # Sizes are in English whatever the charts are against, so that the bill stays the same.
        english = scene.study.languages.get(ENGLISH)
        self.scene = replace(scene, reference=english or scene.reference)
        self._form = form
        self._tokenizer = tokenizer

    @property
    def is_example_traffic(self) -> bool:
        return self.workload == forms.workload(MoneyForm())

    @property
    def is_example_mix(self) -> bool:
        return self._form.mix is None

    @property
    def example_note(self) -> str:
        """What of the bill the user did not enter."""
        if self.is_example_mix and self.is_example_traffic:
            return "The traffic and the language mix are examples."
        if self.is_example_mix:
            return "The language mix is an example."
        return "The traffic is an example." if self.is_example_traffic else ""

    @property
    def unticked_note(self) -> str:
        codes = [code for code in self._shares if forms.is_unticked(self.scene, code)]
        names = listing([forms.language_name(self.scene, code) for code in codes], 6)
        return f"Unticked, and so not billed: {names}." if codes else ""

    @property
    def why_unbillable(self) -> str:
        return forms.why_unbillable(self.scene, self._shares)

    def panel(self, view: str) -> Panel:
        mix = "an example mix" if self.is_example_mix else "this mix"
        if view == "bill":
            panel = bill_panel(self.scene, self.quote, self.workload, mix)
        else:
            unmeasured = sum(not self._is_measured(each) for each in self.models)
            panel = models_panel(self.scene, self.quotes, self.model.key, unmeasured, mix)
        portions = self._portions(self.model)
        codes = [portion.language.code for portion in portions]
        caveats = panel.caveats + text_caveats(self.scene, self.model.tokenizers[0], codes)
        whole = round(sum(portion.share for portion in portions), 6)
        if whole != 100:
            caveats.insert(
                0, f"The shares add up to {whole:,.10g}, so they are taken as proportions."
            )
        if self.unticked_note:
            caveats.insert(0, self.unticked_note)
        basis = f"{self.example_note} {panel.basis}".lstrip()
        if view == "bill" and self.other_tokenizer:
            basis += f" {self.other_tokenizer}"
        return replace(panel, basis=basis, caveats=caveats)

    @property
    def other_tokenizer(self) -> str:
        """Why the bill's premiums are not those of the headline, if they are not."""
        if self.model.maker or self.model.tokenizers == (self._tokenizer,):
            return ""
        title = self.scene.study.title_of(self._tokenizer)
        return f"Outside the bill, premiums are under {title}’s tokenizer, and so differ."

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
    def _shares(self) -> dict[str, float]:
        return forms.shares(self.scene, forms.mix_rows(self.scene, self._form.mix))

    def _portions(self, model: Model) -> list[Portion]:
        typed = self._form.premiums.get(model.key, {})
        return forms.portions(self.scene, self._shares, typed, model.title)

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
        portions = self._portions(model)
        own = ["prices"] if edited.rates[:3] != listed.rates[:3] else []
        own += ["premiums"] if any(portion.premium for portion in portions) else []
        if model.prices and own:
            model = replace(model, title=f"{model.title} (your {joined(own)})")
        measured = {name: self.scene.everyone(name) for name in model.tokenizers}
        return quote(model, edited, self.workload, portions, measured)
