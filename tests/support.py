import hashlib
import json
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from unittest import mock

import psutil
import pytest
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from tokviz import TokenizerError
from tokviz.files.download import no_progress
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.split import Options, split_text
from tokviz.translations.parallel import read_flores, unpack

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED = REPOSITORY.parent / "shared"
NAMES = [entry.name for entry in catalogue.listed()]
SUBWORD_NAMES = [entry.name for entry in catalogue.listed() if entry.is_subword]
NAMES_WITH_IDS = [entry.name for entry in catalogue.listed() if entry.has_ids]
REPLAYED_NAMES = [name for name in SUBWORD_NAMES if name in NAMES_WITH_IDS]
MARKUP = '1<i>2 "q" $3 or $4 **b** :red[x] =A1 <img src=x onerror=alert(1)> </script>&amp;'


def read_cases(path):
    if not path.is_file():
        pytest.skip(f"{path.name} is not in ../shared/reference")
    return [json.loads(line) for line in path.read_bytes().splitlines()]


HARD_CASES = read_cases(REPOSITORY / "tests" / "data" / "hard_cases.jsonl")
HARD_CASE_IDS = [f"{case['tokenizer']}-{case['text']!a}" for case in HARD_CASES]


def fetched(file: RemoteFile):
    try:
        return file.fetch(no_progress)
    except TokenizerError as error:
        pytest.skip(f"{file.name} cannot be fetched: {error}")


def hub_headers(content):
    """The Hub client takes a file only from a server that sends these."""
    return {"X-Repo-Commit": "0" * 40, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}


def need_ctok():
    return pytest.importorskip("ctok", reason="ctok needs Python 3.12 or newer")


def need(name):
    """The file of a tokenizer, if it has one to download. Skips when that cannot be done."""
    entry = catalogue.find(name)
    if entry and entry.loader == "claude":
        need_ctok()
    files = entry.files if entry else [RemoteFile("tokenizer.json", repo=name)]
    return fetched(files[0]) if files else None


@cache
def engine(name):
    need(name)
    return load_named(name)


def split(name, text, **options):
    return split_text(engine(name), text, Options(**options))


def layout(result):
    """`(piece, start, end)` for each token, with "inserted", "shared" or its kind after that."""
    return [
        (t.piece, t.start, t.end)
        + ("inserted",) * t.inserted
        + ("shared",) * t.shared
        + (t.kind,) * (t.kind != "text")
        for t in result
    ]


def assert_span_rules(result):
    position, covered, owner_end = 0, [], None
    for token in result:
        assert position <= token.start <= token.end <= len(result.data)
        assert (token.start == token.end) == (token.inserted or token.shared)
        assert not (token.inserted and token.shared)
        if token.shared:
            assert token.start == owner_end
        elif not token.inserted:
            covered.append([token.start, token.end])
            owner_end = token.end
        position = token.end
    position = 0
    for start, end in sorted(covered + result.dropped.tolist()):
        assert position == start < end
        position = end
    assert position == len(result.data)


def flores_archive():
    archive = SHARED / "data" / "flores200_dataset.tar.gz"
    if not archive.is_file():
        pytest.skip(f"{archive.name} is not in ../shared/data")
    return archive


@cache
def flores_text():
    return read_flores(flores_archive(), whole=True)


@cache
def flores_sentences(count):
    """The first `count` sentences of each language, by its code."""
    return {code: unpack(column)[:count] for code, column in flores_text().columns.items()}


def tokviz(*arguments, stdin=b"", **env):
    return subprocess.run(
        [sys.executable, "-m", "tokviz", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, "NO_COLOR": "", "FORCE_COLOR": "", **env},
        check=False,
    )


def all_cuts(word, scores):
    """Every way to cut a word into pieces that have scores, with its total."""
    if not word:
        return {(): 0}
    return {
        (word[:end], *rest): scores[word[:end]] + total
        for end in range(1, len(word) + 1)
        if word[:end] in scores
        for rest, total in all_cuts(word[end:], scores).items()
    }


def toy_tokenizer_json():
    """Character BPE with no unknown token: "abc ab" is abc|ab, and other letters are dropped."""
    vocabulary = {"a": 0, "b": 1, "c": 2, "ab": 3, "abc": 4}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("a", "b"), ("ab", "c")]))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.decoder = decoders.Fuse()
    return tokenizer.to_str().encode()


def mistral_model():
    import mistral_common

    return Path(mistral_common.__file__).parent / "data" / "tokenizer.model.v1"


def environment(**values):
    return mock.patch.dict(os.environ, values)


_FRAGMENTS = [
    *["the", " token", "ization", "Café", "don't", "'S", "1234567", "...", '"', "''", "``", "a "],
    *[" ", " ", "  ", "     ", "\n", "\n\n", "\r\n", "\t", "\xa0", "\u3000", "\u2028", "\x85"],
    *["\0", "\x04", "\x10", "\x1c", "\x7f", "\u200b", "\u200d", "\xad", "\ufeff", "\ufffd"],
    *["🦊", "👩‍🔬", "🇰🇪", "किताब", "हूँ", "مرحبا", "日本語", "한", "\u1112\u1161\u11ab", "ไทย"],
    *["e\u0301", "\u0301", "\u0316\u0301", "½", "ﬁ", "ﷺ", "İ", "¨", "ｶﾞ", "\uf900", "\U00050000"],
    *["▁", "##", "Ġ", "<0x41>", "<s>", "</s>", "<unk>", "<mask>", "[UNK]", "[CLS]", "[INST]"],
    *["<|endoftext|>", "<|begin_of_text|>", "<|im_start|>", "<extra_id_0>", "x" * 101],
    *["<bos>", "<|turn>", "<think>", "<｜User｜>", "> </"],
]
texts = st.lists(
    st.sampled_from(_FRAGMENTS) | st.sampled_from(_FRAGMENTS[:20]) | st.text(max_size=4),
    max_size=16,
).map("".join)
options = st.builds(Options, st.booleans(), st.booleans())


def eventually(holds, seconds=10):
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds()


def workers_rest(pid):
    """Whether a server's workers, which other tests may have left warm, do no work for a moment."""

    def used():
        try:
            return [child.cpu_times().user for child in psutil.Process(pid).children()]
        except psutil.NoSuchProcess:
            return object()

    before = used()
    time.sleep(0.3)
    return used() == before
