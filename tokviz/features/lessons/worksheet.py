"""A lesson's prose as HTML, and the lesson on paper with its answer key."""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode

from tokviz._paths import read_asset
from tokviz.features.lessons.lesson_file import Lesson, Step
from tokviz.features.lessons.questions import Answer
from tokviz.render.document import standalone_page
from tokviz.render.markup import text_html

STUDENT_COPY = "This is a student’s copy, without answers. A teacher’s comes from the host link."


def inline_html(text: str) -> str:
    """Backticks mark a text to be tokenized. Nothing else is markup."""
    parts = re.split(r"`([^`\n]+)`", text.strip())
    return "".join(
        f"<code><bdi>{text_html(part, reveal=False)}</bdi></code>" if n % 2 else escape(part)
        for n, part in enumerate(parts)
    )


def prose_html(text: str) -> str:
    return "".join(
        f"<p>{inline_html(part)}</p>" for part in re.split(r"\n\s*\n", text) if part.strip()
    )


def worksheet(name: str, lesson: Lesson, answers: Sequence[Answer] | None) -> str:
    """Without `answers`, it has no key."""
    title, address = escape(lesson.title), escape(f"/lessons?{urlencode({'lesson': name})}")
    steps = "".join(map(_step_html, lesson.step))
    body = (
        f"<h1>{title}</h1>{prose_html(lesson.summary)}"
        "<p>Write each prediction first. Then follow that step in tokviz, at <code>"
        f"{address}</code>.</p>"
        f'<p class="tv-blank">Name: <i></i></p><ol>{steps}</ol>'
    )
    if answers is None:
        body += f"<p><small>{STUDENT_COPY}</small></p>"
    else:
        key = "".join(map(_answer_html, lesson.step, answers))
        body += f"<section><h1>Answer key: {title}</h1><ol>{key}</ol></section>"
    content = f"<style>{read_asset('lessons/worksheet.css')}</style><main>{body}</main>"
    return standalone_page(f"{lesson.title}: worksheet", content, "46rem")


def _step_html(step: Step) -> str:
    question = step.question
    options = "".join(f"<span>☐ {escape(option)}</span>" for option in question.options)
    guess = options or f"My prediction ({question.takes}): <i></i>"
    return (
        f"<li><h2>{escape(step.title)}</h2>{prose_html(step.text)}"
        f"<p><strong>{inline_html(question.ask)}</strong></p>"
        f'<p class="tv-blank">{guess}</p><p class="tv-blank">What happened, and why: <i></i>'
        "</p></li>"
    )


def _answer_html(step: Step, answer: Answer) -> str:
    return (
        f"<li><p>{inline_html(step.question.ask)}</p><p><strong>{escape(answer.text)}</strong> "
        f"<small>{escape(answer.working)}</small></p>{prose_html(step.question.explain)}</li>"
    )
