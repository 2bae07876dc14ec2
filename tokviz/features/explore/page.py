"""The Explore page: from a text, or from ids, to its tokens, their counts and their explanation."""

from functools import lru_cache, partial

from pydantic import BaseModel

from tokviz._paths import read_toml
from tokviz.errors import InputError
from tokviz.features.explore.details import details_html
from tokviz.features.explore.options import Explanation, Options
from tokviz.features.explore.pipeline import pipeline_answer
from tokviz.features.explore.replay import telling_token
from tokviz.features.explore.stream import stream_answer
from tokviz.features.explore.word import word_answer
from tokviz.render import document, records
from tokviz.render.blocks import VIEWS, open_view, token_before
from tokviz.render.legend import legend_html
from tokviz.render.markup import TABLE_HEAD, line_html
from tokviz.runtime.options import Place
from tokviz.runtime.page import Download, LookUp, Page, Reply
from tokviz.runtime.session import Message, Session
from tokviz.runtime.splitting import for_keystroke, split_typed
from tokviz.runtime.windows import Window, byte_offset, fill_window
from tokviz.tokenizers.engine import Engine, caveat_field, no_ids
from tokviz.tokenizers.ids import parse_ids, split_ids
from tokviz.tokenizers.split import Split
from tokviz.tokenizers.summary import RoundTrip, Summary, count

_EXAMPLES = read_toml("explore/examples.toml")["example"]
_UNEXPLAINED = (
    "Anthropic does not publish how Claude cuts or decodes a text, so there are no steps to show. "
    "To see them, choose another tokenizer."
)
# The first difference seldom changes from one key to the next.
_passage_html = lru_cache(maxsize=1_024)(line_html)


class _OnScreen:
    """The last split. Look-ups are about it, and the next key encodes only what it changes."""

    split: Split
    is_typed = False
    """It is false for pasted ids, which no split has made."""


async def _split(options: Options, session: Session) -> tuple[Split, Summary]:
    tokenizer, last = await session.tokenizer(options.tokenizer), session.memory(_OnScreen)
    if options.ids is not None:
        return await for_keystroke(_decode, tokenizer.engine, options.ids)
    earlier = last.split if last.is_typed else None
    return await split_typed(session, tokenizer, options.text, options.splitting, earlier)


def _decode(engine: Engine, ids: str) -> tuple[Split, Summary]:
    split = split_ids(engine, parse_ids(ids))
    return split, Summary(count(split), RoundTrip(split.text.encode() == split.data), ())


async def answer(options: Options, session: Session) -> Reply:
    split, summary = await _split(options, session)
    shown, trip = session.memory(_OnScreen), summary.round_trip
    shown.split, shown.is_typed = split, options.ids is None
    token = token_before(split, byte_offset(split.text, options.caret)) if shown.is_typed else None
    return Reply(
        counts=vars(summary.counts),
        roundTrip={
            "lossless": trip.lossless,
            "changes": trip.changes,
            "beforeHtml": _passage_html(trip.before),
            "afterHtml": _passage_html(trip.after),
        },
        hasIds=split.engine.has_ids,
        hints=[vars(hint) for hint in summary.hints],
        legendHtml=legend_html(split),
        windows=[_filled(split, window, token) for window in options.windows],
        caretToken=token,
    )


def _filled(split: Split, window: Window, caret_token: int | None) -> Message | None:
    if window.view not in VIEWS:
        return None
    token = caret_token if window.token is None else window.token
    view = open_view(split, window.view, reveal=window.reveal)
    return fill_window(view, window, token if (token or 0) < len(split) else None)


async def _scroll(window: Window, session: Session) -> Message | None:
    return _filled(session.memory(_OnScreen).split, window, None)


class _Inspect(BaseModel):
    token: Place


async def _inspect(request: _Inspect, session: Session) -> Message | None:
    split, token = session.memory(_OnScreen).split, request.token
    if token >= len(split):
        return None
    return {"html": details_html(split, token), "byte": _word_byte(split, token)}


def _word_byte(split: Split, token: int) -> int:
    """A place in the token's word under any tokenizer, which a space in front of it is not."""
    start, end = int(split.spans.starts[token]), int(split.spans.ends[token])
    return end - len(split.data[start:end].lstrip() or split.data[start:end])


class _Explain(BaseModel):
    """It is about a token, or the token at a byte, or else one that tokviz picks."""

    why: Explanation
    token: Place | None = None
    byte: Place | None = None
    variant: Place | None = None
    """A near miss to replay in place of the word."""


async def _explain(request: _Explain, session: Session) -> Message | None:
    shown = session.memory(_OnScreen)
    if not len(shown.split):
        return None
    if not shown.split.engine.has_ids:
        raise InputError(_UNEXPLAINED)
    if not shown.is_typed and request.why != "stream":
        raise InputError(
            "These ids were pasted, so no split made them. "
            "Press “Edit as text” to see how their text is split."
        )
    return await for_keystroke(_explanation, shown.split, request)


def _explanation(split: Split, request: _Explain) -> Message:
    if request.byte is not None:
        token = token_before(split, request.byte + 1) or 0
    elif request.token is not None:
        token = min(request.token, len(split) - 1)
    else:
        token = telling_token(split)
    place = {"token": token, "byte": _word_byte(split, token)}
    if request.why == "word":
        return place | word_answer(split, token, request.variant)
    return place | (pipeline_answer if request.why == "pipeline" else stream_answer)(split, token)


async def _as_file(kind: str, options: Options, session: Session) -> Download:
    split, summary = await _split(options, session)
    engine = split.engine
    match kind:
        case "csv":
            return records.csv_chunks(split)
        case "json":
            return records.json_chunks(split, **caveat_field(engine))
        case "html":
            write = partial(document.page_html, reveal=options.whitespace)
            return await session.in_thread(write, split, summary)
        case "ids":
            if not engine.has_ids:
                raise InputError(no_ids(engine.name, "there are none to copy"))
            return await session.in_thread(str, split.spans.ids.tolist())
    return split.text


page = Page(
    "explore",
    label="Explore",
    title="How does a model split your text?",
    options=Options,
    answer=answer,
    exports={kind: partial(_as_file, kind) for kind in ("csv", "json", "html", "ids", "text")},
    look_ups={
        "window": LookUp(Window, _scroll),
        "inspect": LookUp(_Inspect, _inspect),
        "explain": LookUp(_Explain, _explain, is_slow=True),
    },
    data=lambda: {"examples": _EXAMPLES, "tableHeadHtml": TABLE_HEAD},
    stock_texts=lambda: [example["text"] for example in _EXAMPLES],
    styles=("shared/steps", "explore/why"),
    has_charts=False,
)
