"""Small made-up models, as the files that the Hub would serve."""

import json
import re
import struct

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from tokviz.tokenizers.byte_spelling import spell

GLITCH, UNREACHABLE, PARTIAL, SPECIAL = 259, 260, 261, 262
TOKENS, ROWS, WIDTH = 263, 272, 16
INPUT = "model.embed_tokens.weight"


def tokenizer_json():
    pieces = [*(spell(bytes([byte])) for byte in range(256)), "ab", "cd", "abcd", "zq", "xyz"]
    pieces.append(spell("你".encode()[:2]))
    merges = [("a", "b"), ("c", "d"), ("ab", "cd"), ("z", "q"), tuple(pieces[-1])]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|end|>"])
    return tokenizer.to_str().encode()


def weights(*, tied):
    """The planted glitch is short when untied. Tied, it is long but points as unused rows do."""
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(ROWS, WIDTH)).astype(np.float32)
    untrained = [*range(0xF5, 0x100), *range(TOKENS, ROWS), GLITCH]
    rows[untrained] = 0.02 * rows[untrained] + (2 if tied else 0)
    return rows


def safetensors(tensors, dtype="F32", **dtypes):
    """`dtypes` gives some of the tensors another one, by name."""
    header, data = {}, b""
    for name, values in tensors.items():
        own = dtypes.get(name, dtype)
        raw = values.astype({"F32": "<f4", "F16": "<f2", "BF16": "<f4", "I8": "i1"}[own])
        raw = (raw.view("<u4") >> 16).astype("<u2") if own == "BF16" else raw
        offsets = [len(data), len(data := data + raw.tobytes())]
        header[name] = {"dtype": own, "shape": values.shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def model_files(*, tied=True, dtype="F32", sharded=False, **config):
    first = {"model.layers.0.weight": np.ones((2_000, WIDTH)), INPUT: weights(tied=tied)}
    second = {"lm_head.weight": weights(tied=True)}
    files = {"tokenizer.json": tokenizer_json(), "config.json": json.dumps(config).encode()}
    if not sharded:
        return files | {"model.safetensors": safetensors(first | second, dtype)}
    shards = {"model-2.safetensors": first, "model-1.safetensors": second}
    index = {"weight_map": {name: file for file, each in shards.items() for name in each}}
    files["model.safetensors.index.json"] = json.dumps(index).encode()
    return files | {file: safetensors(each, dtype) for file, each in shards.items()}


def save(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def serve(mirror, files, send=None):
    """As owner/toy, honouring ranges. `send` may take over the body of the embeddings' range."""
    mirror.sent = 0

    def ranged(content):
        def answer(handler):
            start, last = map(int, re.findall(r"\d+", handler.headers["Range"]))
            body = content[start : last + 1]
            mirror.sent += len(body)
            where = {"Content-Range": f"bytes {start}-{start + len(body) - 1}/{len(content)}"}
            if send and len(body) == ROWS * WIDTH * 4:
                handler.answer(206, {**where, "Content-Length": str(len(body))}, b"")
                send(handler.wfile, body)
            else:
                handler.answer(206, where, body)

        return answer

    for name, content in files.items():
        is_weights = name.endswith(".safetensors")
        mirror.files[f"/owner/toy/resolve/main/{name}"] = ranged(content) if is_weights else content
