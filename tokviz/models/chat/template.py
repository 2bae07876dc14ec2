"""Takes a request and a Jinja chat template, and returns the prompt that transformers renders.

A template is untrusted code, so it runs in a sandbox.
"""

import json
import os
import re
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from tokviz._limits import MAX_TEXT_BYTES, MB
from tokviz._worker import ExhaustedError, Sandbox
from tokviz.errors import InputError, TokenizerError, brief
from tokviz.files.chat_settings import ChatSettings
from tokviz.models.chat.formats import ChatFormat, RefusalError
from tokviz.models.listing import Framing
from tokviz.models.requests.request import Call, Json, Message, Request
from tokviz.tokenizers.engine import Engine, library_errors

TEMPLATE_SECONDS = 3
TEMPLATE_MEMORY_BYTES = 2**30
_READS_PARTS = re.compile(r"""\[['"]text['"]\]|\.text\b""")
_READS_DEVELOPER = re.compile(r"""['"]developer['"]""")
# A request's settings must not replace the arguments of transformers' own function.
_RESERVED = {"conversations", "messages", "chat_template", "return_assistant_tokens_mask"}
_TOKEN_OPTIONS = ("single_word", "lstrip", "rstrip", "normalized", "special")


class TemplateLimitError(InputError):
    """The template went over its limit of time, memory or output."""


def _prepare() -> None:
    # Each OpenBLAS thread would reserve memory, which counts against the sandbox's limit.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import_module("transformers.utils.chat_template_utils")


_SANDBOX = Sandbox(_prepare, TEMPLATE_MEMORY_BYTES)


def _rendered(source: str, messages: list[Json], variables: Json) -> str:
    import jinja2
    from transformers.utils.chat_template_utils import render_jinja_template

    try:
        rendered: Any = render_jinja_template([messages], chat_template=source, **variables)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"The template is broken at line {error.lineno}: {brief(error.message, 200)}"
        ) from error
    except MemoryError:
        raise
    except Exception as error:
        verb = "refuses" if type(error) is jinja2.TemplateError else "fails on"
        raise RefusalError(f"The template {verb} this request: {brief(error, 300)}") from error
    (prompt,), _ = rendered
    if len(prompt) > MAX_TEXT_BYTES:
        raise TemplateLimitError(f"The template printed over {MAX_TEXT_BYTES // MB} MB, the limit.")
    return str(prompt)


def _render(source: str, messages: list[Json], variables: Json) -> str:
    try:
        return _SANDBOX.run(_rendered, source, messages, variables, seconds=TEMPLATE_SECONDS)
    except ExhaustedError as error:
        raise TemplateLimitError(
            f"The template was stopped: it ran for over {TEMPLATE_SECONDS} s or used too much "
            "memory. It may loop for ever, or print without end."
        ) from error


class _CallForm(NamedTuple):
    """How a template wants a message with tool calls. Nothing declares it, so it is tried out."""

    parses_arguments: bool = True
    no_text: str | None = ""
    takes_text: bool = True


@lru_cache(maxsize=32)
def _call_form(source: str, tokens: tuple[tuple[str, str], ...]) -> _CallForm:
    call = Message("assistant", (), (Call("a1b2c3d4e", "QxName", '{"QxKey": "QxValue"}'),))
    result = Message("tool", (), name="QxTool", call_id="a1b2c3d4e").as_openai("QxResult")

    def prompt(content: str | None, parses: bool) -> str:
        messages = [
            {"role": "user", "content": "Hi"},
            call.as_openai(content, parse_arguments=parses),
        ]
        try:
            return _render(source, [*messages, result], dict(tokens))
        except RefusalError:
            return ""

    def has_call(text: str) -> bool:
        # A template that expects a string prints an object as Python does, with single quotes.
        return "QxName" in text and "QxValue" in text and "{'QxKey'" not in text

    for parses, no_text in ((True, ""), (True, None), (False, ""), (False, None)):
        if has_call(prompt(no_text, parses)):
            with_text = prompt("QxText", parses)
            return _CallForm(parses, no_text, has_call(with_text) and "QxText" in with_text)
    return _CallForm()


