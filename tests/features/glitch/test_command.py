import csv

import pytest

from tests import checkpoints as toy
from tests.commands import tokviz_here
from tests.support import tokviz


def rows(done):
    assert done.returncode == 0, done.stderr
    return list(csv.reader(done.stdout.decode().splitlines()))


def test_a_built_in_model_needs_no_network(mirror):
    head, first, *rest = rows(tokviz("glitch", "gpt2", "--top", "7", "--csv"))
    assert head == ["rank", "id", "token", "category", "indicator", "norm"]
    assert first[:4] == ["1", "40241", "InstoreAndOnline", "ordinary"]
    assert float(first[4]) == pytest.approx(0.00143921, abs=1e-5)
    assert (len(rest), rest[-1][2], mirror.requests) == (6, " RandomRedditor", [])
    assert b"ranking is weak" in tokviz("glitch", "smollm2").stderr


def test_a_folder_and_a_hub_model_agree(mirror, tmp_path):
    files = toy.model_files(sharded=True, dtype="F16")
    toy.serve(mirror, files)
    from_hub = tokviz_here("glitch", "owner/toy", "--csv", "--category", "all", "--top", "999")
    from_folder = tokviz_here(
        "glitch", toy.save(tmp_path, files), "--csv", "--category", "all", "--top", "999"
    )
    assert b"downloading the embeddings alone" in from_hub.stderr
    assert from_hub.stdout == from_folder.stdout
    assert b',"\'\r",byte,' in from_hub.stdout
    assert b",'=,byte," in from_hub.stdout
    assert "“zq”" in tokviz_here("glitch", tmp_path, "--top", "1").stdout.decode()


def test_a_folder_comes_before_the_model_of_its_name(mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gpt2").mkdir()
    toy.save(tmp_path / "gpt2", toy.model_files())
    shown = tokviz_here("glitch", "gpt2", "--top", "1").stdout.decode()
    assert ("in ./gpt2," in shown, "“zq”" in shown) == (True, True)


def test_mistakes_get_one_line(mirror):
    for arguments, cause in [
        (["owner/missing"], "no such model"),
        (["owner/toy", "--offline"], "offline mode"),
        (["./nowhere"], "no such folder"),
        (["~nowhere"], "no such folder"),
        (["gpt-4"], "no embeddings"),
        (["gpt2", "--top", "0"], "1 or more"),
    ]:
        done = tokviz_here("glitch", *arguments)
        assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1)
        assert cause in done.stderr.decode()


@pytest.mark.torch
def test_verify_runs_any_causal_model(tmp_path):
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = LlamaConfig(vocab_size=toy.ROWS, num_attention_heads=2, **sizes)
    LlamaForCausalLM(config).save_pretrained(tmp_path)
    toy.save(tmp_path, {"tokenizer.json": toy.tokenizer_json()})
    done = tokviz("glitch", tmp_path, "--verify", "--top", "1", "--csv")
    (found,) = csv.DictReader(done.stdout.decode().split("\n"))
    # Untrained, it finds every token about equally likely.
    assert float(found["probability"]) == pytest.approx(1 / toy.ROWS, rel=0.5)
    assert (found["control_id"] != found["id"], done.stderr) == (True, b"")
