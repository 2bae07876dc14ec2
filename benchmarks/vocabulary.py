"""Searching a large vocabulary in the page, and training beside the library's own time."""

import asyncio
import time
from statistics import median

from playwright.sync_api import Browser

from benchmarks.report import report
from benchmarks.sample import varied_words
from devtools.harness import VIEWPORT, running_server, settle
from tokviz._limits import MB
from tokviz.features.vocabulary.domain import Domain, part
from tokviz.features.vocabulary.trainers import Algorithm, train_and_judge, untrained
from tokviz.runtime.jobs import JobRunner

_SEARCHES = {
    "text": ["e", "ing", " the", "क", "tion", "zz", "A"],
    "id": ["262", "1-150000", "199999", "5 6 7", "1000"],
    "pattern": [r"^ ?\d+$", r"\p{Han}{4}", "ing$", r"(\w)\1", r"[A-Z]{3}", "."],
}
_ENTRIES = 8_000
_TO_PAINT = """async (text) => {
  const field = document.querySelector("[data-ref=search]");
  const results = document.querySelector("[data-ref=results]");
  const frame = () => new Promise(requestAnimationFrame);
  const began = performance.now();
  field.value = text;
  field.dispatchEvent(new Event("input"));
  while (results.ariaBusy === "true") await frame();
  await frame();
  return performance.now() - began;
}"""


def run(browser: Browser) -> None:
    print("Searching o200k_base, key to paint (median, and the slowest)")
    with running_server() as server:
        page = browser.new_page(viewport=VIEWPORT)
        for mode, texts in _SEARCHES.items():
            page.goto(f"{server.url}/vocabulary?tokenizer=o200k_base&by={mode}&search=1")
            settle(page)
            laps = [page.evaluate(_TO_PAINT, text) for text in texts * 3]
            report(
                f"by {mode}",
                f"{median(laps):.0f} ms; {max(laps):.0f}",
                "200 ms",
                met=median(laps) <= 200,
            )


def _library_seconds(algorithm: Algorithm, texts: list[str]) -> float:
    tokenizer, trainer = untrained(algorithm, _ENTRIES)
    began = time.perf_counter()
    tokenizer.train_from_iterator(texts, trainer)
    return time.perf_counter() - began


async def _laps(algorithm: Algorithm, domain: Domain) -> list[tuple[float, float, float]]:
    """Until the vocabulary is learned, until it is judged too, and the library alone."""
    jobs, texts, laps = JobRunner(1), [*map(bytes.decode, domain.training)], []
    stages: list[float] = []
    for _ in range(6):
        began = time.perf_counter()
        await jobs.run(
            train_and_judge,
            domain,
            algorithm,
            _ENTRIES,
            on_status=lambda _: stages.append(time.perf_counter()),
        )
        judged = time.perf_counter() - began
        laps.append((stages[-1] - began, judged, _library_seconds(algorithm, texts)))
    jobs.close()
    return laps


def run_training() -> None:
    print(f"{_ENTRIES:,} entries on 10 MB, in a worker (median of 5 after the first)")
    domain = part("", varied_words(10 * MB + MB // 2))
    algorithms: tuple[Algorithm, ...] = ("byte-bpe", "bpe")
    for algorithm in algorithms:
        (first, _, _), *laps = asyncio.run(_laps(algorithm, domain))
        ours, judged, theirs = map(median, zip(*laps, strict=True))
        figure = f"{ours:.2f} s; library {theirs:.2f}; {ours / theirs:.2f}×"
        figure += f"; judged {judged:.2f}; in a new worker {first:.2f}"
        report(algorithm, figure, "1.3×", met=ours <= 1.3 * theirs)
