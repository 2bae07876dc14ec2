import io
import json
import pickle
import time

import pytest
import sentencepiece
from hypothesis import given
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

import tokviz
from benchmarks.sample import prose
from tests.support import (
    assert_span_rules,
    fetched,
    layout,
    mistral_model,
    need,
    split,
    texts,
    toy_tokenizer_json,
)
from tokviz import TokenizerError
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import load_named
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.tokenizer_files import from_bytes

TOY = "/someone/toy/resolve/main/"


@pytest.fixture(scope="module")
def ranks():
    return need("p50k_base").read_bytes()


def files_in(folder):
    return [path.name for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "name", ["cl100k_base", "llama3", "llama4", "mistral-v1", "mistral-v3", "mistral-tekken"]
)
def test_works_with_no_network_and_no_files(name, mirror):
    assert tokviz.load(name).tokenize("hello world").lossless
    assert mirror.requests == []


def test_a_download_reports_progress_and_is_made_once(ranks, mirror, empty_machine):
    mirror.files["/p50k_base.tiktoken"] = ranks
    assert catalogue.find("p50k_base").download_bytes() == len(ranks)
    reports = []
    for _ in range(2):
        load_named("p50k_base", lambda *report: reports.append(report))
    assert reports[0] == ("p50k_base.tiktoken", 0, len(ranks))
    assert reports[-1] == ("p50k_base.tiktoken", len(ranks), len(ranks))
    assert len(mirror.requests) == 1
    assert files_in(empty_machine) == ["p50k_base.tiktoken"]
    assert catalogue.find("p50k_base").download_bytes() == 0


def test_the_data_folder_comes_first(ranks, mirror, tmp_path, monkeypatch):
    (tmp_path / "p50k_base.tiktoken").write_bytes(ranks)
    monkeypatch.setenv("TOKVIZ_DATA_DIR", str(tmp_path))
    assert tokviz.load("p50k_base").tokenize("hello").ids == [31373]
    assert mirror.requests == []


def test_a_damaged_copy_is_named_then_fetched_again(ranks, mirror, empty_machine):
    empty_machine.mkdir()
    (empty_machine / "p50k_base.tiktoken").write_bytes(ranks[:1000])
    with pytest.raises(TokenizerError, match=r"p50k_base\.tiktoken is damaged"):
        load_named("p50k_base")
    mirror.files["/p50k_base.tiktoken"] = ranks
    assert load_named("p50k_base").vocab_size == 50281


def _stall(handler):
    handler.answer(200, {"Content-Length": "1000"}, b"x")
    time.sleep(1)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"<html>Sign in to the network</html>", "failed its hash check"),
        ((200, {"Content-Length": "1000"}, b"short"), "was cut short"),
        ((503, {}, b""), "answered 503"),
        (_stall, "timed out"),
        ((200, {"Content-Length": str(10**9)}, b"x" * 70_000), "over the 50.0 MB limit"),
    ],
    ids=["wrong", "short", "refused", "stalled", "huge"],
)
def test_a_failed_download_says_why_and_keeps_nothing(
    answer, cause, mirror, empty_machine, monkeypatch
):
    monkeypatch.setattr("tokviz.files.download.SILENCE_SECONDS", 0.3)
    mirror.files["/p50k_base.tiktoken"] = answer
    with pytest.raises(TokenizerError, match=f"Cannot load p50k_base.*{cause}"):
        load_named("p50k_base")
    assert files_in(empty_machine) == []


def test_an_unreachable_server(mirror):
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(TokenizerError, match="cannot be reached; this computer may be offline"):
        load_named("o200k_base")


@pytest.mark.parametrize("name", ["o200k_base", "t5-small", "someone/toy"])
def test_offline_mode_asks_nobody(name, mirror, monkeypatch):
    monkeypatch.setenv("TOKVIZ_OFFLINE", "1")
    with pytest.raises(TokenizerError, match=r"offline mode.*TOKVIZ_DATA_DIR/"):
        load_named(name)
    assert mirror.requests == []


def test_the_hub_token_goes_to_the_hub_alone(ranks, mirror, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_example")
    mirror.files |= {TOY + "tokenizer.json": toy_tokenizer_json(), "/p50k_base.tiktoken": ranks}
    assert tokviz.load("someone/toy").tokenize("abc ab").ids == [4, 3]
    load_named("p50k_base")
    sent = [headers["Authorization"] for _, headers in mirror.requests]
    assert sent == ["Bearer hf_example", "Bearer hf_example", None]


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (401, "GatedRepo", "gated. Accept its terms at huggingface.co/someone/toy"),
        (401, "", "no such repository, or it is private"),
        (403, "", "cannot be reached from this network"),
    ],
)
def test_hub_refusals(status, code, message, mirror):
    mirror.files[TOY + "tokenizer.json"] = (status, {"X-Error-Code": code}, b"")
    with pytest.raises(TokenizerError, match=message):
        load_named("someone/toy")


def test_a_misspelt_repository_gets_the_nearest(mirror):
    with pytest.raises(TokenizerError, match="Did you mean t5-small"):
        load_named("google-t5/t5-smal")


def test_an_older_repository_is_converted_once(mirror):
    mirror.files[TOY + "vocab.txt"] = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ntoken\n##s\nthe\n"
    mirror.files[TOY + "tokenizer_config.json"] = b'{"tokenizer_class": "BertTokenizer"}'
    assert tokviz.load("someone/toy").tokenize("Tokens", add_special=True).ids == [2, 5, 6, 3]
    mirror.requests.clear()
    assert tokviz.load("someone/toy").tokenize("the").ids == [7]
    assert mirror.requests == []


