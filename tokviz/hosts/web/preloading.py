"""Loads tokenizers as the server starts, so that nobody waits at their first key."""

import ctypes
import gc
import platform
from contextlib import suppress

from tokviz._threads import in_waiting_thread
from tokviz._wording import plural
from tokviz.errors import TokvizError
from tokviz.files import guests
from tokviz.models.chat.choosing import own_format
from tokviz.runtime.hosting import say
from tokviz.runtime.tokenizer_store import TokenizerStore
from tokviz.tokenizers import catalogue


async def preload_default(store: TokenizerStore) -> None:
    with suppress(TokvizError):  # The page will say why.
        await store.get(catalogue.DEFAULT)
    # Otherwise each full collection would walk all that was imported, and delay a key by 0.1 s.
    gc.freeze()


async def preload_for_guests(store: TokenizerStore) -> None:
    guests.serving.set(False)  # The host allowed these, so the host's token may fetch them.
    repos = [name for name in guests.allowed() if name not in guests.KINDS]
    names = [*(entry.name for entry in catalogue.listed()), *repos]
    loaded = 0
    for name in names:
        try:
            tokenizer = await store.get(name)
        except TokvizError as error:
            say(str(error))
            continue
        loaded += 1
        with suppress(TokvizError):  # Only Chat needs it, and will say why.
            await in_waiting_thread(own_format, tokenizer.engine, tokenizer.recipe.key)
    gc.collect()
    gc.freeze()
    if platform.libc_ver()[0] == "glibc":  # It would keep the 300 MB that parsing the files took.
        ctypes.CDLL(None).malloc_trim(0)
    say(f"Ready for the room, with {loaded} of {plural(len(names), 'tokenizer')}.")
