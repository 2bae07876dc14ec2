import argparse
import os
import platform

from benchmarks import (
    comparing,
    embeddings,
    flores,
    keystrokes,
    languages,
    replays,
    spans,
    training,
    whole_app,
)
from devtools.harness import running_chromium

_IN_BROWSER = {
    "keystrokes": keystrokes.run,
    "compare": comparing.run,
    "replay": replays.run,
    "train": training.run,
    "languages": languages.run,
    "glitch": embeddings.run,
    "app": whole_app.run,
}
_PARTS = [*_IN_BROWSER, "spans", "flores"]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--only", choices=_PARTS)
only = parser.parse_args().only

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name, run in _IN_BROWSER.items():
    if only in (None, name):
        with running_chromium() as browser:
            run(browser)
if only in (None, "spans"):
    spans.run()
if only in (None, "flores"):
    flores.run()
