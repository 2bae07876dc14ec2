"""Fills a Jinja template from assets/ with values, and returns HTML in which they are escaped."""

from functools import cache
from typing import TYPE_CHECKING

from tokviz._paths import read_asset

if TYPE_CHECKING:
    from jinja2 import Environment


def fill_template(name: str, /, **values: object) -> str:
    return _environment().get_template(f"{name}.html").render(values)


@cache
def _environment() -> "Environment":
    # Jinja is imported here, so that a command which makes no document does not wait for it.
    from jinja2 import Environment, FunctionLoader
    from jinja2.filters import do_mark_safe

    def stylesheet(names: list[str]) -> str:
        return do_mark_safe("".join(read_asset(f"{name}.css") for name in names))

    environment = Environment(loader=FunctionLoader(read_asset), autoescape=True)
    environment.globals["stylesheet"] = stylesheet
    # By default `tojson` sorts keys, and scripts rely on their order.
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
