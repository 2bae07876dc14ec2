"""Surveying GPT-2 from its tensor."""

import resource
import time

from benchmarks.flores import alone
from benchmarks.report import report
from tokviz._limits import MB
from tokviz.features.glitch.survey import survey
from tokviz.files.download import no_progress
from tokviz.models.weights import source_of
from tokviz.tokenizers.loading import load_named


def _survey(name: str) -> tuple[float, float]:
    """With the files on disk: loading the tokenizer, classifying, measuring and ranking."""
    began = time.perf_counter()
    embeddings = source_of(name).hub.kept()
    if embeddings is None or not len(survey(load_named(name), embeddings).ranked()):
        raise SystemExit("The survey gave nothing.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return time.perf_counter() - began, peak / MB


def run() -> None:
    print("Surveying embeddings")
    hub = source_of("gpt2").hub
    if hub.kept() is None:
        hub.download(hub.plan(), no_progress)
    seconds, peak = alone(_survey, "gpt2")
    figure = f"{seconds:.1f} s, {peak:.0f} MB"
    report("GPT-2 from its tensor", figure, "3 s, 600 MB", met=seconds <= 3 and peak <= 600)
