"""Answers for the Languages page."""

import asyncio
import threading
from contextlib import suppress
from functools import cache

from tokviz._wording import joined, listing, megabytes, plural
from tokviz.errors import InputError, TokvizError
from tokviz.features.languages import forms, shipped
from tokviz.features.languages.options import LanguagesRequest
from tokviz.features.languages.preparing import SENTENCES, Preparer, study_for
from tokviz.features.languages.ranking import facts_html
from tokviz.features.languages.sentences import sample_html, sentence_panel
from tokviz.features.languages.study import Scene
from tokviz.features.languages.views import Views, download_bytes
from tokviz.files.translations.parallel import phrasebook
from tokviz.files.translations.registry import Language
from tokviz.models.listing import default_model, models
from tokviz.models.prices import price_source, tariff
from tokviz.runtime.offers import OfferError, flores_offer
from tokviz.tokenizers import catalogue
from tokviz.ui.desks.base import Answer, Desk, Report

_WARM_UP_SECONDS = 0.5


def language_row(language: Language) -> dict[str, object]:
    """For the chooser."""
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


class LanguagesDesk(Desk):
    async def answer(self, question: LanguagesRequest, report: Report) -> Answer:
        self._workshop.runs.leave(question.tab, question.cancel)
        views = Views(await study_for(question, self._workshop), question)
        # The controls are right even while the figures are not there.
        controls = await asyncio.to_thread(_controls, views)

        async def tell(interim: Answer) -> None:
            await report({"progress": {**interim["progress"], "controls": controls}})

        preparer = Preparer(self._workshop, tell, question.tab)
        try:
            result = await self._result(views, question, preparer)
            if "facts" in result:
                result = await self._with_sample(views, result, controls, report)
        except InputError as error:
            result = {"problem": str(error)}
        except OfferError as offer:
            result = offer.answer
        finally:
            _warm_up_soon()
        return {**controls, **result, "runs": preparer.listed_runs()}

    async def _measure(self, views: Views, question: LanguagesRequest, preparer: Preparer) -> None:
        study, view = views.scene.study, question.view
        missing = views.to_measure(view, everything=question.measure_all)
        key = ("measure", study, *views.needed(view), *views.wished(view))
        is_started = preparer.has_run(key)
        if missing and not study.own:  # A misspelt name should not cost a download.
            await preparer.tokenizer(missing[0], study.title_of(missing[0]))
        reads_corpus = view == "sentence" and question.sentences == "corpus"
        is_agreed = question.download or is_started or preparer.has_run(SENTENCES)
        wants_corpus = not study.own and (missing or reads_corpus)
        if wants_corpus and not (is_agreed or self._workshop.studies.has_corpus()):
            raise _download_offer(views, missing)
        if missing or is_started:
            title = f"Measuring {study.title} under {listing([*map(study.title_of, missing)], 2)}"
            await preparer.run(key, title, lambda inner: inner.measure(study, missing))

    async def _result(self, views: Views, question: LanguagesRequest, preparer: Preparer) -> Answer:
        view = question.view
        if not question.paused:
            await self._measure(views, question, preparer)
        elif view == "sentence" or not views.is_ready(view):
            return {"offer": _resumption()}

        if view == "sentence":
            return await self._sentence(views, preparer)
        answer: Answer = {"panel": (await asyncio.to_thread(views.panel, view)).for_screen()}
        if view in ("premium", "table"):
            answer["focus"] = views.focus.language.code
        if view == "premium":
            facts = await asyncio.to_thread(facts_html, views.scene, views.tokenizer, views.focus)
            return {**answer, "facts": facts, "sample": ""}
        return {**answer, "more": await asyncio.to_thread(_offer_of_more, views)}

    async def _sentence(self, views: Views, preparer: Preparer) -> Answer:
        scene, choices = views.scene, views.choices
        held = await preparer.tokenizer(views.tokenizer, scene.study.title_of(views.tokenizer))
        is_real = scene.study.own or choices.sentences == "corpus"
        text = await preparer.sentences(scene.study) if is_real else phrasebook()
        row = choices.sentence % text.rows
        panel = await asyncio.to_thread(sentence_panel, scene, text, held.engine, held.title, row)
        return {
            "panel": panel.for_screen(),
            "sentence": row,
            "sentences": text.rows,
            "tokenizer": held.describe(),
        }

    async def _with_sample(
        self, views: Views, answer: Answer, controls: Answer, report: Report
    ) -> Answer:
        """The chart never waits for the example beside it, and no example is worth a download."""
        scene, shelf, name = views.scene, self._workshop.shelf, views.tokenizer
        code = views.focus.language.code
        held, entry = shelf.ready(name), catalogue.find(name)
        if not held and entry and not await asyncio.to_thread(entry.download_bytes):
            await report({"progress": {"early": {**controls, **answer}}})
            with suppress(TokvizError):
                held = await shelf.get(name)
        if held:
            answer["sample"] = await asyncio.to_thread(sample_html, scene, held.engine, code)
            answer["tokenizer"] = held.describe()
        return answer


@cache
def _warm_up_soon() -> None:
    """Once the first chart is up, read what the other tabs need, so that they open at once."""

    def read() -> None:
        tariff(models()[default_model()])
        for name in shipped.tokenizers():
            for tally in shipped.tallies(name).values():
                tally.totals()

    timer = threading.Timer(_WARM_UP_SECONDS, read)
    timer.daemon = True
    timer.start()


def _controls(views: Views) -> Answer:
    scene, own = views.scene, views.scene.study.own
    controls: Answer = {
        "reference": scene.reference.code,
        "chosen": scene.codes,
        "own": own
        and {
            "languages": [*map(language_row, own.languages.values())],
            "summary": f"{plural(own.rows, 'row')} in {plural(len(own.languages), 'language')}",
            "notes": own.notes,
        },
    }
    if views.choices.view in ("bill", "models"):
        controls["sizesIn"] = views.money.scene.reference.name
        controls["mix"] = [
            {
                **row.model_dump(),
                "name": forms.language_name(scene, row.code),
                "remark": _why_not_billed(scene, row.code),
            }
            for row in forms.mix_rows(scene, views.choices.money.mix)
        ]
        with suppress(InputError):  # The result says what is wrong.
            model = views.money.model
            controls["listed"] = tariff(model).rates._asdict() if model.prices else {}
            controls["priceSource"] = price_source()
    return controls


def _why_not_billed(scene: Scene, code: str) -> str:
    if forms.is_unticked(scene, code):
        return "unticked"
    return "" if code in scene.study.languages else "not in this text"


def _download_offer(views: Views, missing: list[str]) -> OfferError:
    titles = joined([views.scene.study.title_of(name) for name in missing])
    need = (
        f"To measure {titles}, tokviz needs its sentences"
        if missing
        else "Its sentences are not part of tokviz"
    )
    return flores_offer(need)


def _resumption() -> Answer:
    return {"title": "Stopped", "text": "What is measured so far is kept.", "action": "Go on"}


def _offer_of_more(views: Views) -> str:
    """The label of the button that measures a user's text under the remaining tokenizers."""
    view = views.choices.view
    rest = views.to_measure(view, everything=True)
    size = download_bytes(rest)
    label = f"Measure {plural(len(rest), 'more tokenizer')}"
    return (f"{label} (downloads {megabytes(size)})" if size else label) if rest else ""
