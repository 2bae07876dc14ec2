"""What Claude's count costs, for new words and for known ones."""

import time
from statistics import median

from benchmarks.report import report
from benchmarks.sample import prose, varied_words
from tokviz._limits import MB
from tokviz.tokenizers.claude_engine import ClaudeEngine
from tokviz.tokenizers.split import Options, split_text


def _cpu_seconds(text: str, *, seen: str) -> float:
    engine = ClaudeEngine("claude-v4.7", "4.7")
    split_text(engine, seen, Options())
    began = time.process_time()
    split_text(engine, text, Options())
    return time.process_time() - began


def run() -> None:
    print("Claude's tokens with spans, in CPU time (median of 5)")
    page = varied_words(6_000)
    cases = {
        "6 KB, after a key": (page + "s", page, 0.1),
        "6 KB of varied words, all new": (page, "", 0.1),
        "10 MB of prose": (prose(10 * MB), "", 10),
        "10 MB of varied words": (varied_words(10 * MB), "", 10),
    }
    for label, (text, seen, most) in cases.items():
        seconds = median(_cpu_seconds(text, seen=seen) for _ in range(5))
        report(label, f"{seconds:.4f} s", f"{most} s", met=seconds <= most)
