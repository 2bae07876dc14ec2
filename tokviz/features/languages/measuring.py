"""From the page's options to the study of their text, and to that text's missing tallies."""

import json
from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from tokviz._limits import MAX_TYPED_BYTES, check_size
from tokviz.errors import InputError
from tokviz.features.languages.options import Options
from tokviz.features.languages.study import Study
from tokviz.features.languages.tally import Measurement
from tokviz.runtime.session import Session
from tokviz.runtime.translations import TRANSLATIONS, fetch_flores
from tokviz.runtime.uploads import Upload
from tokviz.translations.own_text import from_typed
from tokviz.translations.parallel import Parallel


class _StudiesOfUploads(WeakKeyDictionary[Upload[Parallel], Study]):
    """Each study ends when the store drops its upload."""


async def open_study(options: Options, session: Session) -> Study:
    if options.corpus:
        upload = session.upload(TRANSLATIONS, options.corpus)
        studies = session.shared(_StudiesOfUploads)
        return studies.setdefault(upload, Study(upload.content, upload.title))
    if options.typed is not None:
        return await session.in_thread(_typed_study, options.typed)
    return session.shared(Study)


@lru_cache(maxsize=8)
def _typed_study(typed: str) -> Study:
    check_size(len(typed.encode(errors="replace")), MAX_TYPED_BYTES, "The typed text")
    try:
        boxes = [(str(label), str(lines)) for label, lines in json.loads(typed)]
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The typed translations cannot be read. Reload the page.") from error
    return Study(from_typed(boxes), "your text")


async def measure(study: Study, names: Sequence[str], session: Session) -> None:
    for number, name in enumerate(names, start=1):
        place = f" ({number} of {len(names)})" if len(names) > 1 else ""
        await _measure(study, name, place, session)


async def _measure(study: Study, name: str, place: str, session: Session) -> None:
    tokenizer = await session.tokenizer(name)
    text = study.own or await fetch_flores(session)
    measurement = study.unfinished.setdefault(name, Measurement(text))
    label = f"Measuring {study.title} under {tokenizer.title}{place}…"
    with session.progress(lambda: (label, measurement.share_done)):
        study.add(name, tokenizer.title, await measurement.run(session.jobs, tokenizer))
    study.unfinished.pop(name, None)
