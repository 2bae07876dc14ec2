"""The Glitch tokens page: from a model's name to its ranked tokens, their charts and their CSV."""

from functools import partial

from cachetools import TTLCache

from tokviz._paths import read_toml
from tokviz.errors import InputError, TokenizerError, TokvizError
from tokviz.features.glitch import plots, tables
from tokviz.features.glitch.model import SurveyedModel, matches, shipped, surveyed
from tokviz.features.glitch.options import Options
from tokviz.features.glitch.questions import LeastTrained
from tokviz.features.glitch.survey import CATEGORY_NAMES, survey
from tokviz.models.weights import BUILT_IN, Source, picker_rows, source_of
from tokviz.render.panel import Panel
from tokviz.runtime.embeddings import embeddings_of
from tokviz.runtime.failures import OfferError
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.splitting import split_typed
from tokviz.runtime.tokenizer_store import check_open_to_visitor, with_engine
from tokviz.runtime.uploads import KEPT_SECONDS
from tokviz.tokenizers.split import Split

_KEPT_MODELS = 8
_EXAMPLES = read_toml("glitch/examples.toml")["example"]


class _HubModels(TTLCache[str, SurveyedModel]):
    def __init__(self) -> None:
        super().__init__(_KEPT_MODELS, KEPT_SECONDS)


async def _survey(source: Source, session: Session) -> SurveyedModel:
    embeddings = await embeddings_of(session, source, go=True)
    tokenizer = await session.tokenizer(source.key)
    with session.progress(f"Measuring {source.title}…"):
        found = await session.run(with_engine, tokenizer, survey, embeddings)
    model = surveyed(source.title, tokenizer.engine, embeddings, found)
    session.shared(_HubModels)[source.key] = model
    return model


async def _model(source: Source, session: Session) -> SurveyedModel:
    """The model with its vocabulary. A download of embeddings is first offered."""
    check_open_to_visitor(source.key)
    if source.key in BUILT_IN:
        tokenizer = await session.quiet().tokenizer(source.key)
        return await session.in_thread(shipped, source.key, tokenizer.engine)
    if model := session.shared(_HubModels).get(source.key):
        return model
    key, title = ("glitch", source.key), f"Examining {source.title}"
    try:
        if not (session.orders.go or session.has_run(key)):
            await embeddings_of(session, source, go=False)
        # It is a run so that a search or a change of view does not start the download again.
        return await session.in_background(key, title, partial(_survey, source))
    except TokvizError as error:
        raise TokenizerError(f"Cannot examine {source.title}. {error}") from error


async def answer(options: Options, session: Session) -> Reply:
    try:
        source = source_of(options.model)
    except InputError as error:  # With this code, the page offers to choose another.
        raise TokenizerError(str(error)) from error
    if session.orders.paused:
        raise OfferError("Stopped", "No part of a download is kept.", "Start again")
    if source.key in BUILT_IN and options.view != "scan" and not session.loaded(source.key):
        # The shipped figures are drawn at once, and the tokens' texts follow.
        figures = await session.in_thread(shipped, source.key)
        by_id = await session.in_thread(_reply, figures, options)
        if not session.failure(source.key):
            await session.show_early(by_id)
        try:
            await session.quiet().tokenizer(source.key)
        except TokenizerError as error:
            session.include(lack=f"Most tokens are shown by id alone. {error}")
            return by_id
    model, split = await _model(source, session), None
    if options.view == "scan":
        split, _ = await split_typed(session, await session.tokenizer(source.key), options.text)
    return await session.in_thread(_reply, model, options, split)


def _reply(model: SurveyedModel, options: Options, split: Split | None = None) -> Reply:
    ranking = options.ranking
    hits = matches(model, options.search) if options.search else []
    listed = model.survey.ranked(ranking, options.only)[:1].tolist()
    chosen = [t for t in [options.token] if t is not None and t < len(model.survey)]
    token = [*chosen, *hits, *listed, 0][0]
    is_missed = options.search and not (hits or chosen)
    counts = model.survey.category_counts()
    categories = {key: f"{name} ({counts[key]:,})" for key, name in CATEGORY_NAMES.items()}
    reply = Reply(
        tables.scan_panel(model, split) if split is not None else _panel(model, options, token),
        list=tables.list_html(model, ranking, options.only),
        detail=tables.miss_html(model, options.search)
        if is_missed
        else tables.token_html(model, ranking, token, hits),
        fame=tables.fame_html(model, ranking),
        categories={**categories, "all": "All rows"},
    )
    key = f"{model.title} {model.engine is not None}"
    if options.view in ("indicator", "ids") and options.held_points != key:
        reply["points"] = {"key": key, **plots.points(model)}
    return reply


def _panel(model: SurveyedModel, options: Options, token: int) -> Panel:
    match options.view:
        case "histogram":
            return plots.histogram_panel(model, options.ranking, token)
        case "indicator":
            return plots.indicator_panel(model, options.ranking, token)
        case "ids":
            return plots.by_id_panel(model, options.ranking, token)
        case "effect":
            return tables.effect_panel(model, options)
    return tables.method_panel(model)


async def as_csv(options: Options, session: Session) -> str:
    source = source_of(options.model)
    try:
        model = await _model(source, session)
    except OfferError as offer:
        raise InputError(f"The embeddings of {source.title} are not downloaded yet.") from offer
    tokens = model.survey.ranked(options.ranking, options.only).tolist()
    return await session.in_thread(lambda: tables.records(model, tokens, options.ranking).csv())


page = Page(
    "glitch",
    label="Glitch tokens",
    title="Which tokens has a model hardly learned?",
    options=Options,
    answer=answer,
    exports={"csv": as_csv},
    questions=[LeastTrained],
    data=lambda: {"models": picker_rows(), "examples": _EXAMPLES},
    stock_texts=lambda: [example["text"] for example in _EXAMPLES],
)
