import argparse
import os
import platform

from benchmarks import (
    chat,
    chunking,
    claude,
    comparing,
    crowd,
    embeddings,
    flores,
    keystrokes,
    languages,
    load,
    opening,
    replays,
    room,
    spans,
    training,
    vocabulary,
    whole_app,
)
from devtools.harness import running_chromium

_IN_BROWSER = {
    "keystrokes": keystrokes.run,
    "compare": comparing.run,
    "replay": replays.run,
    "train": training.run,
    "opening": opening.run,
    "languages": languages.run,
    "chat": chat.run,
    "search": vocabulary.run,
    "app": whole_app.run,
}
_IN_PYTHON = {
    "spans": spans.run,
    "flores": flores.run,
    "glitch": embeddings.run,
    "request": chat.run_command,
    "claude": claude.run,
    "chunks": chunking.run,
    "room": room.run,
    "crowd": crowd.run,
    "load": load.run,
    "domain": vocabulary.run_training,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--only", choices=[*_IN_BROWSER, *_IN_PYTHON])
    only = parser.parse_args().only

    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name, run in _IN_BROWSER.items():
        if only in (None, name):
            with running_chromium() as browser:
                run(browser)
    for name, measure in _IN_PYTHON.items():
        if only in (None, name):
            measure()
