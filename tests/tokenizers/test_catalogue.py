import pytest
from tiktoken.model import MODEL_TO_ENCODING

from tests.support import NAMES, engine
from tokviz import TokenizerError
from tokviz.models.listing import models
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import load_named


def test_the_promised_names():
    promised = """gpt2 p50k_base cl100k_base o200k_base o200k_harmony llama3 llama4 mistral-v1
        mistral-v3 mistral-tekken bert-base-uncased bert-base-cased bert-base-multilingual-cased
        t5-small xlm-roberta-base roberta-base pythia smollm2 bytes characters words treebank"""
    assert set(promised.split()) <= set(NAMES)


@pytest.mark.parametrize("name", catalogue.entries())
def test_what_the_picker_says_is_what_the_engine_is(name):
    entry, loaded = catalogue.entries()[name], engine(name)
    assert (entry.algorithm, entry.vocab_size) == (loaded.algorithm, loaded.vocab_size)
    assert [file.find().stat().st_size for file in entry.files] == [f.size for f in entry.files]


def test_every_model_that_tiktoken_knows_has_an_entry():
    assert {model: catalogue.find(model).name for model in MODEL_TO_ENCODING} == MODEL_TO_ENCODING


def test_every_model_leads_to_its_tokenizer():
    own = [model for model in models().values() if not model.has_proxies]
    for names in ([m.key for m in own], [m.title for m in own], [m.name for m in own]):
        assert [(catalogue.find(name).name,) for name in names] == [m.tokenizers for m in own]


@pytest.mark.parametrize(
    ("model", "name"),
    {
        "gpt-4o-2024-08-06": "o200k_base",
        "gpt-4.1-nano-2031-01-01": "o200k_base",
        "gpt-4-32k-0613": "cl100k_base",
        "gpt-35-turbo-16k": "cl100k_base",
        "chatgpt-4o-latest": "o200k_base",
        "gpt-4-o-mini": "o200k_base",
        "ft:gpt-4.1-nano:acme::x1": "o200k_base",
        "ft:gpt-4.1-2025-04-14:acme:legal/v2:x1": "o200k_base",
        "ft:o4-mini-2025-04-16:acme::x1": "o200k_base",
        "ft:gpt-3.5-turbo-0125:acme::x1": "cl100k_base",
        "gpt-4.1-mini-2025-04-14.ft-0a1b": "o200k_base",
        "curie:ft-acme-2021-08-23": "r50k_base",
    }.items(),
)
def test_snapshots_and_fine_tunes_take_their_models_tokenizer(model, name):
    assert catalogue.find(model).name == name


@pytest.mark.parametrize(
    "name", ["o1-labs/model", "gpt-4-legal", "gpt-4-1-mini", "gpt-50", "ft:gpt-4.9:acme::x1"]
)
def test_a_name_that_only_begins_like_a_model_is_not_that_model(name):
    assert catalogue.find(name) is None


def test_a_fine_tune_of_a_closed_model_has_no_count():
    with pytest.raises(TokenizerError, match="No exact count"):
        load_named("ft:gpt-6-luna:acme::x1")


@pytest.mark.parametrize(
    ("typed", "name"),
    [("GPT-4o", "o200k_base"), ("Llama 3", "llama3"), ("google-t5/t5-small", "t5-small")],
)
def test_names_that_people_know(typed, name):
    assert catalogue.find(typed).name == name


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("gtp2", "gpt2"),
        ("cl100k", "cl100k_base"),
        ("lama-3", "llama3"),
        ("gpt-4o-production", "o200k_base"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(typed, nearest):
    with pytest.raises(TokenizerError, match=f"Did you mean .*{nearest}\\?"):
        load_named(typed)
