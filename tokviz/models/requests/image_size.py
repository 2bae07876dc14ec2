"""Reads an image's width and height from its bytes. An address is never fetched."""

import base64
import io
import warnings
from urllib.parse import unquote

from tokviz.models.requests.request import Size

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_URL_SAFE = str.maketrans("-_", "+/")


def size_of_file(content: bytes) -> Size | None:
    """Only the header is read. It gives None for anything but the four formats that APIs take."""
    from PIL import Image

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_FORMATS) as image,
        ):
            return image.size
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def size_of_data(data: object) -> Size | None:
    """`data` is a data URL or bare Base64, which a log may have cut short."""
    if not isinstance(data, str):
        return None
    digits = "".join(unquote(data.rpartition(",")[2]).translate(_URL_SAFE).rstrip("=.… ").split())
    try:
        return size_of_file(base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "=="))
    except ValueError:
        return None
