"""Calling a page's `answer` and `exports` with no socket and no browser."""

import asyncio
import atexit
from functools import cache

from tokviz.features import pages
from tokviz.runtime.session import Orders, Services, Session


@cache
def _runner():
    runner = asyncio.Runner()
    atexit.register(runner.close)
    return runner


@cache
def services():
    """One set for all tests, so that each tokenizer is loaded once."""
    made = Services()
    _runner()
    atexit.register(made.jobs.close)
    return made


def run(coroutine):
    return _runner().run(coroutine)


def answer(page, *, orders=None, memory=None, **options):
    declared = pages()[page]
    session = Session(services(), Orders(**orders or {}), memory)
    return session.completed(run(declared.answer(declared.options(**options), session)))


def export(page, format, **options):
    declared = pages()[page]
    return run(declared.exports[format](declared.options(**options), Session(services())))
