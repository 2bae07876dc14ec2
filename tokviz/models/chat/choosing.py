"""Takes a name and a request, and returns the model, the tokenizer and the chat format to use."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tokviz._limits import MAX_TEMPLATE_BYTES, check_size
from tokviz.errors import InputError, TokenizerError, TokvizError, brief
from tokviz.files import chat_settings
from tokviz.files.chat_settings import ChatSettings
from tokviz.files.remote import HUB_REPO, RemoteFile
from tokviz.models.chat.claude_rule import ClaudeRule
from tokviz.models.chat.formats import BareInputs, ChatFormat
from tokviz.models.chat.gemini_rule import GeminiRule
from tokviz.models.chat.llama31 import Llama31
from tokviz.models.chat.openai_rule import OpenAiRule
from tokviz.models.chat.template import Template
from tokviz.models.listing import Framing, Model, Overheads, find_model, unknown_model, usual_model
from tokviz.models.requests.request import Request
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.split import to_utf8

_USUAL_NAMES = {
    "bos_token": ("<s>", "<bos>", "<|begin_of_text|>", "<|startoftext|>"),
    "eos_token": ("</s>", "<eos>", "<|end_of_text|>", "<|endoftext|>"),
}


class Choice(NamedTuple):
    tokenizer: str
    model: Model | None = None
    note: str = ""
    """This says why the tokenizer is a stand-in, if nobody named one."""

    @property
    def tokenizers(self) -> tuple[str, ...]:
        return self.model.tokenizers if self.model else (self.tokenizer,)


def choose(name: str | None, request: Request, fallback: str) -> Choice:
    """`name` is the user's choice. Without one, the request's model decides."""
    named = find_model(request.model or "", with_repos=True)
    if name is None:
        return _as_requested(request, named, fallback)
    if name not in catalogue.entries() and (model := find_model(name)):
        return Choice(model.tokenizers[0], model)
    entry = catalogue.find(name)
    # A tokenizer's name leaves open which of the models that count alike is meant.
    if entry and named and named.tokenizers == (entry.name,):
        return Choice(entry.name, named if named.framing.format in (entry.chat, "bare") else None)
    return Choice(name)


def _as_requested(request: Request, named: Model | None, fallback: str) -> Choice:
    if named:
        return Choice(named.tokenizers[0], named)
    if entry := catalogue.find(request.model or ""):
        return Choice(entry.name)
    # Bedrock also takes the id of a profile, which has no maker in it and names no model.
    is_profile = request.api == "bedrock" and "." not in (request.model or "").rpartition("/")[2]
    if request.model and not is_profile:
        raise InputError(f"{unknown_model(request.model)} To count it anyway, choose a tokenizer.")
    tokenizer = "gemma4" if request.api == "gemini" else fallback
    tokenizer = "claude-v3" if request.is_for_claude else tokenizer
    subject = f"The modelId “{brief(request.model, 40)}”" if request.model else "The request"
    return Choice(tokenizer, note=f"{subject} names no model, so it is counted with {tokenizer}.")


def format_for(
    engine: Engine, key: str, model: Model | None, request: Request
) -> ChatFormat | None:
    if not request.is_chat:
        return BareInputs(engine)
    return own_format(engine, key, model.framing if model else None)


def own_format(engine: Engine, key: str, framing: Framing | None = None) -> ChatFormat | None:
    """Only a `key` that is a catalogue name or a Hub repository can have a format."""
    entry = catalogue.entries().get(key)
    if entry is None:
        is_repo = HUB_REPO.fullmatch(key)
        config = RemoteFile(chat_settings.CONFIG, repo=key)
        return _from_hub(engine, key, config, Framing("template")) if is_repo else None
    if framing is None:
        # A private format has no form but some model's.
        usual = usual_model(key) if entry.chat in catalogue.PRIVATE_FORMATS else None
        framing = usual.framing if usual else Framing(entry.chat or "")
        if entry.chat == "gemini":  # Its bare name stands for the count of Google's SDK.
            framing = replace(framing, overheads=Overheads())
    match framing.format:
        case "template" if entry.chat_file:
            return _from_hub(engine, entry.title, entry.chat_file, framing)
        case "openai":
            return OpenAiRule(engine, framing)
        case "anthropic":
            return ClaudeRule(engine, framing)
        case "gemini":
            return GeminiRule(engine, framing)
        case "llama3.1":
            return Llama31(engine, framing)
        case "bare":
            return BareInputs(engine)
    return _makers_own(engine, entry, framing)


def _makers_own(engine: Engine, entry: catalogue.Entry, framing: Framing) -> ChatFormat | None:
    """Each maker's package is slow to import, and is imported only for its own models."""
    if framing.format in ("llama3", "llama4"):
        from tokviz.models.chat.llama import Llama3, Llama4

        return (Llama3 if framing.format == "llama3" else Llama4)(engine, framing)
    if framing.format == "mistral":
        from tokviz.models.chat.mistral import Mistral

        return Mistral(engine, framing, entry.title, entry.packaged_path())
    if framing.format == "harmony":
        from tokviz.models.chat.harmony import Harmony

        return Harmony(engine, framing)
    return None


_hub_settings = lru_cache(maxsize=32)(chat_settings.on_the_hub)


def _from_hub(
    engine: Engine, title: str, config: RemoteFile, framing: Framing
) -> ChatFormat | None:
    try:
        settings = _hub_settings(config)
    except TokvizError as error:
        raise TokenizerError(f"Cannot get the chat template of {brief(title)}. {error}") from error
    return Template(engine, title, settings, framing) if settings.templates else None


def format_in_folder(engine: Engine, folder: Path) -> ChatFormat | None:
    settings = chat_settings.in_folder(folder)
    return Template(engine, engine.name, settings) if settings.templates else None


def pasted_format(engine: Engine, source: str, own: ChatFormat | None) -> ChatFormat:
    check_size(len(to_utf8(source)), MAX_TEMPLATE_BYTES, "The chat template")
    usual = {
        name: next((text for text in texts if text in engine.specials), "")
        for name, texts in _USUAL_NAMES.items()
    }
    settings = own.settings if own else ChatSettings()
    tokens = {**usual, **settings.tokens}
    made = Template(
        engine, "your template", replace(settings, templates={"default": source}, tokens=tokens)
    )
    made.is_borrowed = True
    return made
