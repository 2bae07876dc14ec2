"""Takes a chat request, and returns its ids in Meta's formats, through llama-models."""

from typing import Any

from llama_models.datatypes import RawMessage, RawTextItem, ToolCall, ToolPromptFormat
from llama_models.llama3 import tokenizer as llama3
from llama_models.llama3.chat_format import ChatFormat as MetaEncoder
from llama_models.llama3.tool_utils import ToolUtils
from llama_models.llama4 import tokenizer as llama4

from tokviz.models.chat.formats import IdFormat, RefusalError
from tokviz.models.requests.request import INSTRUCTING, Call, Message, Request
from tokviz.tokenizers.engine import library_errors

_REFUSAL = "Meta’s encoder cannot take this request: {cause}."


def _tool_call(call: Call) -> Any:
    made = ToolCall(call_id=call.id or "", tool_name=call.name, arguments={})
    # `ToolCall` rejects nested arguments that the encoder can write, so they are set afterwards.
    made.arguments = call.parsed_arguments
    return made


def _raw(message: Message) -> Any:
    return RawMessage(
        role="system" if message.role in INSTRUCTING else message.role,
        content=[RawTextItem(text=part) for part in message.parts],
        tool_calls=[*map(_tool_call, message.calls)],
    )


class Llama3(IdFormat):
    title = "Llama 3"
    source = "Ids come from Meta’s encoder, in llama-models."

    def _ids(self, request: Request, generation: bool) -> list[int]:
        encoder = MetaEncoder(llama3.Tokenizer.get_instance())
        with library_errors(RefusalError, _REFUSAL):
            ids = encoder.encode_dialog_prompt([*map(_raw, request.messages)]).tokens
        # Meta's encoder always ends a prompt with the assistant's header.
        opening_of_reply = len(encoder.encode_dialog_prompt([]).tokens) - 1
        return list(ids if generation else ids[: -opening_of_reply - request.continues_last])


class Llama4(IdFormat):
    """Meta's encoder imports PyTorch, so its text format is written here, and tested against it."""

    title = "Llama 4"
    source = "Ids follow Meta’s text format, and are tested against its encoder."

    def _ids(self, request: Request, generation: bool) -> list[int]:
        ids = [self.engine.specials["<|begin_of_text|>"]]
        with library_errors(RefusalError, _REFUSAL):
            for message in request.messages:
                ids += self._turn(message)
        if request.continues_last:
            return ids[:-1]
        return ids + self._header("assistant") if generation else ids

    def _turn(self, message: Message) -> list[int]:
        role = {"tool": "ipython", "developer": "system"}.get(message.role, message.role)
        calls = (
            ToolUtils.encode_tool_call(_tool_call(call), ToolPromptFormat.json)
            for call in message.calls
        )
        body = [token for text in (*message.parts, *calls) for token in self._plain(text)]
        goes_on = message.calls or message.role == "tool"
        return [
            *self._header(role),
            *body,
            self.engine.specials["<|eom|>" if goes_on else "<|eot|>"],
        ]

    def _header(self, role: str) -> list[int]:
        start, end = (self.engine.specials[f"<|header_{edge}|>"] for edge in ("start", "end"))
        return [start, *self._plain(role), end, *self._plain("\n\n")]

    def _plain(self, text: str) -> list[int]:
        return list(llama4.Tokenizer.get_instance().encode(text, bos=False, eos=False))
