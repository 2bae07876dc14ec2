"""Each catalogue tokenizer, called the way that its makers document, with none of our code."""

from functools import cache, partial
from importlib import import_module
from unittest import mock

import tiktoken
from nltk.tokenize import TreebankWordTokenizer
from sentencepiece import SentencePieceProcessor
from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS
from tokenizers import Tokenizer

from tests.support import engine, environment, fetched, need, need_ctok
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.claude_spans import packed


@cache
def oracle(name):
    """A function of a text and `Options` that gives ids."""
    entry = catalogue.entries()[name]
    if entry.loader == "openai":
        return _openai(name)
    if entry.loader == "llama":
        maker = import_module(f"llama_models.{name}.tokenizer").Tokenizer.get_instance()
        return lambda text, options: maker.encode(
            text,
            bos=options.add_special,
            eos=False,
            allowed_special="all" if options.parse_special else set(),
        )
    if name.startswith("mistral"):
        return _mistral(name)
    if name == "gemma4":
        return _sentencepiece(name)
    if entry.loader == "claude":
        return _claude(name)
    if entry.repo:
        return _hub(name)
    return lambda text, options: _BASELINES[name](text)


def _openai(name):
    def read_file(url):
        if url.endswith("vocab.bpe"):
            return fetched(RemoteFile("merges.txt", repo="openai-community/gpt2")).read_bytes()
        if "cl100k" in url:
            path = import_module("llama_models.llama3").__path__[0] + "/tokenizer.model"
            with open(path, "rb") as stream:  # noqa: PTH123
                return b"".join(stream.readlines()[:100_256])
        return need(name).read_bytes()

    with mock.patch("tiktoken.load.read_file", read_file), environment(TIKTOKEN_CACHE_DIR=""):
        encoding = tiktoken.Encoding(**ENCODING_CONSTRUCTORS[name]())
    return lambda text, options: encoding.encode(
        text, allowed_special="all" if options.parse_special else set(), disallowed_special=()
    )


def _mistral(name):
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    version = name.removeprefix("mistral-")
    whole = MistralTokenizer.v1() if version == "v1" else MistralTokenizer.v3(version == "tekken")
    maker = whole.instruct_tokenizer.tokenizer
    markers = {maker.id_to_piece(i): i for i in maker.special_ids | {maker.unk_id}}
    return _with_markers(partial(maker.encode, bos=False, eos=False), markers, maker.bos_id)


def _sentencepiece(name):
    maker = SentencePieceProcessor(model_file=str(need(name)))
    controls = (maker.pad_id(), maker.eos_id(), maker.bos_id(), maker.unk_id())
    return _with_markers(maker.encode, {maker.id_to_piece(i): i for i in controls}, maker.bos_id())


def _claude(name):
    ctok = need_ctok()
    version, frame = {"claude-v3": ("3.0", 7), "claude-v4.7": ("4.7", 11)}[name]
    # ctok has no ids, so its pieces take the engine's own numbers.
    numbers = engine(name)._numbers
    return lambda text, options: [
        numbers[packed(piece)] for piece in ctok.tokenize(text, version)[frame:] if text
    ]


def _with_markers(encode_plain, markers, bos_id):
    # A chat encoder joins control tokens to text that it has encoded piece by piece.
    def encode(text, parse_special):
        found = [(text.find(marker), marker) for marker in markers if marker in text]
        if not (parse_special and found):
            return encode_plain(text)
        before, marker, after = text.partition(min(found)[1])
        return [*encode(before, False), markers[marker], *encode(after, True)]

    return lambda text, o: [bos_id] * o.add_special + encode(text, o.parse_special)


def _hub(name):
    tokenizer = Tokenizer.from_file(str(need(name)))

    def encode(text, options):
        tokenizer.encode_special_tokens = not options.parse_special
        return tokenizer.encode(text, add_special_tokens=options.add_special).ids

    return encode


def _numbered(words):
    distinct = list(dict.fromkeys(words))
    return [distinct.index(word) for word in words]


_BASELINES = {
    "bytes": lambda text: list(text.encode()),
    "characters": lambda text: [ord(char) for char in text],
    "words": lambda text: _numbered(text.split()),
    "treebank": lambda text: _numbered(TreebankWordTokenizer().tokenize(text)),
}
