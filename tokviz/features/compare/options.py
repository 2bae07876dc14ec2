"""The settings of the Compare page, in both of its modes."""

from typing import Annotated

from pydantic import AfterValidator, Field

from tokviz._limits import MAX_COMPARED
from tokviz.features.compare.columns import AlignedName
from tokviz.runtime.options import Text, TokenizerName, check_choice, setting, shared_text
from tokviz.runtime.windows import PaneOptions
from tokviz.tokenizers.catalogue import DEFAULT, title_of

# A link may name more tokenizers than fit. The page then says so, and shows the first of them.
_Names = Annotated[
    list[TokenizerName], Field(min_length=1), AfterValidator(lambda names: names[:MAX_COMPARED])
]


class Options(PaneOptions):
    tokenizer: _Names = setting(
        [DEFAULT, "bert-base-uncased", "t5-small", "mistral-v1"], is_essential=True
    )
    """One for each row. Two versions are counted with the first."""
    text: Text = shared_text()
    baseline: TokenizerName | None = None
    view: AlignedName = setting("pieces", is_essential=True)
    versions: bool = False
    """Whether the text is compared with `revised`, and not under several tokenizers."""
    revised: Text = setting("", stored_as="revised")
    caret_in_revised: bool = setting(False, in_link=False)

    @property
    def baseline_index(self) -> int:
        return self.tokenizer.index(self.baseline) if self.baseline in self.tokenizer else 0

    def check(self) -> None:
        # The page adds the usual rows to a link that names fewer than two.
        has_own_rows = "tokenizer" in self.model_fields_set and len(self.tokenizer) > 1
        titles = map(title_of, self.tokenizer)
        if self.baseline and has_own_rows and title_of(self.baseline) not in titles:
            check_choice("baseline", self.baseline, self.tokenizer)
