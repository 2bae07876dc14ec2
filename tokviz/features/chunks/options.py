"""The settings of the Chunks page and of `tokviz chunk`."""

from tokviz.features.chunks.boundaries import Unit
from tokviz.features.chunks.cutting import EXAMPLES, Plan
from tokviz.runtime.options import (
    PageOptions,
    Place,
    Short,
    Text,
    TokenizerName,
    setting,
    shared_tokenizer,
)
from tokviz.runtime.typed_numbers import MOST_TOKENS, typed_count, typed_tokens


class Options(PageOptions):
    tokenizer: TokenizerName = shared_tokenizer()
    size: Short = setting("64", description="most tokens a chunk, special ones too")
    overlap: Short = setting("16", description="most tokens to repeat")
    by: Unit = setting("sentences", is_essential=True, description="where to cut")
    text: Text = setting(EXAMPLES[0]["text"], stored_as="document")
    first: Place = setting(0, in_link=False)
    """The chunk at which the text is shown."""

    def plan(self) -> Plan:
        size = typed_count(self.size, "The size", MOST_TOKENS)
        return Plan(size, typed_tokens(self.overlap, "The overlap", size, "the size"), self.by)

    def check(self) -> None:
        self.plan()
