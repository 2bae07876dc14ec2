"""From a page's declaration to its HTML, its styles and the data that its script starts with."""

from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from tokviz import _limits
from tokviz._paths import read_asset
from tokviz.features import pages
from tokviz.files.text import ENCODING_TITLES
from tokviz.render.templates import fill_template
from tokviz.runtime.options import OPENING_TEXT
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.model_names import makers

_FIRST_STYLES = ("shared/tokens", "shared/controls", "shared/picker", "shared/layout")


class Parts(NamedTuple):
    html: str
    css: str
    config: dict[str, object]
    """assets/shared/protocol.d.ts describes it."""


def catalogue_rows(*, check_files: bool) -> list[dict[str, object]]:
    return [
        {
            "key": entry.name,
            "title": entry.title,
            "family": entry.family,
            "models": entry.models,
            "aliases": [*entry.model_names(), entry.repo or ""],
            "algorithm": entry.algorithm,
            "vocabSize": entry.vocab_size,
            "downloadBytes": entry.download_bytes() if check_files else None,
        }
        for entry in catalogue.listed()
    ]


@cache
def page_parts(name: str) -> Parts:
    page = pages()[name]
    own = page.data()
    config = {
        "name": name,
        "options": page.options.described(),
        "uploads": {kind.name: kind.limit for kind in page.uploads},
        "plotly": version("plotly") if page.has_charts else "",
        "defaultTokenizer": catalogue.DEFAULT,
        "catalogue": catalogue_rows(check_files=False),
        "closedMakers": [asdict(maker) for maker in makers().values() if maker.reason],
        "limits": {
            "textBytes": _limits.MAX_TEXT_BYTES,
            "tokenizerBytes": _limits.MAX_TOKENIZER_BYTES,
            "linkChars": _limits.MAX_LINK_CHARS,
        },
        # A text follows the user from page to page, and so does an example.
        "stockTexts": [
            "",
            OPENING_TEXT,
            *(t for each in pages().values() for t in each.stock_texts()),
        ],
        "opening": {"text": OPENING_TEXT, "tokenizer": catalogue.DEFAULT},
        "encodings": ENCODING_TITLES,
        **own,
    }
    sheets = (*_FIRST_STYLES, *page.styles, f"{name}/page", "shared/presenter")
    css = "\n".join(read_asset(f"{sheet}.css") for sheet in sheets)
    return Parts(fill_template(f"{name}/page", **own), css, config)


@cache
def widget_page(name: str) -> str:
    """The page without Streamlit around it, for a lesson to frame."""
    return fill_template(
        "shared/widget", parts=page_parts(name), framed=read_asset("shared/widget.css")
    )
