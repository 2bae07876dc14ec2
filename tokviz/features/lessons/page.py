"""Answers for the Lessons page."""

import asyncio
from functools import partial

from tokviz._threads import in_waiting_thread
from tokviz.errors import TokvizError
from tokviz.features.lessons.library import Entry, Library, answer_to, library
from tokviz.features.lessons.options import LessonExport, LessonRequest
from tokviz.features.lessons.worksheet import inline_html, prose_html, worksheet
from tokviz.files import guests
from tokviz.runtime import questions
from tokviz.runtime.questions import Link
from tokviz.ui.desks.base import Answer, Desk, Report
from tokviz.ui.workshop import Workshop


class LessonDesk(Desk):
    async def answer(self, question: LessonRequest, report: Report) -> Answer:
        found = await asyncio.to_thread(library)
        if question.lesson not in found.entries:
            return {"index": _index(found, question.lesson)}
        entry = found.entries[question.lesson]
        place = min(question.step, len(entry.lesson.step) - 1)
        step = _step(entry, place)
        if question.revealed:
            await report({"progress": {"step": step}})
            asked = entry.lesson.step[place]
            try:
                answer = await _computed(self._workshop, entry, place)
            except TokvizError as error:
                return {"step": step | {"problem": str(error)}}
            step["answer"] = {
                "text": answer.text,
                "working": answer.working,
                "explainHtml": prose_html(asked.question.explain),
                **answer.key.mark(question.guess)._asdict(),
            }
            step["widget"] = _framed(asked.reveal or asked.question.view())
        return {"step": step}


def _index(found: Library, missing: str) -> Answer:
    problems = [] if guests.serving.get() else found.problems
    lessons = [
        {
            "key": key,
            "title": entry.lesson.title,
            "summaryHtml": inline_html(entry.lesson.summary),
            "minutes": entry.lesson.minutes,
            "steps": len(entry.lesson.step),
            "isOwn": entry.is_own,
        }
        for key, entry in sorted(found.entries.items(), key=lambda each: not each[1].is_own)
    ]
    unknown = [f"There is no lesson called “{missing}”, or its file has a mistake."] * bool(missing)
    return {"lessons": lessons, "problems": [*unknown, *problems]}


def _framed(link: Link | None) -> str | None:
    return f"{link.page}?{link.query}" if link else None


def _step(entry: Entry, place: int) -> Answer:
    lesson, step = entry.lesson, entry.lesson.step[place]
    return {
        "lessonTitle": lesson.title,
        "titles": [each.title for each in lesson.step],
        "place": place,
        "textHtml": prose_html(step.text),
        "askHtml": inline_html(step.question.ask),
        "options": step.question.options,
        "takes": step.question.takes,
        "widget": _framed(step.widget),
        "worksheetNote": "a student’s copy, without answers"
        if guests.serving.get()
        else "to print, with an answer key",
        "further": {"href": lesson.further.href, "page": lesson.further.page},
    }


async def _computed(workshop: Workshop, entry: Entry, place: int) -> questions.Answer:
    """Once for a whole class, which reveals it at the same moment."""
    question = entry.lesson.step[place].question
    engines = {n: (await workshop.shelf.get(n)).engine for n in question.tokenizer_names}
    work = partial(in_waiting_thread, answer_to, entry, place, engines)
    return await workshop.results.once(("answer", question.model_dump_json()), work)


async def worksheet_download(wanted: LessonExport, workshop: Workshop) -> str:
    entry = (await asyncio.to_thread(library)).get(wanted.lesson)
    if guests.serving.get():
        return worksheet(wanted.lesson, entry.lesson, None)
    answers = [await _computed(workshop, entry, n) for n in range(len(entry.lesson.step))]
    return worksheet(wanted.lesson, entry.lesson, answers)
