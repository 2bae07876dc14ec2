"""Takes a chat request, and returns the prompt that hosts give Llama 3.1, 3.2 and 3.3.

Hosts use the chat template in Meta's Hub repositories, which are gated. The fixed words here are
that format's, since they are what is billed.
"""

import json
from collections.abc import Iterator

from tokviz.models.chat.formats import ChatFormat
from tokviz.models.requests.request import INSTRUCTING, Message, Request

_DATE = "26 Jul 2024"
_END = "<|eot_id|>"
_TOOLS_IN_USER = (
    "Given the following functions, please respond with a JSON for a function call with its "
    "proper arguments that best answers the given prompt.\n\n"
)
_TOOLS_IN_SYSTEM = (
    "You have access to the following functions. To call a function, please respond with JSON for "
    "a function call."
)
_HOW_TO_CALL = (
    'Respond in the format {"name": function name, "parameters": dictionary of argument name and '
    "its value}.Do not use variables.\n\n"
)


class Llama31(ChatFormat):
    title = "Llama 3.1’s template"
    source = "The prompt follows Meta’s template for Llama 3.1 to 3.3, with its dated preamble."
    takes = ("settings",)

    def render(self, request: Request, generation: bool) -> str:
        settings, messages = request.template_settings, list(request.messages)
        instructions = _text(messages.pop(0)) if messages[0].role in INSTRUCTING else ""
        preamble = "Environment: ipython\n" if request.tools else ""
        preamble += "Cutting Knowledge Date: December 2023\n"
        preamble += f"Today Date: {settings.get('date_string', _DATE)}\n\n"
        turns = [turn for message in messages for turn in _turns(message)]
        if request.tools:
            listed = (json.dumps(tool, ensure_ascii=False, indent=4) for tool in request.tools)
            tools = _HOW_TO_CALL + "".join(f"{tool}\n\n" for tool in listed)
            if settings.get("tools_in_user_message", True) and turns and turns[0][0] == "user":
                turns[0] = ("user", _TOOLS_IN_USER + tools + turns[0][1])
            else:
                preamble += _TOOLS_IN_SYSTEM + tools
        turns.insert(0, ("system", preamble + instructions))
        prompt = "<|begin_of_text|>" + "".join(_header(role) + text + _END for role, text in turns)
        if request.continues_last:
            return prompt.removesuffix(_END)
        return prompt + _header("assistant") if generation else prompt

    def notes(self, request: Request) -> list[str]:
        if all(len(each.calls) + each.has_text < 2 for each in request.messages):
            return []
        return ["Llama’s template takes one call or text in a turn, so each has a turn of its own."]


def _header(role: str) -> str:
    return f"<|start_header_id|>{role}<|end_header_id|>\n\n"


def _text(message: Message) -> str:
    return "\n".join(message.parts).strip()


def _turns(message: Message) -> Iterator[tuple[str, str]]:
    if message.role == "tool":
        yield "ipython", json.dumps("\n".join(message.parts), ensure_ascii=False)
    elif message.has_text or not message.calls:
        yield "system" if message.role in INSTRUCTING else message.role, _text(message)
    for call in message.calls:
        arguments = json.dumps(call.parsed_arguments, ensure_ascii=False)
        yield "assistant", f'{{"name": "{call.name}", "parameters": {arguments}}}'
