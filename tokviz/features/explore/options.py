"""The settings of the Explore page."""

from typing import Literal

from tokviz.render.blocks import ViewName
from tokviz.runtime.options import Text, TokenizerName, setting, shared_text, shared_tokenizer
from tokviz.runtime.windows import PaneOptions
from tokviz.tokenizers.ids import parse_ids

Explanation = Literal["word", "pipeline", "stream"]


class Options(PaneOptions):
    tokenizer: TokenizerName = shared_tokenizer()
    text: Text = shared_text()
    ids: Text | None = setting(None, is_entered=True)
    """Ids to decode, in place of the text."""
    view: ViewName = setting("text", is_essential=True)
    whitespace: bool = False
    why: Explanation | None = setting(None, is_essential=True)
    token: int | None = setting(None, ge=1)
    """The token to explain, counted from 1."""

    def check(self) -> None:
        parse_ids(self.ids or "")