@lru_cache(maxsize=4)
def _with_added_tokens(engine: Engine, added: tuple[str, ...]) -> Engine:
    """A model's settings may add tokens that its tokenizer.json lacks."""
    known = engine.specials.keys() | engine.added.keys()
    lacking = [token for token in map(json.loads, added) if token["content"] not in known]
    if not (lacking and engine.is_portable):
        return engine
    from tokenizers import AddedToken, Tokenizer

    from tokviz.tokenizers.huggingface_engine import HuggingFaceEngine

    with library_errors(TokenizerError, "Its added tokens cannot be used: {cause}."):
        tokenizer = Tokenizer.from_str(engine.to_json())
        for token in lacking:
            options = {key: bool(token[key]) for key in _TOKEN_OPTIONS if key in token}
            tokenizer.add_tokens([AddedToken(token["content"], **options)])
        return HuggingFaceEngine(engine.name, tokenizer.to_str())


class Template(ChatFormat):
    source = "transformers renders the template, and the model’s tokenizer encodes it."
    takes = ("reasoning", "settings")

    def __init__(
        self, engine: Engine, title: str, settings: ChatSettings, framing: Framing | None = None
    ) -> None:
        super().__init__(_with_added_tokens(engine, settings.added), framing)
        self.title = title
        self.settings = settings

    @cached_property
    def _takes_parts(self) -> bool:
        return any(map(_READS_PARTS.search, self.settings.templates.values()))

    @cached_property
    def _takes_developer(self) -> bool:
        return any(map(_READS_DEVELOPER.search, self.settings.templates.values()))

    def _template(self, request: Request) -> str:
        templates = self.settings.templates
        source = (request.tools and templates.get("tool_use")) or templates.get("default")
        if not source:
            raise RefusalError(f"{self.title} has several chat templates, and none is the default.")
        return source

    def _call_form(self, request: Request) -> _CallForm:
        if not any(message.calls for message in request.messages):
            return _CallForm()
        return _call_form(self._template(request), tuple(self.settings.tokens.items()))

    def _as_sent(self, message: Message, form: _CallForm) -> Json:
        content: object = "\n".join(message.parts) or (form.no_text if message.calls else "")
        if message.is_in_parts and message.parts and self._takes_parts:
            content = message.text_parts
        sent = message.as_openai(content, parse_arguments=form.parses_arguments)
        if message.role == "developer" and not self._takes_developer:
            sent["role"] = "system"
        return sent | {"reasoning_content": message.reasoning} if message.reasoning else sent

    def render(self, request: Request, generation: bool) -> str:
        form = self._call_form(request)
        turns = (
            turn
            for message in request.messages
            for turn in ([message] if form.takes_text else message.text_then_calls())
        )
        variables = {
            **self.settings.tokens,
            **({"reasoning_effort": request.reasoning_effort} if request.reasoning_effort else {}),
            **{k: v for k, v in request.template_settings.items() if k not in _RESERVED},
            "tools": request.tools or None,
            "add_generation_prompt": generation,
            "continue_final_message": request.continues_last,
        }
        messages = [self._as_sent(turn, form) for turn in turns]
        return _render(self._template(request), messages, variables)

    def notes(self, request: Request) -> list[str]:
        messages, found = request.messages, []
        if not self._takes_parts and any(len(each.parts) > 1 for each in messages):
            found.append("The template takes no content parts, so they are joined with line feeds.")
        if not self._takes_developer and any(each.role == "developer" for each in messages):
            found.append("The template has no developer role, so such a message is the system’s.")
        has_both = any(each.calls and each.has_text for each in messages)
        if has_both and not self._call_form(request).takes_text:
            found.append("The template takes no text beside a call, so it has a turn of its own.")
        return found
