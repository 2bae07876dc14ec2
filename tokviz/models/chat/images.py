"""Takes an image's size, and returns its tokens by its maker's published rule.

assets/models.toml gives each rule's numbers, and docs/models.md their sources.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from math import ceil, floor, sqrt

from tokviz._paths import read_toml
from tokviz.models.requests.request import Image

_DETAILS = ("low", "medium", "high", "original", "ultra_high")
# No rule grows steadily with the size, so its most is looked for among many shapes.
_TRIED_SIDES = (*range(224, 3_100, 28), 4_096, 6_000, 8_000)


def _cells(width: float, height: float, side: int) -> int:
    return ceil(width / side) * ceil(height / side)


def _shrunk(width: int, height: int, scale: float) -> tuple[int, int]:
    """An image is never enlarged."""
    scale = min(1, scale)
    return max(1, floor(width * scale + 1e-6)), max(1, floor(height * scale + 1e-6))


def _tiles(width: int, height: int, detail: str, *, base: int, tile: int) -> int:
    if detail == "low":
        return base
    width, height = _shrunk(width, height, 2048 / max(width, height))
    width, height = _shrunk(width, height, 768 / min(width, height))
    return base + tile * _cells(width, height, 512)


def _patches(width: int, height: int, detail: str, *, factor: float, **caps: Sequence[int]) -> int:
    side, most = caps.get(detail, caps["auto"])
    width, height = _shrunk(width, height, side / max(width, height))
    if _cells(width, height, 32) > most:
        scale = sqrt(32 * 32 * most / (width * height))
        across = (each * scale / 32 for each in (width, height))
        scale *= min(max(1, floor(patches + 1e-9)) / patches for patches in across)
        width, height = _shrunk(width, height, scale)
    return ceil(round(min(most, _cells(width, height, 32)) * factor, 6))


def _claude_patches(width: int, height: int, detail: str, *, side: int, most: int) -> int:
    long, short = max(width, height), min(width, height)

    def tokens(length: int) -> int:
        return _cells(length, max(1, round(length * short / long)), 28)

    return tokens(bisect_right(range(1, min(long, side) + 1), most, key=tokens))


def _gemini_tiles(width: int, height: int, detail: str, *, tile: int, **fixed: int) -> int:
    if detail in fixed or max(width, height) <= 384:
        return fixed.get(detail, tile)
    width, height = _shrunk(width, height, 3072 / max(width, height))
    return tile * _cells(width, height, min(768, max(256, floor(min(width, height) / 1.5))))


def _by_detail(width: int, height: int, detail: str, **tokens: int) -> int:
    return tokens.get(detail, tokens["auto"])


def _grok_tiles(width: int, height: int, detail: str, *, tile: int, most: int) -> int:
    return tile * (1 + min(most, _cells(width, height, 448)))


def _llama_tiles(width: int, height: int, detail: str, *, tile: int, most: int) -> int:
    """Meta takes the grid that enlarges the image least, or else the one that shrinks it least."""
    grids = [(x, y) for x in range(1, most + 1) for y in range(1, most // x + 1)]
    fits = [(min(336 * x / width, 336 * y / height), x * y) for x, y in grids]
    scale = min((each for each, _ in fits if each >= 1), default=max(fits)[0])
    count = min(tiles for each, tiles in fits if each == scale)
    # Each tile has a separator, and a small copy of the whole comes last, inside three markers.
    return (count * (tile + 1) if count > 1 else 0) + tile + 3


def _mistral_rows(width: int, height: int, detail: str, *, side: int, patch: int) -> int:
    ratio = max(1, max(width, height) / side)
    across, down = (ceil(max(1, round(each / ratio)) / patch) for each in (width, height))
    return (across + 1) * down


_RULES: dict[str, Callable[..., int]] = {
    "tiles": _tiles,
    "patches": _patches,
    "claude_patches": _claude_patches,
    "gemini_tiles": _gemini_tiles,
    "by_detail": _by_detail,
    "grok_tiles": _grok_tiles,
    "llama_tiles": _llama_tiles,
    "mistral_rows": _mistral_rows,
}


@cache
def _rule(name: str) -> Callable[[int, int, str], int]:
    numbers = dict(read_toml("models.toml")["images"][name])
    return partial(_RULES[numbers.pop("rule")], **numbers)


def image_tokens(rule: str, image: Image) -> tuple[int, int]:
    """Returns the least and the most tokens, which differ only if the size is not known."""
    detail = image.detail if image.detail in _DETAILS else "auto"
    if image.size is None:
        return _range(rule, detail)
    tokens = _rule(rule)(*image.size, detail)
    return tokens, tokens


@lru_cache(maxsize=256)
def _range(rule: str, detail: str) -> tuple[int, int]:
    shapes = ((long, round(long * k / 16)) for long in _TRIED_SIDES for k in range(1, 17))
    return _rule(rule)(1, 1, detail), max(_rule(rule)(*shape, detail) for shape in shapes)
