"""The project's own HTML in assets/. No user's text goes through these templates."""

import jinja2

from tokviz._paths import read_asset

_TEMPLATES = jinja2.Environment(loader=jinja2.FunctionLoader(read_asset), autoescape=True)


def fill_template(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.html").render(values)
