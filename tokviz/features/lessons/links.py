"""A page with its link parameters, as a lesson names it, checked against that page's options."""

from typing import Any, Self
from urllib.parse import parse_qsl

from pydantic import ValidationInfo, model_validator

from tokviz.errors import brief
from tokviz.features import NAMES, pages
from tokviz.runtime.options import choices_hint
from tokviz.runtime.questions import STRICT, Link


class CheckedLink(Link):
    """Without `STRICT`, only a mistake that would show the class another view is an error."""

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        others = [name for name in NAMES if name != "lessons"]
        if self.page not in others:
            hint = choices_hint(self.page, others)
            raise ValueError(f"there is no page “{brief(self.page, 30)}”. {hint}")
        options = pages()[self.page].options
        known = options.link_parameters()
        for name, value in self.pairs():
            if name not in known:
                hint = choices_hint(name, known)
                raise ValueError(f"{self.page} takes no “{brief(name, 30)}”. {hint}")
            if not isinstance(value, str | int | float):
                raise ValueError(f"{name} must be text, a number, true or false")
        given = parse_qsl(self.query, keep_blank_values=True) if self.pairs() else []
        for name, text in given:
            if self._field(name).get("isEssential"):
                options.from_link([(name, text)])
        if info.context == STRICT:
            options.from_link(given).check()
        return self

    def _field(self, name: str) -> dict[str, Any]:
        field = pages()[self.page].options.described()[name]
        return {**field, **field.get("items", {})}

    @property
    def tokenizer_names(self) -> list[str]:
        named = ((self._field(name).get("format"), value) for name, value in self.pairs())
        return [str(value) for kind, value in named if kind == "tokenizer"]
