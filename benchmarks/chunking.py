"""Chunking a megabyte, and ten."""

from functools import partial

from benchmarks.report import report
from benchmarks.sample import prose
from benchmarks.spans import LINEAR, median_seconds
from tokviz._limits import MB
from tokviz.features.chunks.boundaries import Unit
from tokviz.features.chunks.cutting import EXAMPLES, Plan, chunk_text
from tokviz.tokenizers.loading import load_named

_RUNS: list[tuple[str, str, Unit]] = [
    ("cl100k_base", "English", "tokens"),
    ("cl100k_base", "English", "sentences"),
    ("cl100k_base", "English", "paragraphs"),
    ("cl100k_base", "Hindi", "sentences"),
    ("mistral-v1", "English", "sentences"),
    ("bert-base-uncased", "English", "sentences"),
    ("xlm-roberta-base", "English", "sentences"),
]


def _text(language: str, size: int) -> str:
    if language == "English":
        return prose(size)
    sample = next(each["text"] for each in EXAMPLES if each["title"] == language).encode()
    return (sample * (size // len(sample) + 1))[:size].decode(errors="ignore")


def run() -> None:
    print("Chunks of 512 tokens that overlap by 64 (median of 3)")
    for name, language, unit in _RUNS:
        cut = partial(chunk_text, load_named(name), plan=Plan(512, 64, unit))
        one = median_seconds(partial(cut, _text(language, MB)), 3)
        ten = median_seconds(partial(cut, _text(language, 10 * MB)), 3)
        figure = f"{one:.2f} s; 10 MB {ten:.1f} s, {ten / one:.1f}×"
        is_met = one <= 2 and ten / one <= LINEAR
        report(f"{name}, 1 MB {language}, {unit}", figure, f"2 s; {LINEAR}×", met=is_met)
