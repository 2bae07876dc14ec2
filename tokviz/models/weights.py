"""Takes a model's name, and returns the Hub repository that holds its weights."""

from dataclasses import dataclass

from tokviz.errors import InputError, brief
from tokviz.files.checkpoints import HubModel
from tokviz.files.remote import HUB_REPO
from tokviz.tokenizers import catalogue

BUILT_IN = ("gpt2", "pythia", "smollm2")
# A tokenizer's title covers a family of models, but embeddings belong to one model.
_TITLES = {
    "pythia": "Pythia 70M",
    "smollm2": "SmolLM2 135M Instruct",
    "t5-small": "T5 small",
    "qwen3": "Qwen 3 0.6B",
}
# Its embeddings and output rows take 3.7 GB, so it is opened only for someone who names it.
_UNOFFERED = ("deepseek-v3",)


@dataclass(frozen=True)
class Source:
    key: str
    """The key is also the name of the model's tokenizer."""
    title: str
    repo: str
    revision: str = "main"

    @property
    def hub(self) -> HubModel:
        return HubModel(self.repo, self.revision)


def source_of(name: str) -> Source:
    entry = catalogue.find(name)
    # GPT-3 shares GPT-2's tokenizer, but not its embeddings.
    if entry and entry.repo:
        title = _TITLES.get(entry.name, entry.title)
        own = (entry.name, entry.title, entry.repo, entry.repo.partition("/")[2], title)
        if entry.listed and name.lower() in map(str.lower, own):
            return Source(entry.name, title, entry.repo, entry.files[0].revision)
    if not HUB_REPO.fullmatch(name):
        raise InputError(
            f"There are no embeddings for “{brief(name, 60)}”. Use {', '.join(BUILT_IN)}, "
            "or the Hub owner/name of a model with open weights."
        )
    return Source(name, name, name)


def picker_rows() -> list[dict[str, object]]:
    """The models with open weights, in the form of the tokenizer picker's rows."""
    on_hub = (
        entry.name for entry in catalogue.listed() if entry.repo and entry.name not in _UNOFFERED
    )
    return [_picker_row(key) for key in dict.fromkeys([*BUILT_IN, *on_hub])]


def _picker_row(key: str) -> dict[str, object]:
    source, entry = source_of(key), catalogue.entries()[key]
    is_built_in = key in BUILT_IN
    return {
        "key": key,
        "title": source.title,
        "family": "Built in" if is_built_in else "From the Hub, with the size shown first",
        "models": [source.repo],
        "aliases": [],
        "algorithm": entry.algorithm,
        "vocabSize": entry.vocab_size,
        "downloadBytes": 0 if is_built_in else None,
    }
