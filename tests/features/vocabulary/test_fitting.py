import io
import zipfile

import pytest
from transformers import PreTrainedTokenizerFast

from tests.support import engine, flores_text
from tokviz import InputError
from tokviz.features.vocabulary import trainers
from tokviz.features.vocabulary.domain import clinical_sample, from_files, part
from tokviz.features.vocabulary.trainers import ALGORITHMS, train
from tokviz.features.vocabulary.training_panels import trained_view
from tokviz.files.bundles import File

SAMPLE = clinical_sample()
LINES = [f"Note {n}: café <unk> [UNK] number {n * n}, किताब" for n in range(60)]


def in_transformers(source, folder):
    (path := folder / "tokenizer.json").write_text(source, encoding="utf-8")
    return PreTrainedTokenizerFast(tokenizer_file=str(path))


def test_the_held_out_part_is_a_tenth_and_never_trained_on():
    domain = part("", "\n".join(LINES * 3) + "\n")
    held_out, training = (
        domain.held_out.splitlines(),
        b"".join(domain.training).decode().splitlines(),
    )
    assert sorted(held_out + training) == sorted(LINES * 3)
    assert set(held_out).isdisjoint(training)
    assert 12 <= len(held_out) <= 18
    with pytest.raises(InputError, match="1 different line"):
        part("", "same\n" * 100)


def test_files_as_people_save_them_give_one_corpus():
    halves = ["\n".join(LINES[:30]), "\n".join(LINES[30:])]
    clean = from_files([File("all.txt", "\n".join(LINES).encode())], None).content
    files = [
        File("b.txt", halves[1].encode("utf-16")),
        File("a.txt", halves[0].replace("\n", "\r\n").encode("utf-8-sig")),
    ]
    saved = from_files(files, None).content
    assert (saved.training, saved.held_out) == (clean.training, clean.held_out)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("is_zipped", [True, False])
def test_what_is_not_text_is_left_out_and_named(is_zipped):
    texts = {"notes/a.txt": "\n".join(LINES).encode()}
    others = {
        "notes/scan.png": b"\x89PNG\r\n\x1a\n\0\0",
        "notes/letter.docx": zipped({"[Content_Types].xml": ""}),
        "notes/.DS_Store": b"\0\0\0\1Bud1",
        "__MACOSX/notes/._a.txt": b"\0\5\x16\7",
    }
    files = {"notes.zip": zipped(texts | others)} if is_zipped else texts | others
    domain = from_files([File(*each) for each in files.items()], None).content
    assert (domain.title, domain.training) == ("a.txt", part("", "\n".join(LINES) + "\n").training)
    assert "text: letter.docx, scan.png." in domain.notes[0]
    assert domain.notes[1].endswith(": .DS_Store, ._a.txt.")
    with pytest.raises(InputError, match=r"letter\.docx is a binary file"):
        from_files([File("notes.zip", zipped(others))], None)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_an_export_gives_the_pages_count_in_transformers(algorithm, tmp_path):
    for domain in (SAMPLE, part("", "\n".join(LINES))):
        trained = trainers.train_and_judge(domain, algorithm, 800)
        theirs = in_transformers(trained.source, tmp_path)
        assert len(theirs(domain.held_out)["input_ids"]) == trained.score.tokens
        assert len(theirs) == trained.score.entries


def test_a_small_corpus_reports_the_size_reached_and_its_gains():
    trained = trainers.train_and_judge(SAMPLE, "byte-bpe", 50_000)
    gains = trainers.gains(trained, engine("cl100k_base"))
    panel, _ = trained_view(SAMPLE, "BPE", 50_000, [trained.score] * 2, gains)
    assert f"training reached {trained.score.entries:,}" in panel.caveats[0]
    assert b"".join(gains[0].before) == b"".join(gains[0].after) == gains[0].word.encode()
    assert gains[0].saved > 0


def test_the_curve_equals_training_at_each_size():
    curve = dict(trainers.size_curve(SAMPLE))
    assert curve[256] == len(SAMPLE.held_out.encode())
    assert curve[1_024] == len(train("byte-bpe", 1_024, SAMPLE.training).encode(SAMPLE.held_out))


def test_more_hindi_in_training_lowers_its_premium():
    premiums = [
        mix.premium
        for mix in trainers.train_mixes(
            trainers.bitext(flores_text(), "eng_Latn", "hin_Deva"), 1_000
        )
    ]
    assert premiums == sorted(premiums, reverse=True)
    assert premiums[0] > 5 > 1 > premiums[-1]


def test_training_sees_a_line_end_with_the_indent_after_it():
    code = "".join(f"def f{n}():\n    x{n} = y\n    return x{n}\n" for n in range(200))
    assert "ĊĠĠĠ" in train("byte-bpe", 300, part("", code).training).get_vocab()
