import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import NAMES, REPOSITORY, engine
from tokviz import _limits
from tokviz.features import pages
from tokviz.features.explore.pipeline import PASSAGE_TOKENS
from tokviz.features.explore.word import MAX_WORD_CHARS, WINDOW_SYMBOLS
from tokviz.features.lessons.lesson_file import read_lesson
from tokviz.features.vocabulary.patterns import PATTERN_SECONDS
from tokviz.models.chat import accuracy
from tokviz.models.chat.template import TEMPLATE_SECONDS
from tokviz.models.listing import find_model
from tokviz.runtime import uploads
from tokviz.runtime.tokenizer_store import KEPT_OUTSIDERS

DOCS = REPOSITORY / "docs"


def read(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_the_python_examples_run():
    source = read("python.md").replace("```", "")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(source, {}, "", "", 0))
    assert (result.failed, result.attempted > 5) == (0, True)


def test_every_tokenizer_is_listed():
    assert [name for name in NAMES if f"`{name}`" not in read("tokenizers.md")] == []


@pytest.mark.parametrize("family", ["openai", "anthropic", "gemini", "open"])
def test_the_stated_errors_are_the_measured_ones(family):
    kinds = {kind: accuracy.errors(family, kind) for kind in ("text", "tools", "schema", "images")}
    stated = ". ".join(
        f"{kind.title()} {accuracy.usual(misses):,}, {misses[-1]:,} ({len(misses)})"
        for kind, misses in kinds.items()
        if misses
    )
    assert f"| {stated} |" in read("models.md")
    assert accuracy.proxy_error().partition("such a range ")[2].replace(",", " counts,")[
        :-1
    ] in read("models.md")


def test_the_example_names_are_models():
    examples = re.findall("`([^`]+)`", read("models.md").split("## Names")[1].split("\n\n")[1])
    assert (len(examples) > 10, [name for name in examples if not find_model(name)]) == (True, [])


def test_the_stated_limits_are_the_real_ones():
    stated = [
        f"{_limits.MAX_TEXT_BYTES // _limits.MB} MB",
        f"{_limits.MAX_TOKENIZER_BYTES // _limits.MB} MB",
        f"{_limits.MAX_PASTED_IDS:,} ids",
        f"{_limits.MAX_HTML_TOKENS:,} tokens",
        f"{_limits.MAX_LINK_CHARS:,} characters",
        f"{_limits.MAX_COMPARED} tokenizers",
        f"{_limits.MAX_VERSION_BYTES // _limits.MB} MB and {_limits.MAX_VERSION_LINES:,} lines",
        f"{_limits.MAX_REPLAYED_BYTES:,} bytes",
        f"{_limits.MAX_STREAMED_TOKENS:,} tokens",
        f"{MAX_WORD_CHARS} characters",
        f"{_limits.MAX_ANIMATED_BYTES // 1000} KB and {_limits.MAX_ANIMATED_MERGES:,} merges",
        f"{_limits.MAX_MERGES:,} merges",
        f"{_limits.MAX_DISTINCT_SYMBOLS:,} symbols",
        f"{_limits.MAX_CORPUS_SYMBOLS:,} symbols",
        f"{_limits.MAX_TRANSLATION_BYTES // _limits.MB} MB and "
        f"{_limits.MAX_TRANSLATION_FILES:,} files",
        f"{_limits.MAX_TRANSLATED_ROWS:,} rows, {_limits.MAX_LANGUAGES} languages and "
        f"{_limits.MAX_TRANSLATED_CELLS:,} cells",
        f"{_limits.MAX_TYPED_NUMBERS}, of {_limits.MAX_NUMBER_CHARS} characters",
        f"{_limits.MAX_MAPPED_INTEGERS:,} integers",
        f"{_limits.MAX_EMBEDDING_BYTES // _limits.MB:,} MB and {_limits.MAX_EMBEDDING_ROWS:,} rows",
        f"{_limits.MAX_MESSAGES:,} messages and {_limits.MAX_REQUEST_IMAGES:,} images",
        f"{_limits.MAX_TEMPLATE_BYTES // _limits.MB} MB, and {TEMPLATE_SECONDS} s",
        f"{_limits.MAX_CHUNKS:,} chunks and {_limits.MAX_CHUNKED_TOKENS:,} tokens",
        f"{_limits.MAX_BROWSED_ENTRIES:,} entries, and {PATTERN_SECONDS} s",
        f"{_limits.MAX_DOMAIN_BYTES // _limits.MB} MB, and {_limits.MAX_TRAINED_ENTRIES:,} entries",
        f"{_limits.MAX_OPEN_PAGES:,} |",
        f"{uploads.SHARE_BYTES // _limits.MB} MB a visitor and "
        f"{uploads.KEPT_BYTES // _limits.MB:,} MB",
        f"{KEPT_OUTSIDERS} from",
        f"{PASSAGE_TOKENS} tokens",
        f"{WINDOW_SYMBOLS} symbols",
    ]
    assert [limit for limit in stated if f"| {limit}" not in read("limits.md")] == []


def test_links_lead_somewhere():
    for page in [REPOSITORY / "README.md", *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.parametrize(
    ("command", "output"), re.findall(r"^\$ (.*)\n((?s:.*?))^```", read("command-line.md"), re.M)
)
def test_the_command_line_examples_run(command, output):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "FORCE_COLOR": ""}
    assert subprocess.check_output(command, shell=True, encoding="utf-8", env=env) == output


def test_the_example_lesson_runs(tmp_path):
    (path := tmp_path / "names.toml").write_text(
        re.search(r"(?s)```toml\n(.*?)```", read("teaching.md"))[1]
    )
    (step,) = read_lesson(path).step
    assert step.question.answer({"cl100k_base": engine("cl100k_base")}).key.value > 1


@pytest.mark.parametrize("page", pages())
def test_each_link_parameter_is_documented(page):
    manual = read("teaching.md" if page == "lessons" else f"{page}.md")
    parameters = pages()[page].options.link_parameters()
    assert [name for name in parameters if not re.search(f"[`?&]{name}", manual)] == []
