import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests import checkpoints as toy
from tokviz import TokvizError
from tokviz.files import tensors
from tokviz.files.checkpoints import HubModel, in_folder
from tokviz.files.download import no_progress

WEIGHTS = "/owner/toy/resolve/main/model.safetensors"


def fetch():
    model = HubModel("owner/toy")
    return model.download(model.plan(), no_progress)


def values(embeddings):
    return np.vstack(list(embeddings.matrix.blocks()))


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize(("dtype", "error"), [("F32", 0), ("F16", 1e-3), ("BF16", 1e-2)])
def test_only_the_embeddings_are_read(dtype, error, sharded, mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(tensors, "_BLOCK_VALUES", 100)
    files = toy.model_files(tied=False, dtype=dtype, sharded=sharded, tie_word_embeddings=False)
    toy.serve(mirror, files)
    found = fetch()
    np.testing.assert_allclose(values(found), toy.weights(tied=False), rtol=error, atol=error / 100)
    assert mirror.sent < found.matrix.tensor.size + 1_000
    assert HubModel("owner/toy").kept() == found
    assert np.array_equal(values(in_folder(toy.save(tmp_path, files))), values(found))


def test_the_kept_file_is_safetensors_and_a_damaged_one_is_not_used(mirror):
    toy.serve(mirror, toy.model_files())
    path = fetch().matrix.path
    assert np.array_equal(load_file(path)[toy.INPUT], toy.weights(tied=True))
    path.write_bytes(path.read_bytes()[:-1])
    assert HubModel("owner/toy").kept() is None


@pytest.mark.parametrize("tied", [False, True])
def test_without_a_setting_tying_is_told_from_the_output_layer(tied, tmp_path):
    assert in_folder(toy.save(tmp_path, toy.model_files(tied=tied))).is_tied is tied


def without(name):
    return {key: value for key, value in toy.model_files().items() if key != name}


def replaced(content):
    return toy.model_files() | {"model.safetensors": content}


def escaping():
    index = json.dumps({"weight_map": {toy.INPUT: "../../other"}}).encode()
    return without("model.safetensors") | {"model.safetensors.index.json": index}


@pytest.mark.parametrize(
    ("message", "files"),
    {
        "reads only safetensors": without("model.safetensors"),
        "It is quantized": toy.model_files(quantization_config={"bits": 4}),
        "stored as I8": toy.model_files(dtype="I8"),
        "Git LFS pointer": replaced(b"version https://git-lfs"),
        "cut short": replaced(toy.model_files(tied=False)["model.safetensors"][:140_000]),
        "Is it a text model": replaced(toy.safetensors({"conv.weight": np.ones((2, 2))})),
        "is no matrix": replaced(toy.safetensors({toy.INPUT: np.ones(4)})),
        "index.json is damaged": escaping(),
        "config.json is damaged": toy.model_files() | {"config.json": b"{"},
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_that_cannot_be_read(message, files, mirror, empty_machine, tmp_path):
    toy.serve(mirror, files)
    with pytest.raises(TokvizError, match=message):
        fetch()
    assert list(empty_machine.rglob("*embeddings*")) == []
    with pytest.raises(TokvizError, match=message):
        in_folder(toy.save(tmp_path, files))


@pytest.mark.parametrize(
    ("message", "answer", "send"),
    [
        ("gated", (401, {"X-Error-Code": "GatedRepo"}, b""), None),
        ("ignores range requests", toy.model_files()["model.safetensors"], None),
        ("cut short", None, lambda stream, body: stream.write(body[:1000])),
        ("not numbers", None, lambda stream, body: stream.write(b"\xff" * len(body))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_leaves_nothing(message, answer, send, mirror, empty_machine):
    toy.serve(mirror, toy.model_files(), send)
    mirror.files[WEIGHTS] = answer or mirror.files[WEIGHTS]
    with pytest.raises(TokvizError, match=message):
        fetch()
    assert list(empty_machine.rglob("*embeddings*")) == []
    toy.serve(mirror, toy.model_files())
    assert fetch().is_tied
