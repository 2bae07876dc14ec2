"""The settings of the Train page and of `tokviz train`."""

from typing import Annotated, Any, get_args

from pydantic import WithJsonSchema, model_validator

from tokviz._paths import read_toml
from tokviz.features.train.corpus import Unit, WordRule
from tokviz.features.train.training import Algorithm, Setup, Stop
from tokviz.runtime.options import PageOptions, Place, Text, check_choice, checked_in_links, setting

CORPORA = {each["key"]: each for each in read_toml("train/corpora.toml")["corpus"]}
_OPENING_CORPUS = next(iter(CORPORA))
_BEATS = ("0", "1", "2", "3")


class Options(PageOptions):
    """Unless a `text` is given, the corpus brings its own and the options that suit it."""

    corpus: Annotated[str, WithJsonSchema({"type": "string", "enum": [*CORPORA]})] = _OPENING_CORPUS
    text: Text = setting("", stored_as="corpus")
    algorithm: Algorithm = setting("bpe", is_essential=True, description="how to learn")
    unit: Unit = setting(
        "characters",
        description="the opening symbols. Events lie between spaces, and a line is a word",
    )
    words: WordRule = setting("whitespace", description="how the text is cut into words")
    marker: str = setting("", description="end each word with a symbol, such as _")
    merges: Place = setting(
        20, description="stop after N merges. For Unigram, N pieces beyond the characters"
    )
    vocab_size: Place | None = setting(None, description="stop at a vocabulary of N symbols")
    min_count: Place | None = setting(
        None, description="merge only pairs that occur N times or more"
    )
    prune: Place = setting(25, description="Unigram's share a round")
    step: Place = 0
    beat: Annotated[
        Place, checked_in_links(lambda beat: check_choice("beat", str(beat), _BEATS))
    ] = 0
    word: str = ""
    quiz: bool = False

    @model_validator(mode="before")
    @classmethod
    def _with_corpus(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "text" in given:
            return given
        key = str(given.get("corpus", _OPENING_CORPUS))
        check_choice("corpus", key, CORPORA)
        corpus = CORPORA[key]
        for_algorithm = corpus.get(str(given.get("algorithm", "bpe")), {})
        return {"text": corpus["text"], **corpus["options"], **for_algorithm, **given}

    def setup(self) -> Setup:
        """Of several places to stop, the last field that is set counts."""
        stop = [name for name in get_args(Stop) if getattr(self, name) is not None][-1]
        limit = getattr(self, stop)
        return Setup(
            self.algorithm, self.unit, self.words, self.marker, stop, limit, self.prune / 100
        )
