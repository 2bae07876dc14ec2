"""Training as calls that a worker process can run, each of which gives the text of its answer."""

import json

from tokviz.features.train.animation import animation_page
from tokviz.features.train.script import script_for, train_for_animation
from tokviz.features.train.tokenizer_file import tokenizer_json
from tokviz.features.train.training import Setup


def training_answer(text: str, setup: Setup, wanted: str, trial: str, quiz: bool) -> str:
    if wanted == "json":
        return tokenizer_json(train_for_animation(text, setup))
    script = script_for(text, setup)
    return (
        animation_page(script, trial, quiz)
        if wanted == "html"
        else json.dumps(script, separators=(",", ":"))
    )
