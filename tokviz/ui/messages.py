"""What the browser may ask. assets/js/protocol.d.ts describes the same shapes and the answers."""

import json
from typing import Annotated, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from tokviz._limits import MAX_COMPARED, MAX_LANGUAGES, MAX_TEXT_BYTES, check_size
from tokviz.analysis.glitch.categories import Category
from tokviz.analysis.glitch.survey import Ranking
from tokviz.analysis.numbers.arithmetic import Operation
from tokviz.analysis.training import Setup
from tokviz.errors import InputError
from tokviz.render.blocks import ViewName
from tokviz.render.columns import AlignedName
from tokviz.render.numbers.maps import Colouring
from tokviz.tokenizers.models import default_model
from tokviz.tokenizers.split import Options

_T = TypeVar("_T")
_Rows = Annotated[int, Field(ge=0, le=2_000)]
_Place = Annotated[int, Field(ge=0)]
_Name = Annotated[str, Field(max_length=300)]
LanguageView = Literal[
    "premium", "sentence", "table", "heat", "generations", "speakers", "bill", "models", "method"
]


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Typed(_Message):
    # Validation would refuse a lone surrogate before we could say where it is.
    text: SkipValidation[str]
    add_special: bool = False
    parse_special: bool = False

    def model_post_init(self, context: object) -> None:
        if not all(
            isinstance(getattr(self, name, ""), str) for name in ("text", "revised", "trial")
        ):
            raise ValueError("a text must be a string")

    @property
    def options(self) -> Options:
        return Options(self.add_special, self.parse_special)


class Source(Typed):
    """A text to split or, with `from_ids`, ids to decode."""

    tokenizer: _Name
    from_ids: bool = False


class ComparisonSource(Typed):
    tokenizers: list[_Name] = Field(min_length=1, max_length=MAX_COMPARED)
    baseline: _Place = 0
    view: AlignedName = "pieces"


class VersionsSource(Typed):
    tokenizer: _Name
    revised: SkipValidation[str]


class MixRow(_Message):
    code: _Name
    share: _Name = ""
    premium: _Name = ""


class PriceForm(_Message):
    """An empty field is the list price."""

    input: _Name = ""
    cached: _Name = ""
    output: _Name = ""
    window: _Name = ""


class MoneyForm(_Message):
    """Each field as it was typed. The defaults are the example that the page opens on."""

    model: _Name = Field(default_factory=default_model)
    requests: _Name = "1,000,000"
    fixed: _Name = "500"
    input: _Name = "100"
    output: _Name = "200"
    cached: _Name = "0"
    prices: dict[_Name, PriceForm] = Field(default={}, max_length=100)
    mix: list[MixRow] | None = Field(default=None, max_length=MAX_LANGUAGES)


class LanguagesSource(Typed):
    """`text` holds the typed translations."""

    corpus: _Name = "flores"
    """Or "typed", or an upload's handle."""
    view: LanguageView = "premium"
    tokenizer: _Name
    before: _Name = "cl100k_base"
    after: _Name = "o200k_base"
    reference: _Name | None = None
    languages: list[_Name] | None = Field(default=None, max_length=MAX_LANGUAGES)
    focus: _Name | None = None
    sentences: Literal["phrasebook", "corpus"] = "phrasebook"
    sentence: _Place = 0
    money: MoneyForm = Field(default_factory=MoneyForm)


class GlitchSource(Typed):
    model: _Name
    ranking: Ranking = "indicator"
    category: Category | None = "ordinary"


class NumbersSource(Typed):
    """`text` holds the typed numbers, and the other numbers are as typed too."""

    tokenizers: list[_Name] = Field(min_length=1, max_length=MAX_COMPARED)
    view: Literal["split", "map", "years", "length", "arithmetic", "formats"] = "split"
    leading_space: bool = False
    commas: bool = False
    mapped: _Name = ""
    start: _Name = ""
    end: _Name = ""
    colouring: Colouring = "count"
    first: _Name = ""
    second: _Name = ""
    operation: Operation = "sum"


class Window(_Message):
    """The part of a view around a position, or else around a token."""

    view: ViewName | Literal["savings"]
    at: _Place | None = None
    token: _Place | None = None
    showing: tuple[_Place, _Place] | None = None
    """What is on screen. If the token is within it, nothing more is sent."""
    above: _Rows
    below: _Rows
    columns: int = Field(ge=1, le=1_000)
    reveal: bool = False
    have: list[str] = []
    """Fingerprints of blocks that need not be sent again."""


