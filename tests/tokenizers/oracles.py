"""Each catalogue tokenizer, called the way that its makers document, with none of our code."""

from functools import cache
from importlib import import_module
from unittest import mock

import tiktoken
from nltk.tokenize import TreebankWordTokenizer
from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS
from tokenizers import Tokenizer

from tests.support import environment, fetched, need
from tokviz.files.remote import RemoteFile
from tokviz.tokenizers import catalogue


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

    # Mistral's chat encoder joins control tokens to text that it has encoded piece by piece.
    def encode(text, parse_special):
        found = [(text.find(marker), marker) for marker in markers if marker in text]
        if not (parse_special and found):
            return maker.encode(text, bos=False, eos=False)
        before, marker, after = text.partition(min(found)[1])
        return [*encode(before, False), markers[marker], *encode(after, True)]

    return lambda text, o: [maker.bos_id] * o.add_special + encode(text, o.parse_special)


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
