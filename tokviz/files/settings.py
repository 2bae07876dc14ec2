"""Settings from the environment, read at each use so that a change takes effect at once."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_TRUE = {"1", "true", "yes", "on"}


def data_dir() -> Path | None:
    value = os.environ.get("TOKVIZ_DATA_DIR")
    return Path(value).expanduser() if value else None


def cache_dir() -> Path:
    value = os.environ.get("TOKVIZ_CACHE_DIR")
    return Path(value).expanduser() if value else user_cache_path("tokviz", appauthor=False)


def is_offline() -> bool:
    return os.environ.get("TOKVIZ_OFFLINE", "").lower() in _TRUE


def is_hub_offline() -> bool:
    return is_offline() or os.environ.get("HF_HUB_OFFLINE", "").lower() in _TRUE


def has_guests() -> bool:
    return os.environ.get("TOKVIZ_GUESTS", "").lower() in _TRUE


def public_url() -> str | None:
    return os.environ.get("TOKVIZ_PUBLIC_URL") or None


def lessons_dir() -> Path | None:
    value = os.environ.get("TOKVIZ_LESSONS")
    return Path(value).expanduser() if value else None


def go_offline() -> None:
    """Forbid downloads, in this process and in the workers it starts."""
    os.environ["TOKVIZ_OFFLINE"] = "1"


def mirrored(url: str) -> str:
    """An OpenAI or Meta address, or the same file name under TOKVIZ_MIRROR."""
    mirror = os.environ.get("TOKVIZ_MIRROR")
    return f"{mirror.rstrip('/')}/{url.rpartition('/')[2]}" if mirror else url


def hub_endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