class Question(Typed):
    """What a page asks whenever its input changes."""

    op: str
    id: int
    keep: tuple[_Place, _Place] = (0, 0)
    """`text` goes between this much of the start and of the end of the last request's text."""
    caret: _Place = 0
    """Like `keep`, in UTF-16 units, as the browser counts."""
    windows: list[Window] = Field(default=[], max_length=8)

    def completed(self, last_text: str) -> Self:
        """The request with its whole text."""
        head, tail = self.keep
        if last_text.isascii():
            text = last_text[:head] + self.text + last_text[len(last_text) - tail :]
        else:  # The cut may fall between the halves of an emoji.
            units, middle = (t.encode("utf-16-le", "surrogatepass") for t in (last_text, self.text))
            whole = units[: 2 * head] + middle + units[len(units) - 2 * tail :]
            text = whole.decode("utf-16-le", "surrogatepass")
        # The page refuses such a text itself. Without this, edits could pile up without end.
        check_size(len(text), MAX_TEXT_BYTES, "The text")
        return self.model_copy(update={"text": text})


class SplitRequest(Question, Source):
    op: Literal["split"]


class CompareRequest(Question, ComparisonSource):
    op: Literal["compare"]
    retry: list[_Name] = []
    """Tokenizers to load again after a failure."""


class VersionsRequest(Question, VersionsSource):
    op: Literal["versions"]
    caret_in_revised: bool = False


class LanguagesRequest(Question, LanguagesSource):
    op: Literal["languages"]
    download: bool = False
    """The user has agreed to download FLORES-200."""
    paused: bool = False
    measure_all: bool = False


class GlitchRequest(Question, GlitchSource):
    op: Literal["glitch"]
    view: Literal["indicator", "histogram", "ids", "effect", "scan", "method"] = "histogram"
    search: _Name = ""
    token: _Place | None = None
    have: str = ""
    """The key of the points that the page holds."""
    download: bool = False
    paused: bool = False


class NumbersRequest(Question, NumbersSource):
    op: Literal["numbers"]
    retry: bool = False


class LookUp(_Message):
    is_slow: ClassVar[bool] = False
    id: int
    of: int
    """The id of the question whose answer it refers to."""


class WindowRequest(LookUp, Window):
    op: Literal["window"]


class InspectRequest(LookUp):
    op: Literal["inspect"]
    token: _Place


class ExplainRequest(LookUp):
    """About a token, or the token at a byte, or else one that tokviz picks."""

    is_slow = True
    op: Literal["explain"]
    lens: Literal["word", "pipeline", "stream"]
    token: _Place | None = None
    byte: _Place | None = None
    variant: _Place | None = None
    """A near miss to replay in place of the word."""


class SpeedRequest(LookUp):
    is_slow = True
    op: Literal["speed"]


class SplitExport(Source):
    op: Literal["split"]
    format: Literal["ids", "csv", "json", "html", "text"]
    reveal: bool = False


class ComparisonExport(ComparisonSource):
    op: Literal["compare"]
    format: Literal["csv", "html"]


class VersionsExport(VersionsSource):
    op: Literal["versions"]
    format: Literal["csv", "html"]


class TrainingExport(Typed):
    """The script is for the page's own player, and "json" is the tokenizer."""

    op: Literal["train"]
    format: Literal["script", "json", "html"]
    setup: Setup
    trial: SkipValidation[str] = ""
    """The word that a downloaded animation opens on."""


class LanguagesExport(LanguagesSource):
    """For a chart and for the report, the answer is JSON that the page finishes."""

    op: Literal["languages"]
    format: Literal["csv", "xlsx", "png", "svg", "html"]


class NumbersExport(NumbersSource):
    op: Literal["numbers"]
    format: Literal["csv", "png", "svg"]


class GlitchExport(GlitchSource):
    op: Literal["glitch"]
    format: Literal["csv"]


_Questions = (
    NumbersRequest
    | GlitchRequest
    | SplitRequest
    | CompareRequest
    | VersionsRequest
    | LanguagesRequest
)
LiveRequest = _Questions | WindowRequest | InspectRequest | ExplainRequest | SpeedRequest
Export = (
    GlitchExport
    | NumbersExport
    | SplitExport
    | ComparisonExport
    | VersionsExport
    | TrainingExport
    | LanguagesExport
)
LIVE: TypeAdapter[LiveRequest] = TypeAdapter(Annotated[LiveRequest, Field(discriminator="op")])
EXPORT: TypeAdapter[Export] = TypeAdapter(Annotated[Export, Field(discriminator="op")])
MANIFEST: TypeAdapter[list[tuple[str, int]]] = TypeAdapter(
    Annotated[list[tuple[Annotated[str, Field(max_length=1_000)], _Place]], Field(min_length=1)]
)


def parse(shape: TypeAdapter[_T], raw: str | bytes) -> _T:
    try:
        return shape.validate_python(json.loads(raw))
    except (ValidationError, ValueError, RecursionError) as error:
        raise InputError("The request is not one that this page sends. Reload the page.") from error
