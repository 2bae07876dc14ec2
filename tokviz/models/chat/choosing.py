"""Takes a tokenizer, or a pasted template, and returns the chat format to use with it."""

from functools import lru_cache
from pathlib import Path

from tokviz._limits import MAX_TEMPLATE_BYTES, check_size
from tokviz.errors import TokenizerError, TokvizError, brief
from tokviz.files import chat_settings
from tokviz.files.chat_settings import ChatSettings
from tokviz.files.remote import HUB_REPO, RemoteFile
from tokviz.models.chat.formats import ChatFormat
from tokviz.models.chat.openai_rule import OpenAiRule
from tokviz.models.chat.template import Template
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.split import to_utf8

_USUAL_NAMES = {
    "bos_token": ("<s>", "<bos>", "<|begin_of_text|>", "<|startoftext|>"),
    "eos_token": ("</s>", "<eos>", "<|end_of_text|>", "<|endoftext|>"),
}


def own_format(engine: Engine, key: str) -> ChatFormat | None:
    """Only a `key` that is a catalogue name or a Hub repository can have a format."""
    entry = catalogue.entries().get(key)
    if entry is None:
        if not HUB_REPO.fullmatch(key):
            return None
        return _from_hub(engine, key, RemoteFile(chat_settings.CONFIG, repo=key))
    if entry.chat_file:
        return _from_hub(engine, entry.title, entry.chat_file)
    if entry.chat == "openai":
        return OpenAiRule(engine)
    if entry.chat in ("llama3", "llama4"):
        from tokviz.models.chat.llama import Llama3, Llama4

        return (Llama3 if entry.chat == "llama3" else Llama4)(engine)
    return _mistral(engine, key) if entry.chat == "mistral" else None


@lru_cache(maxsize=3)
def _mistral(engine: Engine, key: str) -> ChatFormat:
    from tokviz.models.chat.mistral import Mistral

    entry = catalogue.entries()[key]
    return Mistral(engine, entry.title, entry.packaged_path())


_hub_settings = lru_cache(maxsize=32)(chat_settings.on_the_hub)


def _from_hub(engine: Engine, title: str, config: RemoteFile) -> ChatFormat | None:
    try:
        return _templated(engine, title, _hub_settings(config))
    except TokvizError as error:
        raise TokenizerError(f"Cannot get the chat template of {brief(title)}. {error}") from error


def format_in_folder(engine: Engine, folder: Path) -> ChatFormat | None:
    return _templated(engine, engine.name, chat_settings.in_folder(folder))


def _templated(engine: Engine, title: str, settings: ChatSettings) -> ChatFormat | None:
    return Template(engine, title, settings) if settings.templates else None


def pasted_format(engine: Engine, source: str, own: ChatFormat | None) -> ChatFormat:
    check_size(len(to_utf8(source)), MAX_TEMPLATE_BYTES, "The chat template")
    usual = {
        name: next((text for text in texts if text in engine.specials), "")
        for name, texts in _USUAL_NAMES.items()
    }
    tokens = {**usual, **(own.settings.tokens if own else {})}
    made = Template(engine, "your template", ChatSettings({"default": source}, tokens))
    made.is_borrowed = True
    return made
