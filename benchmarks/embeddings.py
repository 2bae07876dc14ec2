"""Opening Numbers and Glitch tokens, and surveying GPT-2 from its tensor."""

import resource
import time

from playwright.sync_api import Browser

from benchmarks.flores import alone
from benchmarks.languages import report_opening
from benchmarks.report import report
from devtools.harness import VIEWPORT, running_server
from tokviz._limits import MB
from tokviz.analysis.glitch.subject import source_of
from tokviz.analysis.glitch.survey import survey
from tokviz.files.download import no_progress
from tokviz.tokenizers.loading import load_named


def _survey(name: str) -> tuple[float, float]:
    """With the files on disk: loading the tokenizer, classifying, measuring and ranking."""
    began = time.perf_counter()
    embeddings = source_of(name).hub.kept()
    if embeddings is None or not len(survey(load_named(name), embeddings).ranked()):
        raise SystemExit("The survey gave nothing.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return time.perf_counter() - began, peak / MB


def run(browser: Browser) -> None:
    print("Numbers and Glitch tokens")
    hub = source_of("gpt2").hub
    if hub.kept() is None:
        hub.download(hub.plan(), no_progress)
    with running_server() as server:
        for path in (
            "numbers",
            "numbers?view=map",
            "glitch",
            "glitch?view=histogram",
            "glitch?view=indicator",
        ):
            page = browser.new_context(viewport=VIEWPORT).new_page()
            report_opening(page, f"/{path}", f"{server.url}/{path}")
            page.context.close()
    seconds, peak = alone(_survey, "gpt2")
    figure = f"{seconds:.1f} s, {peak:.0f} MB"
    report("GPT-2 from its tensor", figure, "3 s, 600 MB", met=seconds <= 3 and peak <= 600)
