"""A lesson's question about a language's premium on FLORES-200."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from tokviz._wording import times
from tokviz.errors import InputError, brief
from tokviz.features.languages.study import Study
from tokviz.runtime.marking import NumberKey
from tokviz.runtime.options import known_tokenizer
from tokviz.runtime.questions import Answer, Engines, Link, Question, link
from tokviz.tokenizers import catalogue
from tokviz.translations.registry import ENGLISH, WIDELY_SPOKEN, known_language


def _measured_tokenizer(name: str) -> str:
    entry = catalogue.find(known_tokenizer(name))
    if not (entry and entry.listed and entry.is_subword):
        raise ValueError(
            f"only the catalogue's subword tokenizers have figures, and not {brief(name, 60)}"
        )
    return entry.name


class Premium(Question):
    kind: Literal["premium"]
    tokenizer: Annotated[str, AfterValidator(_measured_tokenizer)]
    language: Annotated[str, AfterValidator(known_language)]

    def answer(self, engines: Engines) -> Answer:
        found = Study().premiums(self.tokenizer, ENGLISH)[self.language]
        if found.usable is None:
            raise InputError(
                f"{self.tokenizer} loses too much {found.language.name} for a premium."
            )
        working = (
            f"{found.tokens:,} tokens against {found.reference_tokens:,} in English, on FLORES-200"
        )
        if caveat := catalogue.entries()[self.tokenizer].caveat:
            working += f". {caveat}"
        key = NumberKey(found.usable, "×", tolerance=0.15, is_count=False)
        return Answer(times(found.usable), working, key)

    def view(self) -> Link:
        codes = ",".join(dict.fromkeys([*WIDELY_SPOKEN, self.language]))
        return link("languages", tokenizer=self.tokenizer, focus=self.language, languages=codes)
