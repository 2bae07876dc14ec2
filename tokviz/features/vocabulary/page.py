"""The Vocabulary page: from its options to the chosen view, and to that view's downloads."""

from dataclasses import asdict
from functools import partial

from tokviz._limits import MAX_TYPED_BYTES
from tokviz.errors import InputError
from tokviz.features.vocabulary import views
from tokviz.features.vocabulary.domain import CORPUS
from tokviz.features.vocabulary.index import KINDS, SCRIPTS
from tokviz.features.vocabulary.options import LINK_PARAMETERS, LINKED_OPTIONS, Options
from tokviz.features.vocabulary.parameters import KNOWN_SHAPES
from tokviz.features.vocabulary.questions import QUESTIONS
from tokviz.features.vocabulary.trainers import ALGORITHMS
from tokviz.models.weights import picker_rows
from tokviz.render.panel import Panel
from tokviz.runtime.offers import stopped_offer
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.translations import TRANSLATIONS


async def answer(options: Options, session: Session) -> Reply:
    if session.orders.paused:
        # Work that was stopped before it became a run may not have been agreed to yet.
        raise stopped_offer(agrees=bool(session.orders.cancel))
    result = await views.BY_NAME[options.view](options, session)
    return Reply(result.panel, **result.fields)


async def as_chart(options: Options, session: Session) -> Panel:
    return (await views.BY_NAME[options.view](options, session)).panel


async def as_csv(options: Options, session: Session) -> str:
    if not (records := (await views.BY_NAME[options.view](options, session)).records):
        raise InputError("This view has no such download.")
    return await session.in_thread(lambda: records().csv())


async def as_tokenizer_json(options: Options, session: Session) -> str | bytes:
    if options.view == "extend":
        return await views.extended_files(options, session, zipped=False)
    return (await views.own_tokenizer(options, session)).source


async def as_held_out_text(options: Options, session: Session) -> str:
    return (await views.trainable_corpus(options, session)).held_out


page = Page(
    "vocabulary",
    label="Vocabulary",
    title="What is in a vocabulary, and what should be?",
    options=Options,
    answer=answer,
    exports={
        "chart": as_chart,
        "csv": as_csv,
        "json": as_tokenizer_json,
        "zip": partial(views.extended_files, zipped=True),
        "txt": as_held_out_text,
    },
    uploads=(CORPUS, TRANSLATIONS),
    questions=QUESTIONS,
    data=lambda: {
        "models": picker_rows(),
        "shapes": [*map(asdict, KNOWN_SHAPES)],
        "kinds": KINDS,
        "scripts": SCRIPTS[1:],
        "algorithms": ALGORITHMS,
        "termsBytes": MAX_TYPED_BYTES,
        "linkParameters": LINK_PARAMETERS,
        "linkedOptions": LINKED_OPTIONS,
    },
)
