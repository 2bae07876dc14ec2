import asyncio
import json

import pytest

from tests.sessions import answer, export, run, services
from tests.support import tokviz
from tokviz import InputError
from tokviz.features.train import jobs
from tokviz.features.train import page as train
from tokviz.features.train.options import CORPORA, Options
from tokviz.runtime.session import Session


def script(**options):
    return json.loads(answer("train", **options)["script"])


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_each_corpus_brings_options_that_the_algorithm_takes(algorithm):
    for key, corpus in CORPORA.items():
        limit = corpus["unigram" if algorithm == "unigram" else "options"]["merges"]
        assert script(corpus=key, algorithm=algorithm)["setup"]["limit"] == limit


@pytest.mark.parametrize("corpus", CORPORA)
def test_every_shipped_corpus_takes_all_its_merges(corpus):
    assert len(script(corpus=corpus)["steps"]) == CORPORA[corpus]["options"]["merges"]


def test_a_corpus_over_the_animations_limit_is_refused():
    with pytest.raises(InputError, match="200 KB"):
        answer("train", text="a " * 100_001)


def test_a_larger_share_to_prune_takes_fewer_rounds():
    slow, fast = (script(corpus="code", algorithm="unigram", prune=share) for share in (25, 60))
    assert len(slow["frames"]) > len(fast["frames"])


def test_a_link_overrides_its_corpus_and_an_own_text_has_none():
    stock = Options.from_link([("vocab_size", "15")]).setup()
    own = Options.from_link([("text", "a b"), ("corpus", "code")]).setup()
    assert (stock.marker, stock.stop, stock.limit) == ("_", "vocab_size", 15)
    assert (own.marker, own.unit, own.stop, own.limit) == ("", "characters", "merges", 20)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("corpus", "hugs", "Did you mean hug"), ("beat", "4", "There are 0, 1, 2 and 3")],
)
def test_a_wrong_link_is_explained(name, value, message):
    with pytest.raises(InputError, match=message):
        Options.from_link([(name, value)])


def test_the_download_is_the_tokenizer_that_the_command_saves(tmp_path):
    text, saved = CORPORA["low"]["text"], tmp_path / "tokenizer.json"
    tokviz("train", "--end-of-word", "_", "--merges", 10, "-o", saved, stdin=text.encode())
    assert export("train", "json") == saved.read_text(encoding="utf-8")


def test_the_offline_page_holds_its_modules_and_the_word_to_try():
    html = export("train", "html", word="slowest", quiz=True)
    assert '"slowest",true]' in html
    assert '"tokviz/train/stage.js":"data:text/javascript' in html


def test_only_a_markers_fault_has_the_markers_code():
    for text, code in [("a_b", "marker"), ("marker\t5\nhug\t4\nmarker\tx", "input")]:
        with pytest.raises(InputError, match="marker") as raised:
            answer("train", text=text, marker="_")
        assert raised.value.code == code


def test_a_class_at_different_steps_shares_one_run(monkeypatch):
    runs = []
    monkeypatch.setattr(jobs, "script_for", lambda text, setup: runs.append(text))

    async def ask_together():
        asking = (train.answer(Options(step=step), Session(services())) for step in range(5))
        await asyncio.gather(*asking)

    run(ask_together())
    assert runs == [CORPORA["low"]["text"]]
