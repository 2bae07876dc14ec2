"""From a lesson's TOML file to a `Lesson`, whose links are checked against their pages' options.

A mistake is told with its line and its place.
"""

import re
import tomllib
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails

from tokviz._limits import MAX_LESSON_BYTES
from tokviz.errors import InputError, brief
from tokviz.features import NAMES, pages
from tokviz.files.text import decode_text, read_bytes
from tokviz.runtime.options import choices_hint
from tokviz.runtime.questions import STRICT, Link, Question, Text

_TOML_ADVICE = {
    "Invalid value": " Text goes between straight quotes.",
    "Expected '=' after a key in a key/value pair": (
        ' A key with other letters than a to z goes between straight quotes, as in "hände" = 5.'
    ),
}
_STEP_HEADING = re.compile(r"\s*\[\[\s*step\s*\]\]")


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


@cache
def _any_question() -> TypeAdapter[Question]:
    """The pages declare the kinds. Lessons' own come first in the message that lists them."""
    declared = sorted(pages().values(), key=lambda page: page.name != "lessons")
    kinds: list[Any] = [kind for page in declared for kind in page.questions]
    union: Any = Annotated[reduce(or_, kinds), Field(discriminator="kind")]
    return TypeAdapter(union)


def _read_question(table: object, info: ValidationInfo) -> Question:
    return _any_question().validate_python(table, context=info.context)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Step(_Strict):
    title: Text
    text: Text
    widget: CheckedLink | None = None
    """Shown while the question is open. Without one, the answer's view is covered until then."""
    question: Annotated[Question, PlainValidator(_read_question)]
    reveal: CheckedLink | None = None
    """In place of the question's own view."""


class Lesson(_Strict):
    format: int = Field(default=1, ge=1, le=1)
    title: Text
    summary: str = Field(default="", max_length=2_000)
    minutes: int | None = Field(default=None, ge=1, le=600)
    further: CheckedLink
    step: list[Step] = Field(min_length=1, max_length=50)


def read_lesson(path: Path, *, strict: bool = True) -> Lesson:
    """Without `strict`, a mistake that spoils only one step does not close the lesson."""
    name = brief(path.name)
    source = decode_text(read_bytes(path, MAX_LESSON_BYTES), name).text
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return Lesson.model_validate(tomllib.loads(source), context=STRICT if strict else None)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).removesuffix(")").rpartition(" (at ")
        advice = _TOML_ADVICE.get(cause, "")
        raise InputError(f"{name}, {place}: {cause}.{advice}") from error
    except RecursionError as error:
        raise InputError(f"{name}: it is nested too deeply.") from error
    except ValidationError as error:
        # A misspelt key is also a missing one, and says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(f"{name}, {_described(first, source)}") from error


def _described(error: ErrorDetails, source: str) -> str:
    place = list(error["loc"])
    step = place[1] if len(place) > 1 and place[0] == "step" and isinstance(place[1], int) else None
    keys = [key for key in (place if step is None else place[2:]) if isinstance(key, str)]
    if keys[:1] == ["question"]:
        del keys[1:2]  # The name of its kind.
    if error["type"].startswith("union_tag"):
        keys.append("kind")
    if step is None and keys[:1] in (["step"], ["steps"]):
        heading = re.search(r"^\s*?\[+ *steps?\b", source, re.MULTILINE)
        line = source.count("\n", 0, heading.end() if heading else len(source.rstrip())) + 1
        return f"line {line}: a lesson has 1 to 50 steps, and each begins with the line [[step]]."
    if step is None and keys == ["further"] and error["type"] == "missing":
        return (
            "above the first step: add the page that the lesson ends on, "
            'such as further = { page = "explore" }.'
        )
    context = error.get("ctx", {})
    problem = {
        "missing": "it is missing",
        "union_tag_not_found": "it is missing",
        "extra_forbidden": "no such key goes here. Is it misspelt, or under the wrong heading?",
        "union_tag_invalid": (
            f"“{brief(context.get('tag'), 30)}” is none of {context.get('expected_tags')}"
        ),
        "value_error": str(context.get("error")),
        "model_type": 'it must be a table, such as { page = "explore" }',
    }.get(error["type"], error["msg"].replace("Input", "it", 1))
    where = [f"line {_line(source, step, keys)}", *([] if step is None else [f"step {step + 1}"])]
    label = ", ".join([*where, brief(".".join(keys), 60)] if keys else where)
    return f"{label}: {problem}{'' if problem.endswith(('.', '?')) else '.'}"


def _line(source: str, step: int | None, keys: list[str]) -> int:
    """Of the innermost of the keys that is there. The TOML reader keeps no positions."""
    lines = source.split("\n")
    headings = [0, *(n for n, line in enumerate(lines) if _STEP_HEADING.match(line)), len(lines)]
    section = 0 if step is None else min(step + 1, len(headings) - 2)
    found, end = headings[section : section + 2]
    for key in keys:
        naming = re.compile(rf"(^|[\s{{,.]){re.escape(key)}\s*[=\].]")
        found = next((n for n in range(found, end) if naming.search(lines[n])), found)
    return found + 1
