"""Turns a lesson's prose into HTML, and a whole lesson into a worksheet with its answer key."""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode

from tokviz.features.lessons.lesson_file import Lesson
from tokviz.render.markup import text_html
from tokviz.render.templates import fill_template
from tokviz.runtime.questions import Answer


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
    """Without `answers`, it is a student's copy and has no answer key."""
    return fill_template(
        "lessons/worksheet",
        lesson=lesson,
        answers=answers,
        address=f"/lessons?{urlencode({'lesson': name})}",
        inline_html=inline_html,
        prose_html=prose_html,
    )
