"""The Compare page: one text under several tokenizers, or two versions of it under one."""

import asyncio
from typing import cast, get_args

from pydantic import BaseModel

from tokviz._limits import MAX_COMPARED, MAX_VERSION_BYTES
from tokviz._paths import read_toml
from tokviz.errors import TokenizerError, brief
from tokviz.features.compare import comparison, versions
from tokviz.features.compare.aligned import AlignedView, comparison_page, key_html, tracks_of
from tokviz.features.compare.columns import AlignedName
from tokviz.features.compare.comparison import Measured, Row, baseline_of, encode_speeds
from tokviz.features.compare.options import Options
from tokviz.features.compare.versions import SavingsView, Versions
from tokviz.runtime.failures import message_for
from tokviz.runtime.page import LookUp, Page, Reply
from tokviz.runtime.session import Message, Session
from tokviz.runtime.splitting import for_keystroke, split_typed
from tokviz.runtime.tokenizer_store import LoadedTokenizer, title_before_loading
from tokviz.runtime.windows import Window, byte_offset, fill_window
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.split import Split, to_utf8

# After this, the rows that are done are sent, and the page asks again for the rest.
_PATIENCE_SECONDS = 1.0
_OFFERS = read_toml("compare/examples.toml")


async def _measure(
    session: Session, tokenizer: LoadedTokenizer, text: str, options: Options, earlier: Split | None
) -> Measured:
    split, summary = await split_typed(session, tokenizer, text, options.splitting, earlier)
    return await for_keystroke(comparison.measured, split, summary, size=len(split.data))


class _RowWork:
    """It loads one row's tokenizer and splits the text, so that a slow row holds up no other."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tokenizer: LoadedTokenizer | None = None
        self._task: asyncio.Task[Row] | None = None
        self._input: object = None
        self._earlier: Split | None = None
        self._cannot_load = False

    def start(self, options: Options, session: Session) -> asyncio.Task[Row]:
        self.tokenizer = self.tokenizer or session.loaded(self.name)
        wanted = (options.text, options.splitting)
        if self._task is None or (wanted != self._input and not self._cannot_load):
            self.stop()
            self._input, self._task = wanted, asyncio.create_task(self._run(options, session))
        return self._task

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    @property
    def row(self) -> Row:
        return self._task.result() if self._task and self._task.done() else Row(*self._names())

    def _names(self) -> tuple[str, str]:
        if self.tokenizer:
            return self.tokenizer.engine.name, self.tokenizer.title
        if entry := catalogue.find(self.name):
            return entry.name, entry.title
        name = brief(title_before_loading(self.name))
        return name, name

    async def _run(self, options: Options, session: Session) -> Row:
        try:
            self.tokenizer = self.tokenizer or await session.tokenizer(self.name)
            result = await _measure(session, self.tokenizer, options.text, options, self._earlier)
        except Exception as error:
            self._cannot_load = isinstance(error, TokenizerError) and self.tokenizer is None
            return Row(*self._names(), error=message_for(error))
        self._earlier = result.split
        return Row(*self._names(), result)


class _OnScreen:
    """What look-ups are about, and the work on each row, which outlasts a request."""

    def __init__(self) -> None:
        self.work: dict[str, _RowWork] = {}
        self.rows: list[Row] = []
        self.versions: Versions | None = None

    def close(self) -> None:
        for work in self.work.values():
            work.stop()


async def answer(options: Options, session: Session) -> Reply:
    return await (_answer_versions if options.versions else _answer_rows)(options, session)


def _start_rows(options: Options, session: Session) -> list[tuple[_RowWork, asyncio.Task[Row]]]:
    to_utf8(options.text)  # A fault of the text is no row's fault.
    kept, quiet = session.memory(_OnScreen).work, session.quiet()
    for name, work in list(kept.items()):
        if name not in options.tokenizer or (session.orders.retry and work.row.error):
            kept.pop(name).stop()
    wanted = [kept.setdefault(name, _RowWork(name)) for name in options.tokenizer]
    return [(work, work.start(options, quiet)) for work in wanted]


async def _answer_rows(options: Options, session: Session) -> Reply:
    started, shown = _start_rows(options, session), session.memory(_OnScreen)
    if loaded := [task for work, task in started if work.tokenizer]:
        await asyncio.wait(loaded, timeout=_PATIENCE_SECONDS)
    rows = shown.rows = [work.row for work, _ in started]
    baseline = baseline_of(rows, options.baseline_index)
    shares, caret = comparison.bar_shares(rows), byte_offset(options.text, options.caret)
    return Reply(
        rows=[
            _describe(work, row, baseline, session) | {"bar": share}
            for (work, _), row, share in zip(started, rows, shares, strict=True)
        ],
        finding=comparison.heading(rows, baseline),
        caveat=comparison.caveat(rows),
        keyHtml=key_html(tracks_of(rows), options.view),
        windows=[_filled(shown, window, caret) for window in options.windows],
    )


def _describe(work: _RowWork, row: Row, baseline: Row, session: Session) -> Message:
    result = row.result
    return {
        "name": work.name,
        "tokenizer": work.tokenizer.describe() if work.tokenizer else None,
        "progress": None if result or row.error else session.loading_progress(work.name),
        "error": row.error,
        "figures": comparison.figures(row, baseline),
        "isAligned": row.is_aligned,
        "isBaseline": row is baseline,
        "understated": bool(result and result.is_understated),
        "missesText": bool(result and result.misses_text),
        "changes": result.summary.round_trip.changes if result else [],
    }


async def _pair_versions(options: Options, session: Session) -> tuple[Versions, str, str]:
    """It also gives the tokenizer's title, and any warning about its counts."""
    tokenizer = await session.tokenizer(options.tokenizer[0])
    versions.check_version(options.text, "The original")
    versions.check_version(options.revised, "The revision")
    last = session.memory(_OnScreen).versions
    earlier = (last.before, last.after) if last else (None, None)
    before = await _measure(session, tokenizer, options.text, options, earlier[0])
    after = await _measure(session, tokenizer, options.revised, options, earlier[1])
    sides = {"original": before, "revision": after}
    rows = [Row(side, f"{tokenizer.title} in the {side}", each) for side, each in sides.items()]
    paired = await for_keystroke(versions.compare_versions, before.split, after.split)
    return paired, tokenizer.title, comparison.count_caveat(rows)


