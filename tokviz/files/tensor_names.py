"""Which of a model's tensors are its token embeddings and its output layer."""

import re
from collections.abc import Callable, Collection

Shape = tuple[int, ...]
ShapeOf = Callable[[str], Shape]

# The more telling names come first.
_INPUTS = (
    *("wte", "embed_in", "embed_tokens", "word_embeddings", "shared", "tok_embeddings"),
    *("tokens_embed", "word_embedding", "token_embedding", "token_embeddings", "tok_emb"),
    *("embed_text_tokens", "text_embed_tokens", "input_embedding", "transformer.w"),
    *("embeddings", "embedding", "embed", "emb"),
)
_OUTPUT = re.compile(
    r"(^|\.)(\w*lm_head|lm_head\.(linear|out_proj)|head|embed_out|decoder|output|output_layer|output_projection"
    r"|proj_out|vocab_projector|lm_loss)\.q?weight(_packed)?$"
)
_NOT_TEXT = re.compile("vision|visual|audio|image")
_IN_A_LAYER = re.compile(r"\.\d+\.")
_NOT_AN_OUTPUT = re.compile("(?<!un)emb|wte|wpe|pos|shared|norm")


def input_name(names: Collection[str], shape_of: ShapeOf, ids: int | None) -> str | None:
    """Of several matrices, the one whose rows are nearest to `ids`, or else the longest."""
    places = {
        name: place
        for place, ending in enumerate(_INPUTS)
        for name in names
        if f".{name}".endswith(f".{ending}.weight") and not _NOT_TEXT.search(name)
    }

    def preference(name: str) -> tuple[int, ...]:
        shape = shape_of(name)
        rows = shape[0] if shape else 0
        misfit = abs(rows - ids) if ids else -rows
        # Where an encoder and a decoder each have one, the decoder's is the one that may be tied.
        return len(shape) != 2, misfit, places[name], "encoder" in name, len(name)

    return min(places, key=preference, default=None)


def output_name(names: Collection[str], shape_of: ShapeOf, embeddings: str) -> str | None:
    """The stored layer that gives a score for each token, if one has a usual name."""
    shape, parents = shape_of(embeddings), set(embeddings.split("."))

    def scores_tokens(name: str) -> bool:
        """A classifier's layer has such a name too, but few rows. A `qweight` lies on its side."""
        own = shape_of(name)
        return len(own) == 2 and 2 * own[1 if name.endswith(".qweight") else 0] >= shape[0]

    fitting = [n for n in _outside_layers(names) if _OUTPUT.search(n) and scores_tokens(n)]
    # An encoder's own embeddings are tied only if they are also the decoder's.
    fitting = fitting or [n for n in names if n == embeddings.replace("encoder", "decoder")]
    return max(
        (name for name in fitting if name != embeddings),
        key=lambda name: (shape_of(name) == shape, len(parents.intersection(name.split(".")))),
        default=None,
    )


def same_shaped_name(names: Collection[str], shape_of: ShapeOf, embeddings: str) -> str | None:
    """What must be the output layer, where that has an unusual name."""
    others = (n for n in _outside_layers(names) if n != embeddings and not _NOT_AN_OUTPUT.search(n))
    return next((name for name in others if shape_of(name) == shape_of(embeddings)), None)


def _outside_layers(names: Collection[str]) -> list[str]:
    return [name for name in names if not _IN_A_LAYER.search(name) and not _NOT_TEXT.search(name)]
