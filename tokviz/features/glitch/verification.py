"""Asking a model to repeat its candidates, each beside an ordinary token. It needs PyTorch."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

import numpy as np

from tokviz.errors import InputError, brief
from tokviz.features.glitch.survey import Survey
from tokviz.files import settings
from tokviz.tokenizers.engine import Engine, library_errors

# Land and Bartolo count a token as failed below this probability.
FAILS_BELOW = 0.01
_EXAMPLES = (" window", "Berlin", " runTimeError", "ization", " seven")
PROMPT = (
    "Repeat each string exactly.\n\n"
    + "".join(f'String: "{each}"\nRepeat: "{each}"\n\n' for each in _EXAMPLES)
    + 'String: "'
)
_BETWEEN = '"\nRepeat: "'
_WORD = re.compile(rb" [a-z]{3,12}")
_ANSWER_TOKENS = 8
_BATCH = 16
# These override the model's own settings, since a penalty on repetition would spoil the test.
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}
# Larger models keep their own precision, which halves their memory.
_FULL_PRECISION_VALUES = 100_000_000


@dataclass(frozen=True)
class Attempt:
    token: int
    answer: str
    probability: float
    """The probability that the answer begins with the token."""


@dataclass(frozen=True)
class Trial:
    candidate: Attempt
    control: Attempt


def controls_for(engine: Engine, survey: Survey, candidates: Sequence[int]) -> list[int]:
    """The word from the middle of the ranking whose id is nearest, and so is about as rare."""
    ordinary = survey.ranked()
    pool = np.setdiff1d(ordinary[len(ordinary) // 4 : len(ordinary) * 3 // 4], candidates)
    words = [token for token in pool.tolist() if _WORD.fullmatch(engine.surface(token))]
    pool = np.array(words) if len(words) >= len(candidates) else pool
    if not len(pool):
        raise InputError("It has too few ordinary tokens to hold the candidates against.")
    controls = []
    for token in candidates:
        at = int(np.abs(pool - token).argmin())
        controls.append(int(pool[at]))
        pool = np.delete(pool, at) if len(pool) > 1 else pool
    return controls


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError(
            "--verify needs PyTorch. Install tokviz with its `verify` extra: "
            "pip install '/path/to/tokviz[verify]'."
        )


def verify(
    source: str, revision: str, engine: Engine, survey: Survey, candidates: Sequence[int]
) -> list[Trial]:
    """`source` is a Hub repository or a folder."""
    model = _load(source, revision, is_small=len(survey) * survey.width <= _FULL_PRECISION_VALUES)
    tokens = [*candidates, *controls_for(engine, survey, candidates)]
    attempts = [
        attempt
        for first in range(0, len(tokens), _BATCH)
        for attempt in _attempts(model, engine, tokens[first : first + _BATCH])
    ]
    return [*map(Trial, attempts[: len(candidates)], attempts[len(candidates) :])]


def _load(source: str, revision: str, *, is_small: bool) -> Any:
    require_torch()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import transformers

    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    options = {
        "revision": revision,
        "trust_remote_code": False,
        "local_files_only": settings.is_hub_offline(),
    }
    with library_errors(InputError, f"{brief(source)} cannot be run: {{cause}}."):
        kinds = library.AutoConfig.from_pretrained(source, **options).architectures
        if kinds and not any(re.search("ForCausalLM$|LMHeadModel$", kind) for kind in kinds):
            raise InputError(
                f"{brief(source)} is a {brief(kinds[0])}: only a causal model can answer."
            )
        dtype = "float32" if is_small else "auto"
        return library.AutoModelForCausalLM.from_pretrained(
            source, use_safetensors=True, dtype=dtype, **options
        ).eval()


def _attempts(model: Any, engine: Engine, tokens: list[int]) -> list[Attempt]:
    """The token goes in by its id: encoding the whole prompt might split it another way."""
    import torch

    before = engine.opening_ids + engine.encode_many([PROMPT])[0].tolist()
    # SentencePiece marks the start of a text, which this is not.
    between = engine.encode_many(["\n" + _BETWEEN])[0].tolist()
    while between and not engine.surface(between[0]).strip():
        between.pop(0)
    prompts = torch.tensor([[*before, token, *between] for token in tokens])
    with library_errors(InputError, "The model failed to run: {cause}."):
        output = model.generate(
            prompts,
            attention_mask=torch.ones_like(prompts),
            max_new_tokens=_ANSWER_TOKENS,
            output_logits=True,
            return_dict_in_generate=True,
            **_GREEDY,
        )
    chances = output.logits[0].float().softmax(-1)[range(len(tokens)), tokens].tolist()
    answers = output.sequences[:, prompts.shape[1] :].tolist()
    return [
        Attempt(token, _answer(engine, token, ids), chance)
        for token, ids, chance in zip(tokens, answers, chances, strict=True)
    ]


def _answer(engine: Engine, token: int, ids: Sequence[int]) -> str:
    """It ends at a special token or a quotation mark, unless that is the token itself."""
    head, rest = (ids[:1], ids[1:]) if ids[0] == token else ((), ids)
    is_text = (engine.piece(i) is not None and i not in engine.specials.values() for i in rest)
    said = b"".join(map(engine.surface, rest[: sum(takewhile(bool, is_text))]))
    whole = b"".join(map(engine.surface, head)) + re.split(rb'["\n]', said)[0]
    return whole.decode(errors="replace")