async def _answer_versions(options: Options, session: Session) -> Reply:
    shown = session.memory(_OnScreen)
    shown.versions, _, warning = await _pair_versions(options, session)
    side = "after" if options.caret_in_revised else "before"
    caret = byte_offset(getattr(shown.versions, side).text, options.caret)
    line = shown.versions.pair_at(side, caret)
    return Reply(
        before=len(shown.versions.before),
        after=len(shown.versions.after),
        finding=versions.verdict(shown.versions),
        caveat=warning,
        windows=[_filled(shown, window, line) for window in options.windows],
    )


def _filled(shown: _OnScreen, window: Window, target: int | None) -> Message | None:
    if window.view == "savings" and shown.versions:
        return fill_window(SavingsView(shown.versions), window, target)
    if window.view not in get_args(AlignedName):
        return None
    view = AlignedView(tracks_of(shown.rows), cast(AlignedName, window.view))
    return fill_window(view, window, target)


async def _scroll(window: Window, session: Session) -> Message | None:
    return _filled(session.memory(_OnScreen), window, window.token)


class _Speeds(BaseModel):
    """It asks for the encode speed of each row on screen."""


async def _speeds(request: _Speeds, session: Session) -> Message:
    speeds = await session.in_thread(encode_speeds, session.memory(_OnScreen).rows)
    return {"speeds": list(map(comparison.speed, speeds))}


async def _whole_table(
    options: Options, session: Session
) -> tuple[list[Row], Row, list[float | None]]:
    rows = await asyncio.gather(*(task for _, task in _start_rows(options, session)))
    speeds = await session.in_thread(encode_speeds, rows)
    return rows, baseline_of(rows, options.baseline_index), speeds


async def as_csv(options: Options, session: Session) -> str:
    if not options.versions:
        return comparison.table_csv(*await _whole_table(options, session))
    paired, _, _ = await _pair_versions(options, session)
    return await session.in_thread(versions.savings_csv, paired)


async def as_html(options: Options, session: Session) -> str:
    if options.versions:
        paired = await _pair_versions(options, session)
        return await session.in_thread(versions.savings_page, *paired)
    table = await _whole_table(options, session)
    return await session.in_thread(comparison_page, *table, options.view)


page = Page(
    "compare",
    label="Compare",
    title="How do tokenizers, or two drafts, differ?",
    options=Options,
    answer=answer,
    exports={"csv": as_csv, "html": as_html},
    look_ups={"window": LookUp(Window, _scroll), "speed": LookUp(_Speeds, _speeds, is_slow=True)},
    data=lambda: {
        "presets": _OFFERS["preset"],
        "examples": _OFFERS["example"],
        "versions": _OFFERS["versions"],
        "columns": list(comparison.COLUMNS.items()),
        "savingsHeadHtml": versions.SAVINGS_HEAD,
        "mostRows": MAX_COMPARED,
        "versionBytes": MAX_VERSION_BYTES,
    },
    stock_texts=lambda: [
        *(offer["text"] for offer in _OFFERS["example"] + _OFFERS["preset"]),
        *_OFFERS["versions"].values(),
    ],
    styles=("compare/comparison",),
    has_charts=False,
)
