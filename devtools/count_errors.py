"""Measures the estimates against counts that the makers' APIs recorded, into count_errors.json.

It reads ../shared/reference, and the source archive of pydantic-ai 1.17.0, whose tests hold real
requests with their responses. Only the errors are kept.
"""

import argparse
import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from tokviz._paths import ASSETS, read_toml
from tokviz.errors import TokvizError
from tokviz.models.chat.accuracy import kinds_of
from tokviz.models.chat.choosing import format_for
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.listing import Model, known_model
from tokviz.models.requests.reading import read_body
from tokviz.models.requests.request import Json
from tokviz.tokenizers.loading import load_named

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"
Recorded = tuple[Json, int]

_MODEL_IN_ADDRESS = re.compile(r"/models?/([^/]+?)(?::\w*[gG]enerateContent|/converse)")
_INPUT_FIELDS = ("prompt_tokens", "promptTokenCount", "inputTokens", "input_tokens")
# Anthropic lengthened these models' tool preambles after the archive was made.
_EARLIER_PREAMBLES = {"claude-sonnet-4.5": (313, 315), "claude-haiku-4.5": (264, 355)}
_engine = cache(load_named)


def _lines(name: str) -> list[Json]:
    return [json.loads(line) for line in (REFERENCE / name).read_bytes().splitlines()]


def reference() -> Iterator[Recorded]:
    for row in _lines("openai_api_counts.jsonl"):
        yield row["request"], row["prompt_tokens"]
    for row in _lines("claude_api_counts.jsonl"):
        for model, tokens in row["input_tokens"].items():
            yield {"model": model, "messages": [{"role": "user", "content": row["text"]}]}, tokens


def _recordings(archive: Path) -> Iterator[Recorded]:
    with tarfile.open(archive) as files:
        for member in files:
            if "/cassettes/" in member.name and (stream := files.extractfile(member)):
                try:
                    cassette = yaml.load(stream, yaml.CSafeLoader)
                except yaml.YAMLError:
                    continue
                yield from filter(None, map(_recorded, cassette["interactions"]))


def _recorded(exchange: Json) -> Recorded | None:
    request, response = exchange["request"], exchange["response"].get("parsed_body")
    body = request.get("parsed_body") or request.get("body")
    with suppress(TypeError, ValueError):  # Some bodies are kept as text, and some are no JSON.
        body = json.loads(body)
    if not (isinstance(body, dict) and isinstance(response, dict)):
        return None
    if found := _MODEL_IN_ADDRESS.search(request["uri"]):
        body["model"] = unquote(found[1])
    usage = response.get("usage") or response.get("usageMetadata") or {}
    tokens = next((usage[field] for field in _INPUT_FIELDS if usage.get(field)), None)
    return (body, tokens) if tokens else None


def errors(recorded: Iterable[Recorded], *, is_archive: bool = False) -> dict[str, Any]:
    """Lists our count less the API's, by family and kind. An incomplete count is no estimate."""
    found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for source, tokens in {json.dumps(body): tokens for body, tokens in recorded}.items():
        try:
            request = read_body(json.loads(source))
            model = known_model(request.model or "")
        except TokvizError:
            continue
        model = _as_recorded(model) if is_archive else model
        chat = format_for(_engine(model.tokenizers[0]), model.tokenizers[0], model, request)
        if chat and not (prompt := build_prompt(chat, request, generation=True)).uncounted:
            family = model.framing.format if chat.is_private else "open"
            found[family][kinds_of(request)[0]].append(len(prompt) - tokens)
    return {name: {k: sorted(v) for k, v in kinds.items()} for name, kinds in found.items()}


def _as_recorded(model: Model) -> Model:
    preamble = _EARLIER_PREAMBLES.get(model.key, model.framing.tool_preamble)
    return replace(model, framing=replace(model.framing, tool_preamble=preamble))


def proxy_trial() -> dict[str, float]:
    """Tries a range over the proxies on Claude's two vocabularies, as if they were not known."""
    misses = []
    for row in _lines("claude_api_counts.jsonl"):
        proxies = read_toml("models.toml")["proxies"]
        counts = [int(_engine(name).encode_many([row["text"]])[1][0]) for name in proxies]
        for real in (row["input_tokens"][name] for name in ("claude-opus-4-5", "claude-opus-4-7")):
            misses.append(max(0, min(counts) - real, real - max(counts)) / real)
    return {"counts": len(misses), "missed": sum(map(bool, misses)), "worst": round(max(misses), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="pydantic_ai-1.17.0.tar.gz")
    recordings = errors(_recordings(parser.parse_args().archive), is_archive=True)
    sources = {"reference": errors(reference()), "pydantic-ai 1.17.0": recordings}
    text = json.dumps({"errors": sources, "proxies": proxy_trial()}, sort_keys=True)
    (ASSETS / "count_errors.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
