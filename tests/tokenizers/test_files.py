import io

import pytest
import sentencepiece
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import tokviz
from benchmarks.sample import prose
from tests.checkpoints import save
from tests.support import assert_span_rules, engine, fetched, split, toy_tokenizer_json
from tokviz import InputError, TokenizerError
from tokviz.features.chunks.cutting import Plan, chunk_text
from tokviz.features.explore.replay import replay_token
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.ids import decode_ids
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.tokenizer_files import from_bytes

TEXT = "Héllo  World 12345, 日本語 isn't\n"
LLAMA_CONFIG = {"config.json": b'{"model_type": "llama"}'}


def small_model(kind):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(prose(5000).split("\n\n")),
        model_writer=model,
        model_type=kind,
        vocab_size=90,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    return model.getvalue()


def packaged(name):
    return catalogue.find(name).packaged_path().read_bytes()


def with_gaps(template=None):
    built = Tokenizer(models.WordLevel({"a": 0, "b": 1, "[X]": 7, "c": 20}, unk_token="a"))
    built.pre_tokenizer = pre_tokenizers.Whitespace()
    if template:
        built.post_processor = processors.TemplateProcessing(template, special_tokens=[("[X]", 7)])
    return built


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_no_cut_of_a_sentencepiece_model_loads(kind):
    whole = small_model(kind)
    assert from_bytes("mine", whole).vocab_size == 90
    for size in range(len(whole)):
        with pytest.raises(TokenizerError, match=r"cut short|damaged|empty"):
            from_bytes("mine", whole[:size])


@pytest.mark.parametrize("settings", [{}, LLAMA_CONFIG], ids=["alone", "with-settings"])
def test_a_cut_model_in_a_folder_does_not_load(settings, tmp_path):
    whole = small_model("bpe")
    between_pieces = whole.index("▁the".encode()) - 4
    with pytest.raises(TokenizerError, match="cut short"):
        tokviz.load(save(tmp_path, {"tokenizer.model": whole[:between_pieces], **settings}))
    with pytest.raises(TokenizerError, match="not the whole of Llama 3's"):
        tokviz.load(save(tmp_path, {"tokenizer.model": packaged("llama3")[:100_000], **settings}))


def test_the_size_is_the_highest_id_plus_one():
    loaded = from_bytes("mine", with_gaps().to_str().encode())
    assert (loaded.vocab_size, decode_ids(loaded, [20])) == (21, b"c")
    with pytest.raises(InputError, match="that id is unused"):
        decode_ids(loaded, [10])


@pytest.mark.parametrize("template", ["[X] $A [X] $A", "$A $A", "$A [X] $A $A [X]", "$A [X]"])
@pytest.mark.parametrize("text", ["b c", ""])
def test_a_template_gives_the_librarys_ids(template, text):
    built = with_gaps(template)
    result = split_text(from_bytes("mine", built.to_str().encode()), text, Options(True))
    assert result.spans.ids.tolist() == built.encode(text).ids
    assert_span_rules(result)


def test_a_repeated_text_is_replayed_once_and_sizes_no_chunks():
    built = Tokenizer.from_str(toy_tokenizer_json().decode())
    built.post_processor = processors.TemplateProcessing("$A $A")
    loaded = from_bytes("mine", built.to_str().encode())
    assert replay_token(split_text(loaded, "abc ab", Options(True)), 1).tokens == range(1, 2)
    with pytest.raises(InputError, match="repeats the text"):
        chunk_text(loaded, "b c", Plan(10, 0, "tokens"))


@pytest.mark.parametrize("name", ["bert-base-uncased", "bert-base-cased"])
def test_a_folder_with_only_a_vocab_txt(name, tmp_path):
    content = fetched(RemoteFile("vocab.txt", repo=catalogue.find(name).repo)).read_bytes()
    loaded = tokviz.load(save(tmp_path, {"vocab.txt": content}))
    expected = split(name, TEXT, add_special=True).spans.ids.tolist()
    assert loaded.tokenize(TEXT, add_special=True).ids == expected
    assert loaded.vocab_size == engine(name).vocab_size


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n"])
def test_a_vocab_txt_saved_by_an_editor(encoding, line_end):
    content = line_end.join(["[UNK]", "[CLS]", "[SEP]", "\u2028", "token", "##s", ""]).encode(
        encoding
    )
    result = split_text(from_bytes("vocab.txt", content), "Tokens", Options(True))
    assert result.spans.ids.tolist() == [1, 4, 5, 2]


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("llama3", "tokenizer.model", {}),
        ("llama4", "tokenizer.model", LLAMA_CONFIG),
        ("mistral-tekken", "tekken.json", {}),
    ],
)
def test_a_folder_with_a_makers_own_file(name, file, settings, tmp_path):
    loaded = tokviz.load(save(tmp_path, {file: packaged(name), **settings}))
    expected = split(name, TEXT, add_special=True).spans.ids.tolist()
    assert loaded.tokenize(TEXT, add_special=True).ids == expected
    assert (loaded.name, loaded.vocab_size) == (str(tmp_path), engine(name).vocab_size)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"vocab.json": b'{"a": 0}'}, "does not say how a text is cut"),
        ({"tokenizer.model": b"YQ== 0\nYg== 1\n"}, "tiktoken rank file"),
        ({"tokenizer.json": b"version https://git-lfs.github.com/spec/v1\n"}, "Git LFS pointer"),
    ],
)
def test_a_file_that_is_not_enough_says_what_it_is(files, message, tmp_path):
    with pytest.raises(TokenizerError, match=message):
        tokviz.load(save(tmp_path, files))
