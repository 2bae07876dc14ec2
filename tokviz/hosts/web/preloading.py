"""Loading ahead, so that nobody waits at their first key."""

import gc
from contextlib import suppress

from tokviz._threads import in_waiting_thread
from tokviz._wording import plural
from tokviz.errors import TokvizError
from tokviz.files import guests
from tokviz.models.chat.choosing import own_format
from tokviz.runtime.console import say
from tokviz.tokenizers import catalogue
from tokviz.ui.workshop import Workshop


async def preload_default(workshop: Workshop) -> None:
    with suppress(TokvizError):  # The page will say why.
        await workshop.shelf.get(catalogue.DEFAULT)
    # Or each full collection would walk all that was imported, and hold up a keystroke for 0.1 s.
    gc.freeze()


async def preload_for_a_room(workshop: Workshop) -> None:
    guests.serving.set(False)  # The host allowed these, so the host's token may fetch them.
    repos = [name for name in guests.allowed() if name not in guests.KINDS]
    names = [*(entry.name for entry in catalogue.listed()), *repos]
    loaded = 0
    for name in names:
        try:
            held = await workshop.shelf.get(name)
        except TokvizError as error:
            say(str(error))
            continue
        loaded += 1
        with suppress(TokvizError):  # Only Chat needs it, and will say why.
            await in_waiting_thread(own_format, held.engine, held.recipe.key)
    gc.collect()
    gc.freeze()
    say(f"Ready for the room, with {loaded} of {plural(len(names), 'tokenizer')}.")
