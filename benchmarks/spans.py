"""What tokens with spans cost beside each engine's own encode."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks.report import report
from benchmarks.sample import prose
from tokviz._limits import MB
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.split import Options, split_text

# One for each engine, and for each way of placing tokens.
_NAMES = ("cl100k_base", "mistral-v1", "bert-base-uncased", "xlm-roberta-base", "pythia")
_MIXED_LINE = "Café naïve, 日本語の文章, किताब, مرحبا and 🦊.\n"
# Ten times the text may take this many times as long and still count as linear.
LINEAR = 13


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    laps = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        laps.append(time.perf_counter() - began)
    return median(laps)


def run() -> None:
    print("Tokens with spans, beside the engine's own encode (median of 5; of 3 at 10 MB)")
    english, large = prose(MB), prose(10 * MB)
    mixed = english.replace("\n\n", _MIXED_LINE * 6).encode()[:MB].decode(errors="ignore")
    for name in _NAMES:
        engine = load_named(name)
        split = partial(split_text, engine, options=Options())
        seconds = {}
        for label, text in (("English", english), ("mixed", mixed)):
            own = median_seconds(partial(engine.encode_bare, text), 5)
            ours = seconds[label] = median_seconds(partial(split, text), 5)
            figure = f"{ours:.3f} s; engine {own:.3f} s; {ours / own:.2f}×"
            report(f"{name}, 1 MB {label}", figure, "2×", met=ours <= 2 * own)
        total = median_seconds(partial(split, large), 3)
        growth = total / seconds["English"]
        figure = f"{total:.2f} s; {growth:.1f}× the time of 1 MB"
        report(f"{name}, 10 MB", figure, f"{LINEAR}×", met=growth <= LINEAR)
