import json

import numpy as np
import pytest

from tests import checkpoints as toy
from tokviz.files.checkpoints import HubModel, in_folder

HEAD, FLAG = "lm_head.weight", "tie_word_embeddings"
ROWS = toy.weights(tied=True)
OTHER = toy.weights(tied=False)
SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
TEXT = {"vocab_size": 40, "num_attention_heads": 2, "num_key_value_heads": 2, **SIZES}
VISION = {"model_type": "clip_vision_model", "num_attention_heads": 2, "image_size": 32, **SIZES}
T5 = {"vocab_size": 40, "d_model": 16, "d_ff": 16, "d_kv": 4, "num_layers": 1, "num_heads": 2}


def files_with(tensors, config=None, **dtypes):
    weights = toy.safetensors({toy.INPUT: ROWS, **tensors}, **dtypes)
    return {"config.json": json.dumps(config or {}).encode(), "model.safetensors": weights}


@pytest.mark.parametrize(
    ("files", "is_tied"),
    [
        (files_with({HEAD: OTHER}, {FLAG: True}), False),
        (files_with({HEAD: ROWS[:-8]}, {FLAG: True}), False),
        (files_with({HEAD: ROWS}, {FLAG: False}), False),
        (files_with({}, {"model_type": "our-own", "text_config": {FLAG: False}}), False),
        (files_with({}, {FLAG: False, "text_config": {FLAG: True}}), True),
        (files_with({"head.weight": OTHER}), False),
        (files_with({"head.weight": ROWS}), True),
        (files_with({"head.weight": OTHER[:2]}), True),
        (files_with({"to_logits.weight": OTHER}), False),
        (files_with({HEAD: ROWS}, **{HEAD: "BF16"}), True),
        (files_with({HEAD: ROWS}, {FLAG: True}, **{HEAD: "F16", toy.INPUT: "BF16"}), True),
        (files_with({HEAD: ROWS * 1.05}, **{HEAD: "BF16"}), False),
        (files_with({HEAD: OTHER}, **{HEAD: "I8"}), False),
        (files_with({HEAD: ROWS}, {FLAG: True}, **{HEAD: "I8"}), True),
    ],
    ids=lambda value: "" if isinstance(value, dict) else None,
)
def test_tying_from_the_settings_and_the_tensors(files, is_tied, mirror, tmp_path):
    toy.serve(mirror, files)
    assert in_folder(toy.save(tmp_path, files)).is_tied is is_tied
    assert HubModel("owner/toy").plan().is_tied is is_tied


def test_one_changed_number_unties_a_folder(tmp_path):
    head = ROWS.copy()
    head[100, 3] += 1e-5
    assert not in_folder(toy.save(tmp_path, files_with({HEAD: head}, {FLAG: True}))).is_tied


def test_a_tied_model_may_store_only_its_output_layer(tmp_path):
    files = files_with({}, {FLAG: True}) | {"model.safetensors": toy.safetensors({HEAD: ROWS})}
    found = in_folder(toy.save(tmp_path, files))
    assert found.is_tied
    assert np.array_equal(found.matrix.take([5]), ROWS[5:6])


def llava(top, inner):
    text = {"model_type": "llama", FLAG: inner, **TEXT}
    return {"model_type": "llava", "text_config": text, "vision_config": VISION, FLAG: top}


@pytest.mark.parametrize("head", ["absent", "same", "different"])
@pytest.mark.parametrize(
    ("architecture", "config"),
    [
        ("LlamaForCausalLM", {"model_type": "llama", **TEXT}),
        ("LlamaForCausalLM", {"model_type": "llama", FLAG: True, **TEXT}),
        ("GemmaForCausalLM", {"model_type": "gemma", "head_dim": 8, **TEXT}),
        ("RwkvForCausalLM", {"model_type": "rwkv", FLAG: True, **TEXT, "num_hidden_layers": 2}),
        ("T5ForConditionalGeneration", {"model_type": "t5", FLAG: False, **T5}),
        ("LlavaForConditionalGeneration", llava(top=False, inner=True)),
        ("LlavaForConditionalGeneration", llava(top=True, inner=False)),
        ("LlavaForConditionalGeneration", llava(top=False, inner=False)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.torch
def test_tying_is_what_transformers_loads(architecture, config, head, tmp_path):
    import transformers

    kind = getattr(transformers, architecture)
    toy.save(tmp_path, {"config.json": json.dumps(config).encode()})
    built = kind(transformers.AutoConfig.from_pretrained(tmp_path))
    output = next(n for n, layer in built.named_modules() if layer is built.get_output_embeddings())
    tensors = {name: values.numpy() for name, values in built.state_dict().items()}
    rows = built.get_input_embeddings().weight.detach().numpy()
    tensors[f"{output}.weight"] = rows + (head == "different")
    if head == "absent":
        del tensors[f"{output}.weight"]
    toy.save(tmp_path, {"model.safetensors": toy.safetensors(tensors)})
    model = kind.from_pretrained(tmp_path)
    is_tied = model.get_input_embeddings().weight is model.get_output_embeddings().weight
    assert in_folder(tmp_path).is_tied is is_tied
