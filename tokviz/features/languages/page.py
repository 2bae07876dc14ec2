"""The Languages page: from a parallel text and a view to its panel and the controls around it."""

import threading
from contextlib import suppress
from functools import cache, partial

from tokviz._limits import MAX_TYPED_BYTES
from tokviz._wording import joined, listing, megabytes, plural
from tokviz.errors import InputError, TokvizError
from tokviz.features.languages import downloads
from tokviz.features.languages.options import MONEY_VIEWS, Options, View
from tokviz.features.languages.premium_panels import facts_html
from tokviz.features.languages.questions import Premium
from tokviz.features.languages.sentence_panel import sample_html, sentence_panel
from tokviz.features.languages.tally import shipped_tallies, shipped_tokenizers
from tokviz.features.languages.views import Views, download_bytes, measure, open_study
from tokviz.models.listing import default_model, models
from tokviz.models.picker_rows import model_rows
from tokviz.models.prices import price_source, tariff
from tokviz.runtime.failures import OfferError
from tokviz.runtime.flores import check_flores, flores_sentences
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.session import Session
from tokviz.runtime.translations import TRANSLATIONS
from tokviz.tokenizers import catalogue
from tokviz.translations.parallel import phrasebook
from tokviz.translations.registry import WIDELY_SPOKEN, Language, known

_WARM_UP_SECONDS = 0.5


async def answer(options: Options, session: Session) -> Reply:
    views, view = Views(await open_study(options, session), options), options.view
    # The controls go with progress, offers and errors too, so they are right without the figures.
    session.include(controls=await session.in_thread(_controls, views))
    if not session.orders.paused:
        await _measure_missing(views, session)
    elif view == "sentence" or not views.is_ready(view):
        raise OfferError("Stopped", "What is measured so far is kept.", "Go on", agrees=False)
    if view == "sentence":
        return await _sentence(views, session)
    reply = await session.in_thread(_figures, views, view)
    _warm_up_soon()
    return await _with_sample(views, reply, session) if view == "premium" else reply


async def _measure_missing(views: Views, session: Session) -> None:
    study, view = views.study, views.options.view
    missing = views.to_measure(view, in_full=session.orders.in_full)
    key = ("measure", study, *views.needed(view), *views.wished(view))
    is_started, titles = session.has_run(key), [*map(study.title_of, missing)]
    if missing and not (study.own or is_started):
        await session.tokenizer(missing[0])  # A misspelt name should not cost a download.
        check_flores(session, f"To measure {joined(titles)}, tokviz needs its sentences")
    if missing or is_started:
        title = f"Measuring {study.title} under {listing(titles, 2)}"
        await session.in_background(key, title, partial(measure, study, missing))


async def _sentence(views: Views, session: Session) -> Reply:
    tokenizer, text = await session.tokenizer(views.tokenizer), views.study.own or phrasebook()
    if views.options.real and not views.study.own:
        text = await flores_sentences(session, "Its sentences are not part of tokviz")
    row = (views.options.sentence - 1) % text.rows
    panel = await session.in_thread(sentence_panel, views.selection, text, tokenizer, row)
    return Reply(panel, sentence=row + 1, sentences=text.rows)


def _figures(views: Views, view: View) -> Reply:
    reply = Reply(views.panel(view))
    if view in ("premium", "table"):
        reply["focus"] = views.focus.language.code
    if view == "premium":
        reply["facts"] = facts_html(views.selection, views.tokenizer, views.focus)
    if rest := views.to_measure(view, in_full=True):
        reply["more"] = f"Measure {plural(len(rest), 'more tokenizer')}"
        if size := download_bytes(rest):
            reply["more"] += f" (downloads {megabytes(size)})"
    return reply


async def _with_sample(views: Views, reply: Reply, session: Session) -> Reply:
    """The chart never waits for the example beside it, and no example is worth a download."""
    tokenizer, entry = session.loaded(views.tokenizer), catalogue.find(views.tokenizer)
    if not tokenizer and entry and not await session.in_thread(entry.download_bytes):
        await session.show_early(reply)
        with suppress(TokvizError):
            tokenizer = await session.quiet().tokenizer(views.tokenizer)
    if not tokenizer:
        return reply
    sample = await session.in_thread(sample_html, views.selection, tokenizer.engine, reply["focus"])
    completed = Reply(sample=sample)
    completed.update(reply)  # The job runner may have given `reply` to other requests too.
    return completed


@cache
def _warm_up_soon() -> None:
    """Once the first chart is up, read what the other tabs need, so that they open at once."""

    def read() -> None:
        tariff(models()[default_model()])
        for name in shipped_tokenizers():
            for tally in shipped_tallies(name).values():
                tally.totals()

    timer = threading.Timer(_WARM_UP_SECONDS, read)
    timer.daemon = True
    timer.start()


def _controls(views: Views) -> dict[str, object]:
    """assets/languages/types.d.ts describes them."""
    own, pricing = views.study.own, views.pricing
    controls: dict[str, object] = {
        "reference": views.selection.reference.code,
        "chosen": views.selection.codes,
    }
    if own:
        controls["own"] = {
            "languages": [*map(_chooser_row, own.languages.values())],
            "summary": f"{plural(own.rows, 'row')} in {plural(len(own.languages), 'language')}",
            "notes": own.notes,
        }

    def mix_row(code: str, share: str) -> dict[str, str]:
        remark = "" if code in views.study.languages else "not in this text"
        remark = "unticked" if pricing.is_unticked(code) else remark
        return {"code": code, "share": share, "name": pricing.name_of(code), "remark": remark}

    if views.options.view in MONEY_VIEWS:
        controls["sizesIn"] = pricing.selection.reference.name
        controls["mix"] = [mix_row(*row) for row in pricing.mix]
        with suppress(InputError):  # The answer says what is wrong with the model.
            controls["model"] = {"key": pricing.model.key, "title": pricing.model.title}
            if pricing.model.maker:
                controls["listed"] = tariff(pricing.model).rates._asdict()
        controls["priceSource"] = price_source()
    return controls


def _chooser_row(language: Language) -> dict[str, object]:
    words = (language.autonym, language.alias, language.code, language.tag.partition("-")[0])
    return {
        "code": language.code,
        "name": language.name,
        "words": [word for word in words if word],
        "countries": language.countries,
        "script": language.script,
        "regions": language.regions,
        "speakers": language.speakers,
    }


page = Page(
    "languages",
    label="Languages",
    title="What does the same message cost in other languages?",
    options=Options,
    answer=answer,
    exports={
        "csv": downloads.as_csv,
        "chart": downloads.as_chart,
        "xlsx": downloads.as_workbook,
        "html": downloads.as_report,
    },
    uploads=[TRANSLATIONS],
    questions=[Premium],
    data=lambda: {
        "languages": [*map(_chooser_row, known().values())],
        "widelySpoken": WIDELY_SPOKEN,
        "models": model_rows(for_chat_only=True),
        "typedBytes": MAX_TYPED_BYTES,
    },
)
