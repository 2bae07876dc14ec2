"""Takes a request and a Jinja chat template, and returns the prompt that transformers renders.

A template is untrusted code, so it runs in a sandbox.
"""

import os
import re
from functools import cached_property
from importlib import import_module
from typing import Any

from tokviz._limits import MAX_TEXT_BYTES, MB
from tokviz._worker import ExhaustedError, Sandbox
from tokviz.errors import InputError, brief
from tokviz.files.chat_settings import ChatSettings
from tokviz.models.chat.formats import ChatFormat, RefusalError
from tokviz.models.chat.request import Json, Request
from tokviz.tokenizers.engine import Engine

TEMPLATE_SECONDS = 3
TEMPLATE_MEMORY_BYTES = 2**30
_READS_PARTS = re.compile(r"""\[['"]text['"]\]|\.text\b""")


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


class Template(ChatFormat):
    def __init__(self, engine: Engine, title: str, settings: ChatSettings) -> None:
        super().__init__(engine)
        self.title = title
        self.settings = settings
        self.source = "transformers renders the template, and the model’s tokenizer encodes it."

    @cached_property
    def _takes_parts(self) -> bool:
        return any(map(_READS_PARTS.search, self.settings.templates.values()))

    def render(self, request: Request, generation: bool) -> str:
        templates = self.settings.templates
        source = (request.tools and templates.get("tool_use")) or templates.get("default")
        if not source:
            raise RefusalError(f"{self.title} has several chat templates, and none is the default.")
        messages = [
            message.as_openai(
                message.text_parts
                if message.is_in_parts and self._takes_parts
                else "\n".join(message.parts),
                parse_arguments=True,
            )
            for message in request.messages
        ]
        variables = {
            **self.settings.tokens,
            "tools": request.tools or None,
            "add_generation_prompt": generation,
        }
        try:
            return _SANDBOX.run(_rendered, source, messages, variables, seconds=TEMPLATE_SECONDS)
        except ExhaustedError as error:
            raise TemplateLimitError(
                f"The template was stopped: it ran for over {TEMPLATE_SECONDS} s or used too much "
                "memory. It may loop for ever, or print without end."
            ) from error

    def notes(self, request: Request) -> list[str]:
        if self._takes_parts or all(len(message.parts) < 2 for message in request.messages):
            return []
        return ["The template takes no content parts, so they are joined with line feeds."]
