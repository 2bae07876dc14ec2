"""Words how far off an estimate may be, from the errors in assets/count_errors.json."""

import json
from functools import cache
from math import ceil
from typing import Any

from tokviz._paths import read_asset
from tokviz._wording import percent, plural
from tokviz.models.requests.request import Request

_APIS = {"openai": "OpenAI’s", "anthropic": "Anthropic’s", "gemini": "Google’s"}
_KINDS = {"text": "plain text", "tools": "tools", "schema": "a schema", "images": "images"}


@cache
def measured() -> dict[str, Any]:
    return dict(json.loads(read_asset("count_errors.json")))


def kinds_of(request: Request) -> list[str]:
    """Returns the kinds of part that a request has, beginning with the rarest."""
    has_tools = request.tools or any(each.calls for each in request.messages)
    parts = {"images": request.images, "schema": request.schema, "tools": has_tools}
    return [kind for kind, part in parts.items() if part] or ["text"]


def errors(family: str, kind: str) -> list[int]:
    """Returns by how many tokens each recorded count was missed, the least first."""
    sources = measured()["errors"].values()
    return sorted(abs(each) for source in sources for each in source.get(family, {}).get(kind, []))


def usual(misses: list[int]) -> int:
    """Nine in ten of these sorted misses are no larger."""
    return misses[ceil(0.9 * len(misses)) - 1]


def _spread(misses: list[int]) -> str:
    if not misses[-1]:
        return "none was off"
    if usual(misses) == misses[-1]:
        return f"none was over {plural(misses[-1], 'token')} off"
    most = f"within {plural(usual(misses), 'token')}" if usual(misses) else "exact"
    return f"9 in 10 were {most}, and the worst was {misses[-1]:,} off"


def measured_error(family: str, request: Request) -> str:
    """Each kind of part has its own rule, and so its own error."""
    return " ".join(_error_of_kind(family, kind) for kind in kinds_of(request))


def _error_of_kind(family: str, kind: str) -> str:
    misses, api = errors(family, kind), f"{_APIS[family]} API"
    if not misses:
        return f"Its error on a request with {_KINDS[kind]} has not been measured."
    if len(misses) == 1:
        miss = plural(misses[0], "token")
        return f"The one request with {_KINDS[kind]} whose count {api} recorded was {miss} off."
    sample = f"{len(misses)} requests with {_KINDS[kind]}"
    return f"Of {sample} whose counts {api} recorded, {_spread(misses)}."


def proxy_error() -> str:
    trial = measured()["proxies"]
    return (
        "The real count may lie outside it: tried on Claude, whose counts are known, such a range "
        f"missed {trial['missed']} of {trial['counts']}, by up to {percent(trial['worst'])}."
    )
