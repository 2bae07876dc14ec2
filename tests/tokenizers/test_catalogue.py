import pytest
from tiktoken.model import MODEL_PREFIX_TO_ENCODING, MODEL_TO_ENCODING

from tests.support import NAMES, engine
from tokviz import TokenizerError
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
    models = MODEL_TO_ENCODING | {f"{p}2031": name for p, name in MODEL_PREFIX_TO_ENCODING.items()}
    assert {model: catalogue.find(model).name for model in models} == models


@pytest.mark.parametrize(
    ("typed", "name"),
    [("GPT-4o", "o200k_base"), ("Llama 3", "llama3"), ("google-t5/t5-small", "t5-small")],
)
def test_names_that_people_know(typed, name):
    assert catalogue.find(typed).name == name


@pytest.mark.parametrize(
    ("typed", "nearest"), [("gtp2", "gpt2"), ("cl100k", "cl100k_base"), ("lama-3", "llama3")]
)
def test_a_misspelt_name_gets_the_nearest(typed, nearest):
    with pytest.raises(TokenizerError, match=f"Did you mean {nearest}\\?"):
        load_named(typed)
