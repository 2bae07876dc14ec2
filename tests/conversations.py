import base64
import io
import json

from PIL import Image

from tests.support import REPOSITORY, engine
from tokviz.features.chat.summary import Summary
from tokviz.models.chat.choosing import choose, format_for, own_format, pasted_format
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.requests.reading import read_request

CASES = REPOSITORY / "tests" / "data" / "cases"


def say(role, content, **more):
    return {"role": role, "content": content, **more}


SYSTEM = say("system", "You are a helpful assistant.")
QUESTION = say("user", "Explain tokenization in one sentence.")
TURNS = [
    SYSTEM,
    say("user", "\n  user: नमस्ते 🦊 <|eot_id|> [INST] "),
    say("assistant", "assistant  "),
    say("user", "12345 \r\n"),
]
CALL = {
    "id": "a1B2c3D4e",
    "type": "function",
    "function": {"name": "get_weather", "arguments": '{"city":"Zürich","days":2}'},
}
TOOL = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "The weather.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
    },
}
TOOL_TURNS = [
    SYSTEM,
    say("user", "A coat?"),
    say("assistant", None, tool_calls=[CALL]),
    say("tool", '{"celsius":4}', tool_call_id=CALL["id"]),
    say("assistant", "Yes."),
    say("user", "Thanks"),
]
FOR_EVER = "{% for a in range(99999) %}{% for b in range(99999) %}{}{% endfor %}{% endfor %}"


def prompt(name, messages, *, generation=True, template=None, **body):
    chat = (
        pasted_format(engine(name), template, None) if template else own_format(engine(name), name)
    )
    return build_prompt(chat, read_request(json.dumps({"messages": messages, **body})), generation)


def counted(body, name=None):
    """The summary of a body, under the named model or tokenizer, or else under its own model."""
    request = read_request(body if isinstance(body, str) else json.dumps(body))
    choice = choose(name, request, "cl100k_base")
    first, *others = (
        build_prompt(format_for(engine(each), each, choice.model, request), request, True)
        for each in choice.tokenizers
    )
    return Summary(first, choice.model, [*map(len, others)])


def case(name):
    return (CASES / "requests" / f"{name}.json").read_text(encoding="utf-8")


def image_url(width, height, kind="PNG"):
    Image.new("L", (width, height)).save(buffer := io.BytesIO(), kind)
    return f"data:image/{kind.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def picture(url, **more):
    return say("user", [{"type": "image_url", "image_url": {"url": url, **more}}])


def ids_of(made):
    return made.split.spans.ids.tolist()


def owned_text(made, owner):
    spans, data = made.split.spans, made.split.data
    runs = [tokens for each, tokens in made.runs() if each == owner]
    return [data[spans.starts[run.start] : spans.ends[run.stop - 1]].decode() for run in runs]
