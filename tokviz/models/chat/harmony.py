"""Takes a chat request, and returns gpt-oss's ids, through OpenAI's encoder in openai-harmony."""

import os
import threading
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import openai_harmony as harmony
from openai_harmony import Message as Turn
from openai_harmony import Role

from tokviz.errors import TokenizerError
from tokviz.files.download import no_progress
from tokviz.models.chat.formats import IdFormat, RefusalError
from tokviz.models.chat.openai_tools import response_format
from tokviz.models.requests.request import INSTRUCTING, Json, Message, Request
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.engine import library_errors

_FOLDER_VARIABLE = "TIKTOKEN_ENCODINGS_BASE"
_LOADING = threading.Lock()
_EFFORTS = {each.name.lower(): each for each in harmony.ReasoningEffort}


@cache
def _encoder() -> harmony.HarmonyEncoding:
    """It would download its vocabulary by itself, unless a variable names a folder that has it."""
    (file,) = catalogue.entries()["o200k_harmony"].files
    with _LOADING, TemporaryDirectory() as folder:
        Path(folder, file.name).write_bytes(file.fetch(no_progress).read_bytes())
        earlier = os.environ.get(_FOLDER_VARIABLE)
        os.environ[_FOLDER_VARIABLE] = folder
        try:
            with library_errors(TokenizerError, "openai-harmony cannot be loaded: {cause}."):
                return harmony.load_harmony_encoding(harmony.HarmonyEncodingName.HARMONY_GPT_OSS)
        finally:
            os.environ.pop(_FOLDER_VARIABLE)
            os.environ.update({_FOLDER_VARIABLE: earlier} if earlier else {})


class Harmony(IdFormat):
    title = "gpt-oss"
    source = "Ids come from OpenAI’s encoder, in openai-harmony, with today’s date as hosts add it."
    takes = ("schema", "reasoning", "settings")

    def _ids(self, request: Request, generation: bool) -> list[int]:
        encoder = _encoder()
        with library_errors(RefusalError, "OpenAI’s encoder cannot take this request: {cause}."):
            conversation = harmony.Conversation.from_messages(list(_turns(request)))
            if generation:
                return list(
                    encoder.render_conversation_for_completion(conversation, Role.ASSISTANT)
                )
            ids = list(encoder.render_conversation(conversation))
        return ids[:-1] if request.continues_last else ids


def _turns(request: Request) -> Iterator[Turn]:
    effort = str(request.template_settings.get("reasoning_effort", request.reasoning_effort))
    system = harmony.SystemContent(
        conversation_start_date=date.today().isoformat(),
        reasoning_effort=_EFFORTS.get(effort, harmony.ReasoningEffort.MEDIUM),
    )
    yield Turn.from_role_and_content(Role.SYSTEM, system)
    has_instructions = request.messages[0].role in INSTRUCTING
    sections = ["".join(request.messages[0].parts)] if has_instructions else []
    sections += [response_format(request.schema)] if request.schema else []
    if sections or request.tools:
        developer = harmony.DeveloperContent(instructions="\n\n".join(sections) or None)
        if request.tools:
            developer.with_function_tools([_tool(tool["function"]) for tool in request.tools])
        yield Turn.from_role_and_content(Role.DEVELOPER, developer)
    for message in request.messages[has_instructions:]:
        yield from _said(message, request)


def _tool(function: Json) -> harmony.ToolDescription:
    description = function.get("description") or ""
    return harmony.ToolDescription.new(function["name"], description, function.get("parameters"))


def _said(message: Message, request: Request) -> Iterator[Turn]:
    text = "".join(message.parts)
    if message.role == "tool":
        author = harmony.Author.new(Role.TOOL, f"functions.{request.tool_of(message)}")
        result = Turn.from_author_and_content(author, text)
        yield result.with_channel("commentary").with_recipient("assistant")
    elif message.role != "assistant":
        yield Turn.from_role_and_content(
            Role.USER if message.role == "user" else Role.DEVELOPER, text
        )
    else:
        if message.reasoning:
            yield _assistant(message.reasoning, "analysis")
        if text or not message.calls:
            yield _assistant(text, "commentary" if message.calls else "final")
        for call in message.calls:
            turn = _assistant(call.arguments, "commentary").with_content_type("json")
            yield turn.with_recipient(f"functions.{call.name}")


def _assistant(text: str, channel: str) -> Turn:
    return Turn.from_role_and_content(Role.ASSISTANT, text).with_channel(channel)
