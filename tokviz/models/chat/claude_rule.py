"""Takes a chat request, and estimates Claude's tokens: by ctok for text, and by figures beyond it.

Anthropic publishes the length of its tool preamble and its rule for images. The other overheads in
assets/models.toml were measured by Coder's ai-tokenizer.
"""

import json
from collections.abc import Iterator
from functools import cache

from tokviz.models.chat.accuracy import measured_error
from tokviz.models.chat.formats import RuleFormat
from tokviz.models.chat.pieces import SCHEMA, TOOLS, Piece, stand_in
from tokviz.models.listing import Framing
from tokviz.models.requests.draft import as_text
from tokviz.models.requests.request import INSTRUCTING, Call, Json, Request
from tokviz.tokenizers.claude_engine import ClaudeEngine
from tokviz.tokenizers.engine import Engine

_IMAGE_FRAME = 3
_in_version = cache(ClaudeEngine)


class ClaudeRule(RuleFormat):
    title = "Claude’s rule"
    source = "The text is counted by ctok, and the rest by Anthropic’s and others’ figures."
    has_generation_prompt = False

    def __init__(self, engine: Engine, framing: Framing) -> None:
        version = framing.overheads.version
        if not (isinstance(engine, ClaudeEngine) and engine.version == version):
            engine = _in_version(engine.name, version)
        super().__init__(engine, framing)
        self._frame = engine.frame_tokens

    def _pieces(self, request: Request, generation: bool) -> Iterator[Piece]:
        overheads = self.framing.overheads
        yield stand_in("frame", self._frame + overheads.reply)
        if request.tools:
            preamble = self.framing.tool_preamble[request.tool_choice == "required"]
            yield stand_in("tool preamble", preamble, TOOLS)
            yield Piece("\n".join(_definition(tool["function"]) for tool in request.tools), TOOLS)
            if request.required_tool:
                yield Piece(request.required_tool, TOOLS)
        if request.thinks:
            yield stand_in("thinking", overheads.thinking)
        if request.schema:
            yield stand_in("schema preamble", overheads.schema, SCHEMA)
            yield Piece(as_text(request.schema["schema"]), SCHEMA)
        speaker = ""
        for index, message in enumerate(request.messages):
            is_instruction = message.role in INSTRUCTING
            role = "assistant" if message.role == "assistant" else "user"
            if is_instruction and not index:
                yield stand_in("system", overheads.system)
            elif not is_instruction:
                # The API joins messages in a row, and charges for a turn when the user's is next.
                if (speaker, role) == ("assistant", "user"):
                    yield stand_in("turn", overheads.turn)
                speaker = role
            for image in self.image_pieces(message.images):
                yield from (image, stand_in("image frame", _IMAGE_FRAME))
            yield from (Piece(text, index) for text in message.parts)
            for call in message.calls:
                yield from self._call(call, index)

    def _call(self, call: Call, index: int) -> Iterator[Piece]:
        """The overhead of a call covers the frame of its result too."""
        yield from (stand_in("call", self.framing.overheads.call), Piece(call.name, index))
        arguments = call.parsed_arguments
        for name, value in arguments.items() if isinstance(arguments, dict) else [("", arguments)]:
            yield stand_in("argument", self.framing.overheads.argument)
            yield from (Piece(name, index), Piece(as_text(value), index))

    def error(self, request: Request) -> str:
        return measured_error("anthropic", request)


def _definition(function: Json) -> str:
    kept = {key: function[key] for key in ("description", "name", "parameters") if key in function}
    return f"<function>{json.dumps(kept, ensure_ascii=False)}</function>"
