"""A model's chat templates and named tokens, from the files that transformers reads them from."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tokviz._limits import MAX_TEMPLATE_BYTES, MAX_TOKENIZER_BYTES, check_size
from tokviz.errors import TokenizerError
from tokviz.files.download import no_progress
from tokviz.files.remote import MissingFileError, OfflineError, RemoteFile, atomic_write
from tokviz.files.text import decode_text, read_bytes

CONFIG = "tokenizer_config.json"
_TOKEN_MAP = "special_tokens_map.json"
_PROCESSOR = "chat_template.json"
_TEMPLATE_FILES = {
    "default": "chat_template.jinja",
    "tool_use": "additional_chat_templates/tool_use.jinja",
}
_FILES = (CONFIG, _TOKEN_MAP, _PROCESSOR, *_TEMPLATE_FILES.values())
# This empty file records that the Hub has been asked for all of `_FILES`.
ASKED = "chat_files.asked"
KEPT_FILES = (*_FILES, ASKED)
# transformers writes 10**30 for "no limit".
_LONGEST_WINDOW = 100_000_000


@dataclass(frozen=True)
class ChatSettings:
    templates: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, str] = field(default_factory=dict)
    """The keys are the names that templates use, such as `bos_token`."""
    window: int | None = None
    sanitizes: bool = False
    added: tuple[str, ...] = ()
    """Each is the JSON of a token that transformers adds to the vocabulary, in the order of ids."""


def on_the_hub(config: RemoteFile, *, ask_again: bool = False) -> ChatSettings:
    """A pinned `config` is known to hold everything.

    With `ask_again`, an earlier answer that there is no template is checked if the Hub is there.
    """
    if config.sha256:
        return _gathered({CONFIG: config.fetch(no_progress)}.get)
    asked = replace(config, name=ASKED)
    files = {name: replace(config, name=name) for name in _FILES}
    paths = {name: file.find() for name, file in files.items()}
    # An answer does not count if a login page was saved in place of one of the files.
    is_answered = asked.find() and not any(files[n].copies() for n in _FILES if not paths[n])
    if is_answered and ((found := _gathered(paths.get)).templates or not ask_again):
        return found
    try:
        for name, file in files.items():
            paths[name] = _fetched(file)
    except TokenizerError:
        # When the Hub cannot be asked, its earlier answer will do.
        if (found := _gathered(paths.get)).templates or is_answered:
            return found
        raise
    if any(paths.values()):
        with suppress(TokenizerError), atomic_write(asked.cache_path):
            pass
    return _gathered(paths.get)


def _fetched(file: RemoteFile) -> Path | None:
    try:
        return file.fetch(no_progress)
    except OfflineError:
        raise
    except MissingFileError:
        return None


def in_folder(folder: Path) -> ChatSettings:
    return _gathered(lambda name: path if (path := folder / name).is_file() else None)


def _gathered(path_of: Callable[[str], Path | None]) -> ChatSettings:
    def text(name: str) -> str:
        path = path_of(name)
        if path is None:
            return ""
        content = read_bytes(path, MAX_TOKENIZER_BYTES)
        return decode_text(content, name, limit=MAX_TOKENIZER_BYTES).text

    config = {**_table(text(_TOKEN_MAP), _TOKEN_MAP), **_table(text(CONFIG), CONFIG)}
    stored = config.get("chat_template") or _table(text(_PROCESSOR), _PROCESSOR).get(
        "chat_template"
    )
    own_files = {name: source for name, file in _TEMPLATE_FILES.items() if (source := text(file))}
    templates = own_files or _named_templates(stored)
    for source in templates.values():
        check_size(len(source), MAX_TEMPLATE_BYTES, "The chat template")
    window = config.get("model_max_length")
    return ChatSettings(
        templates,
        _named_tokens(config),
        window if isinstance(window, int) and 0 < window <= _LONGEST_WINDOW else None,
        config.get("sanitize_control_tokens") is True,
        _added_tokens(config),
    )


def _table(source: str, name: str) -> dict[str, Any]:
    try:
        table = json.loads(source or "{}")
    except (ValueError, RecursionError) as error:
        raise TokenizerError(f"Its {name} is damaged: {error}.") from error
    return table if isinstance(table, dict) else {}


def _named_templates(stored: object) -> dict[str, str]:
    if isinstance(stored, list):
        stored = {str(e.get("name")): e.get("template") for e in stored if isinstance(e, dict)}
    named = stored if isinstance(stored, dict) else {"default": stored}
    return {name: source for name, source in named.items() if source and isinstance(source, str)}


def _named_tokens(config: Mapping[str, Any]) -> dict[str, str]:
    extra = config.get("extra_special_tokens")
    named = {**(extra if isinstance(extra, dict) else {}), **config}
    texts = {k: v.get("content") if isinstance(v, dict) else v for k, v in named.items()}
    return {k: text for k, text in texts.items() if k.endswith("_token") and isinstance(text, str)}


def _added_tokens(config: Mapping[str, Any]) -> tuple[str, ...]:
    declared = config.get("added_tokens_decoder")
    by_id = declared.items() if isinstance(declared, dict) else ()
    tokens = [token for _, token in sorted(by_id, key=lambda item: (len(item[0]), item[0]))]
    tokens += _named_tokens(config).values()
    for key in ("additional_special_tokens", "extra_special_tokens"):
        tokens += config[key] if isinstance(config.get(key), list) else []
    described = (t if isinstance(t, dict) else {"content": t, "special": True} for t in tokens)
    found: dict[str, str] = {}
    for token in described:
        if token.get("content") and isinstance(token["content"], str):
            found.setdefault(token["content"], json.dumps(token))
    return tuple(found.values())
