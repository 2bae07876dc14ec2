"""A lesson's prose as HTML, and the lesson on paper with its answer key."""

import re
from collections.abc import Sequence
from html import escape

from tokviz._paths import read_asset
from tokviz.lessons.lesson_file import Lesson
from tokviz.lessons.questions import Answer
from tokviz.render.document import standalone_page
from tokviz.render.markup import text_html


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


def worksheet(lesson: Lesson, answers: Sequence[Answer]) -> str:
    title, steps, key = escape(lesson.title), [], []
    for step, answer in zip(lesson.step, answers, strict=True):
        question = step.question
        options = "".join(f"<span>☐ {escape(option)}</span>" for option in question.options)
        guess = options or f"My prediction ({question.takes}): <i></i>"
        steps.append(
            f"<li><h2>{escape(step.title)}</h2>{prose_html(step.text)}"
            f"<p><strong>{inline_html(question.ask)}</strong></p>"
            f'<p class="tv-blank">{guess}</p><p class="tv-blank">What happened, and why: <i>'
            "</i></p></li>"
        )
        key.append(
            f"<li><p>{inline_html(question.ask)}</p><p><strong>{escape(answer.text)}</strong> "
            f"<small>{escape(answer.working)}</small></p>{prose_html(question.explain)}</li>"
        )
    return standalone_page(
        f"{lesson.title}: worksheet",
        f"<style>{read_asset('css/worksheet.css')}</style><main><h1>{title}</h1>{prose_html(lesson.summary)}"
        f'<p class="tv-blank">Name: <i></i></p><ol>{"".join(steps)}</ol>'
        f"<section><h1>Answer key: {title}</h1><ol>{''.join(key)}</ol></section></main>",
        "46rem",
    )
