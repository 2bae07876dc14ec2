"""Takes tool definitions or a response schema, and returns the text that OpenAI's models read.

OpenAI publishes its TypeScript only for gpt-oss. The older one was worked out by Harry Marr
(openai-chat-tokens) and Pamela Fox (openai-messages-token-helper).
"""

import json
from typing import Any

from tokviz.models.requests.draft import as_text
from tokviz.models.requests.request import Json

_PLAIN_TYPES = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}
# A schema may refer to itself, and one that does is written out only this deep.
_MOST_DEPTH = 12
_MOST_REFERENCES = 2_000


def namespace(tools: list[Json]) -> str:
    declared = "".join(_function(tool["function"]) for tool in tools)
    return f"namespace functions {{\n\n{declared}}} // namespace functions"


def response_format(schema: Json) -> str:
    comment = f"// {schema['description']}\n" if "description" in schema else ""
    body = json.dumps(schema["schema"], ensure_ascii=False, separators=(",", ":"))
    return f"# Response Formats\n\n## {schema.get('name', 'response')}\n\n{comment}{body}"


def _comment(text: object) -> str:
    return "".join(f"// {line}\n" for line in map(str.strip, str(text or "").splitlines()) if line)


def _function(function: Json) -> str:
    parameters = function.get("parameters")
    fields = _Writer(parameters).fields(parameters, 0) if isinstance(parameters, dict) else ""
    argument = f"_: {{\n{fields}}}" if fields else ""
    return (
        f"{_comment(function.get('description'))}type {function['name']} = ({argument}) => any;\n\n"
    )


class _Writer:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._open: list[str] = []
        self._references = 0

    def fields(self, schema: Json, depth: int) -> str:
        properties, required = schema.get("properties"), schema.get("required")
        lines = []
        for name, field in properties.items() if isinstance(properties, dict) else ():
            field = field if isinstance(field, dict) else {}  # noqa: PLW2901
            optional = "" if isinstance(required, list) and name in required else "?"
            default = f" // default: {as_text(field['default'])}" if "default" in field else ""
            typed = f"{name}{optional}: {self._type(field, depth)},{default}\n"
            lines.append(_comment(field.get("description")) + typed)
        return "".join(lines)

    def _type(self, schema: Any, depth: int) -> str:
        if not isinstance(schema, dict) or depth > _MOST_DEPTH:
            return "any"
        if isinstance(reference := schema.get("$ref"), str):
            return self._referred(reference, depth)
        if isinstance(
            values := schema.get("enum", [schema["const"]] if "const" in schema else None), list
        ):
            return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
        if isinstance(
            options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"), list
        ):
            return " | ".join(self._type(option, depth) for option in options)
        kinds = schema.get("type", "object" if "properties" in schema else "any")
        kinds = kinds if isinstance(kinds, list) else [kinds]
        return " | ".join(
            self._named(str(kind).lower(), schema, depth) for kind in dict.fromkeys(map(str, kinds))
        )

    def _named(self, kind: str, schema: Json, depth: int) -> str:
        if kind == "array":
            return f"{self._type(schema.get('items'), depth)}[]"
        if kind == "object":
            fields = self.fields(schema, depth + 1)
            return f"{{\n{fields}}}" if fields else "object"
        return "null" if kind == "null" else _PLAIN_TYPES.get(kind, "any")

    def _referred(self, reference: str, depth: int) -> str:
        target: Any = self._root
        for key in reference.split("/")[1:]:
            target = target.get(key) if isinstance(target, dict) else None
        self._references += 1
        if reference in self._open or self._references > _MOST_REFERENCES:
            return "any"
        self._open.append(reference)
        written = self._type(target, depth)
        self._open.pop()
        return written
