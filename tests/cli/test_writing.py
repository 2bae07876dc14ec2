import resource
import stat
import subprocess
import sys

import pytest

from tests.commands import tokviz_here
from tests.support import tokviz
from tokviz.files.writing import save

CORPUS = b"hug hug pug pun bun hugs"
TRAIN = [sys.executable, "-m", "tokviz", "train"]


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "corpus.txt").write_bytes(CORPUS)
    return path


@pytest.mark.parametrize("output", ["corpus.txt", "inner/../corpus.txt", "soft", "hard"])
def test_train_never_writes_over_its_corpus(corpus, tmp_path, output):
    (tmp_path / "inner").mkdir()
    (tmp_path / "soft").symlink_to(corpus)
    (tmp_path / "hard").hardlink_to(corpus)
    done = tokviz_here("train", corpus, "-o", tmp_path / output)
    assert (done.returncode, b"is the input" in done.stderr) == (1, True)
    assert corpus.read_bytes() == CORPUS


def test_a_redirected_corpus_is_an_input_too(corpus):
    with corpus.open() as reading, corpus.open("a") as appending:
        assert subprocess.call([*TRAIN, "-o", corpus], stdin=reading) == 1
        assert subprocess.call([*TRAIN, corpus], stdout=appending) == 1
    assert corpus.read_bytes() == CORPUS


def test_languages_does_not_print_into_its_table(tmp_path):
    (table := tmp_path / "texts.csv").write_text(content := "en,de\nHello,Hallo\n")
    with table.open("a") as appending:
        assert subprocess.call([*TRAIN[:-1], "languages", "--corpus", table], stdout=appending) == 1
    assert table.read_text() == content


def test_a_failed_write_leaves_the_earlier_file(corpus, tmp_path):
    (output := tmp_path / "mine.json").write_text("good")
    done = subprocess.run(
        [*TRAIN, corpus, "-o", output],
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, b"Cannot write" in done.stderr) == (1, True)
    assert (output.read_text(), sorted(tmp_path.iterdir())) == ("good", [corpus, output])


def test_saving_keeps_a_link_and_permissions(tmp_path):
    (target := tmp_path / ("n" * 250)).touch(0o600)
    (link := tmp_path / "latest.json").symlink_to(target)
    save(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_in_place():
    assert tokviz("train", "-o", "/dev/stdout", stdin=CORPUS).stdout.startswith(b"{")


@pytest.mark.parametrize("output", ["-", "folder/"])
def test_an_output_that_names_no_file_is_refused(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert tokviz_here("train", "-o", output, stdin=CORPUS).returncode == 2
    assert list(tmp_path.iterdir()) == []
