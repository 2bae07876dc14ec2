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


@pytest.mark.parametrize(
    "name", ["token_embedding.weight", "text_model.embeddings.token_embedding.weight"]
)
def test_other_names_for_the_embeddings(name, mirror):
    tensors = {"position_embedding.weight": np.ones((77, toy.WIDTH)), name: toy.weights(tied=True)}
    toy.serve(mirror, replaced(toy.safetensors(tensors)))
    assert fetch().matrix.tensor.name == HubModel("owner/toy").kept().matrix.tensor.name == name


def test_the_files_that_macos_adds_are_passed_over(tmp_path):
    weights = toy.model_files()["model.safetensors"]
    files = {"weights.safetensors": weights, "._weights.safetensors": b"\0\5\26\7Mac OS X"}
    assert in_folder(toy.save(tmp_path, files)).matrix.path.name == "weights.safetensors"


@pytest.mark.parametrize(
    ("other_rows", "config", "ids"),
    [
        (32, {}, None),
        (999, {"vocab_size": toy.ROWS}, None),
        (32, {"vocab_size": 32, "text_config": {"vocab_size": toy.ROWS}}, None),
        (999, {"vocab_size": 999}, toy.TOKENS),
    ],
)
def test_of_two_matrices_the_vocabularys_is_taken(other_rows, config, ids, tmp_path):
    other = np.ones((other_rows, toy.WIDTH))
    tensors = {"codec.wte.weight": other, toy.INPUT: toy.weights(tied=True)}
    files = toy.model_files(**config) | {"model.safetensors": toy.safetensors(tensors)}
    assert in_folder(toy.save(tmp_path, files), ids).matrix.tensor.name == toy.INPUT


def test_a_quantized_model_with_float_embeddings_is_read(tmp_path):
    tensors = {toy.INPUT: toy.weights(tied=False), "model.layers.0.qweight": np.ones((4, 4))}
    files = toy.model_files(quantization_config={"bits": 4})
    files["model.safetensors"] = toy.safetensors(tensors, "I8", **{toy.INPUT: "F32"})
    assert np.array_equal(values(in_folder(toy.save(tmp_path, files))), toy.weights(tied=False))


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
        "embeddings are quantized": toy.model_files(quantization_config={"bits": 4})
        | {"model.safetensors": toy.safetensors({"wte.qweight": np.ones((2, 2))}, "I8")},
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