def test_remote_code_is_never_fetched_or_stood_in_for(mirror):
    config = {"tokenizer_class": "BertTokenizer", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
    mirror.files[TOY + "vocab.txt"] = b"[UNK]\na\n"
    mirror.files[TOY + "tokenizer_config.json"] = json.dumps(config).encode()
    with pytest.raises(TokenizerError, match="own code, which tokviz never runs"):
        load_named("someone/toy")
    assert all(path.endswith((".json", ".txt", ".model")) for path, _ in mirror.requests)


def test_paths_are_for_python_and_the_command_line_only(tmp_path):
    path = tmp_path / "tokenizer.json"
    path.write_bytes(toy_tokenizer_json())
    for place in (path, str(path), tmp_path):
        assert tokviz.load(place).tokenize("abc").ids == [4]
    assert tokviz.load(mistral_model()).tokenize("Hello").ids == [22557]
    for name in (str(path), "../toy", "a/../../b"):
        with pytest.raises(TokenizerError, match="There is no tokenizer called"):
            load_named(name)


@pytest.mark.parametrize("folder", ["gpt-4-legal", "gpt2", "o1-labs/model", "~name"])
def test_a_path_that_exists_is_that_file(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "tokenizer.json").write_bytes(toy_tokenizer_json())
    for name in (folder, f"{folder}/tokenizer.json"):
        loaded = tokviz.load(name)
        assert (loaded.vocab_size, catalogue.find(loaded.name)) == (5, None)


def test_a_folder_without_a_tokenizer_does_not_hide_its_namesake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bytes").mkdir()
    assert tokviz.load("bytes").vocab_size == 256


@pytest.mark.parametrize("name", ["~name.json", "gpt-4-legal/tokenizer.json", "gpt-4-x.model"])
def test_a_missing_file_is_named(name):
    with pytest.raises(TokenizerError, match=name.rpartition("/")[2]):
        tokviz.load(name)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "mine.json").write_bytes(toy_tokenizer_json())
    assert tokviz.load("~/mine.json").vocab_size == 5


def test_a_hub_id_that_begins_like_a_model_is_fetched(mirror):
    mirror.files["/o1-labs/model/resolve/main/tokenizer.json"] = toy_tokenizer_json()
    assert tokviz.load("o1-labs/model").tokenize("abc ab").ids == [4, 3]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_tokenizer_json_saved_by_a_windows_editor(encoding):
    text = "\r\n" + json.dumps(json.loads(toy_tokenizer_json()), indent=2).replace("\n", "\r\n")
    assert from_bytes("t.json", text.encode(encoding)).vocab_size == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (toy_tokenizer_json()[:-40], "damaged"),
        (b'{"a": 0}', "not a tokenizer.json"),
        (b"[" * 100_000, "not a tokenizer.json"),
        (pickle.dumps({"a": 1}), "pickle"),
        (mistral_model().read_bytes()[:5000], "damaged"),
        (b"plain words", "not a tokenizer"),
    ],
    ids=["empty", "cut", "vocab", "nested", "pickle", "cut-model", "words"],
)
def test_a_corrupt_file_is_named(content, message):
    with pytest.raises(TokenizerError, match=f"^mine.bin .*{message}"):
        from_bytes("mine.bin", content)


def test_stored_dropout_never_reaches_a_count():
    source = json.loads(toy_tokenizer_json())
    source["model"]["dropout"] = 0.99
    loaded = from_bytes("t.json", json.dumps(source).encode())
    assert len(split_text(loaded, "abc " * 50, Options())) == 50


def test_letters_dropped_inside_a_word_do_not_shift_the_rest():
    result = split_text(from_bytes("t.json", toy_tokenizer_json()), "éxcab azb", Options())
    assert layout(result) == [("c", 3, 4), ("ab", 4, 6), ("ab", 7, 10)]


def _llama2_style():
    vocabulary = {"<unk>": 0, "▁": 1, "a": 2, "▁a": 3}
    vocabulary |= {f"<0x{byte:02X}>": 4 + byte for byte in range(256)}
    built = Tokenizer(models.BPE(vocabulary, [("▁", "a")], unk_token="<unk>", byte_fallback=True))
    built.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    built.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback()])
    return built.to_str().encode()


def _prefix_space_style():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    built = Tokenizer(models.BPE({letter: i for i, letter in enumerate(alphabet)}, []))
    built.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    built.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    return built.to_str().encode()


def _unigram_model():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(prose(5000).split("\n\n")),
        model_writer=model,
        vocab_size=120,
        minloglevel=2,
    )
    return model.getvalue()


@pytest.fixture(
    scope="module", params=[_llama2_style, _prefix_space_style, _unigram_model, toy_tokenizer_json]
)
def other_pipeline(request):
    return from_bytes("mine", request.param())


@given(text=texts)
def test_pipelines_outside_the_catalogue_keep_the_span_rules(other_pipeline, text):
    assert_span_rules(split_text(other_pipeline, text, Options(True, True)))


def test_byte_fallback_in_a_tokenizer_json_is_exact_to_the_byte():
    assert layout(split_text(from_bytes("mine", _llama2_style()), "é a", Options())) == [
        ("▁", 0, 0, "inserted"),
        ("<0xC3>", 0, 1),
        ("<0xA9>", 1, 2),
        ("▁a", 2, 4),
    ]


@pytest.mark.parametrize("text", ["the aﬃx é", "a½ 日本 ﬁt", "xﬀy ™b", "No…x ㍿"])
def test_a_sentencepiece_model_gives_the_spans_of_its_tokenizer_json(text):
    path = fetched(RemoteFile("spiece.model", repo="google-t5/t5-small"))
    result = split_text(from_bytes("spiece.model", path.read_bytes()), text, Options())
    assert layout(result) == layout(split("t5-small", text))
