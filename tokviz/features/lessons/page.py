"""The Lessons page: from a lesson's name and a step to its text, its widget and its answer."""

from functools import partial
from typing import Any

from tokviz._threads import in_waiting_thread
from tokviz.errors import TokvizError
from tokviz.features.lessons.library import Entry, Library, answer_to, library
from tokviz.features.lessons.options import Options
from tokviz.features.lessons.questions import QUESTIONS
from tokviz.features.lessons.worksheet import inline_html, prose_html, worksheet
from tokviz.files import guests
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.questions import Answer, Link
from tokviz.runtime.session import Session


async def answer(options: Options, session: Session) -> Reply:
    found = await in_waiting_thread(library)
    if options.lesson not in found.entries:
        return Reply(index=_index(found, options.lesson))
    entry = found.entries[options.lesson]
    place = min(options.step, len(entry.lesson.step)) - 1
    step, asked = _step(entry, place), entry.lesson.step[place]
    if not options.revealed:
        return Reply(step=step)
    await session.show_early(Reply(step=step))
    try:
        right = await _right_answer(session, entry, place)
    except TokvizError as error:
        return Reply(step=step | {"problem": str(error)})
    step["answer"] = {
        "text": right.text,
        "working": right.working,
        "explainHtml": prose_html(asked.question.explain),
        **right.key.mark(options.guess)._asdict(),
    }
    step["widget"] = _framed(asked.reveal or asked.question.view())
    return Reply(step=step)


def _index(found: Library, missing: str) -> dict[str, Any]:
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
    if missing:
        problems = [f"There is no lesson called “{missing}”, or its file has a mistake.", *problems]
    return {"lessons": lessons, "problems": problems}


def _framed(link: Link | None) -> str | None:
    return f"{link.page}?{link.query}" if link else None


def _step(entry: Entry, place: int) -> dict[str, Any]:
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


async def _right_answer(session: Session, entry: Entry, place: int) -> Answer:
    """It is worked out once for a whole class, which reveals it at the same moment."""
    question = entry.lesson.step[place].question
    engines = {name: (await session.tokenizer(name)).engine for name in question.tokenizer_names}
    work = partial(session.in_thread, answer_to, entry, place, engines)
    return await session.once(("answer", question.model_dump_json()), work)


async def as_worksheet(options: Options, session: Session) -> str:
    entry = (await in_waiting_thread(library)).get(options.lesson)
    if guests.serving.get():
        return worksheet(options.lesson, entry.lesson, None)
    answers = [await _right_answer(session, entry, n) for n in range(len(entry.lesson.step))]
    return worksheet(options.lesson, entry.lesson, answers)


page = Page(
    "lessons",
    label="Lessons",
    title="How do language models read?",
    options=Options,
    answer=answer,
    exports={"html": as_worksheet},
    questions=QUESTIONS,
    styles=("shared/figures",),
    has_charts=False,
)
