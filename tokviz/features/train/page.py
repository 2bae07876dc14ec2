"""The Train page: from a corpus to its animation's script, an offline copy, or the tokenizer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tokviz._limits import MAX_ANIMATED_BYTES
from tokviz.errors import InputError
from tokviz.features.train import jobs
from tokviz.features.train.options import CORPORA, Options
from tokviz.features.train.questions import Merge
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.tokenizers.split import to_utf8

# Training on a character weighs as much as splitting this many, so only toy corpora get a thread.
_WEIGHT_OF_A_CHAR = 25


async def _run(job: Callable[..., str], options: Options, session: Session, *more: object) -> str:
    """The job is not given the player's place, so that a class's equal requests share one run."""
    if len(to_utf8(options.text)) > MAX_ANIMATED_BYTES:
        raise InputError(
            f"The corpus is over the animation’s limit of {MAX_ANIMATED_BYTES // 1000} KB. "
            "Use a part of it, or the command “tokviz train”."
        )
    size = _WEIGHT_OF_A_CHAR * len(options.text)
    with session.progress("Training…"):
        return await session.run(job, options.text, options.setup(), *more, size=size)


async def answer(options: Options, session: Session) -> Reply:
    return Reply(script=await _run(jobs.script_json, options, session))


async def as_offline_page(options: Options, session: Session) -> str:
    return await _run(jobs.offline_page, options, session, options.word, options.quiz)


def _preset(**given: Any) -> dict[str, Any]:
    """The browser keeps Unigram's limit apart, as `pieces`, so that a change of tab loses none."""
    return {**Options(**given).model_dump(), "pieces": Options(**given, algorithm="unigram").merges}


page = Page(
    "train",
    label="Train",
    title="How does a tokenizer learn its vocabulary?",
    options=Options,
    answer=answer,
    exports={"json": partial(_run, jobs.tokenizer_file), "html": as_offline_page},
    questions=[Merge],
    data=lambda: {
        "corpora": [
            {"title": corpus["title"], "tip": corpus["tip"], "preset": _preset(corpus=key)}
            for key, corpus in CORPORA.items()
        ],
        "ownPreset": _preset(text=""),
    },
    stock_texts=lambda: [
        text for each in CORPORA.values() for text in (each["text"], each["options"]["word"])
    ],
    styles=("shared/steps", "train/parts", "train/stage"),
    has_charts=False,
)
