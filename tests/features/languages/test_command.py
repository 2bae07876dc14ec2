import csv

from tests.support import flores_archive, split, tokviz, toy_tokenizer_json

HEADER = "tokenizer,language,name,tokens,premium,low,high,lost_share,reliable"


def rows(done):
    assert done.stdout.startswith(HEADER.encode() + b"\n"), done.stderr
    return list(csv.DictReader(done.stdout.decode().splitlines()))


def test_shipped_figures_need_no_corpus_and_no_network(mirror):
    found = rows(tokviz("languages", "-t", "t5-small", "--csv"))
    chinese = next(row for row in found if row["language"] == "zho_Hans")
    assert (len(found), chinese["premium"][:5], chinese["reliable"]) == (204, "0.288", "false")
    table = tokviz("languages", "-t", "GPT-4", "--languages", "Hindi,fr").stdout.decode()
    assert table.startswith("Hindi takes 4.8× the tokens of English under GPT-4\n")
    assert mirror.requests == []


def test_measuring_the_corpus_gives_the_shipped_rows():
    arguments = ["languages", "-t", "cl100k_base", "--languages", "hin_Deva,eng_Latn", "--csv"]
    fresh = rows(tokviz(*arguments, "--corpus", flores_archive()))
    assert fresh == rows(tokviz(*arguments))
    assert [(row["tokens"], row["reliable"]) for row in fresh] == [
        ("253044", "true"),
        ("52983", "true"),
    ]


def test_a_folder_of_own_text(tmp_path):
    (tmp_path / "en.txt").write_text("Good morning\nGood night\n")
    (tmp_path / "=Elvish.txt").write_text("Mae govannen\n", encoding="utf-16")
    done = tokviz("languages", "--csv", "--corpus", tmp_path)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"has 1 line and en.txt has 2" in done.stderr
    (tmp_path / "=Elvish.txt").write_text("\nMae govannen\n", encoding="utf-16")
    done = tokviz("languages", "--csv", "--corpus", tmp_path)
    elvish = rows(done)[1]
    assert elvish["name"] == "'=Elvish"
    assert float(elvish["premium"]) == len(split("cl100k_base", "Mae govannen")) / 2
    assert b"lack of a translation: =Elvish 1" in done.stderr


def test_a_file_comes_before_the_tokenizer_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gpt2").write_bytes(toy_tokenizer_json())
    (tmp_path / "own.csv").write_text("en,fr\nabc,abc ab\n")
    done = tokviz("languages", "--csv", "--corpus", "own.csv", "-t", "gpt2")
    assert {row["tokenizer"]: row["tokens"] for row in rows(done)[:1]} == {"./gpt2": "1"}


def test_mistakes_get_one_line(empty_machine):
    for arguments, cause in [
        (["--languages", "xx_Nope"], "no language “xx_Nope”"),
        (["--corpus", "missing.csv"], "no such file"),
        (["-t", "bytes", "--offline"], "TOKVIZ_DATA_DIR/flores200_dataset.tar.gz"),
        (["-t", "grok-4"], "No exact count"),
    ]:
        done = tokviz("languages", *arguments)
        assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1)
        assert cause in done.stderr.decode()
