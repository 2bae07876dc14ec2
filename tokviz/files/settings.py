"""Settings from the environment, read at each use so that a change takes effect at once."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_state_path

from tokviz.errors import brief
from tokviz.files.paths import typed_path

_TRUE = {"1", "true", "yes", "on"}


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return typed_path(value) if value else None


def data_dir() -> Path | None:
    return _folder("TOKVIZ_DATA_DIR")


def data_dir_problem() -> str | None:
    folder = data_dir()
    if folder is None or os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir can raise.)
        return None
    fault = "is not a folder" if os.path.lexists(folder) else "does not exist"
    return (
        f"The data folder {brief(folder.absolute(), 300)} {fault}. "
        "Correct TOKVIZ_DATA_DIR or --data-dir."
    )


def with_data_dir_problem(message: str) -> str:
    """A missing data folder is the likely cause of a missing file, so a message names it, once."""
    problem = data_dir_problem()
    return f"{message} {problem}" if problem and problem not in message else message


def cache_dir() -> Path:
    return _folder("TOKVIZ_CACHE_DIR") or user_cache_path("tokviz", appauthor=False)


def state_dir() -> Path:
    """Secrets are kept apart from the data folder and the cache, which people pass around."""
    return _folder("TOKVIZ_STATE_DIR") or user_state_path("tokviz", appauthor=False)


def host_key() -> str | None:
    return os.environ.get("TOKVIZ_HOST_KEY") or None


def is_offline() -> bool:
    return os.environ.get("TOKVIZ_OFFLINE", "").lower() in _TRUE


def is_hub_offline() -> bool:
    flag = os.environ.get("HF_HUB_OFFLINE") or os.environ.get("TRANSFORMERS_OFFLINE", "")
    return is_offline() or flag.lower() in _TRUE


def has_guests() -> bool:
    return os.environ.get("TOKVIZ_GUESTS", "").lower() in _TRUE


def public_url() -> str | None:
    return os.environ.get("TOKVIZ_PUBLIC_URL") or None


def lessons_dir() -> Path | None:
    return _folder("TOKVIZ_LESSONS")


def mirrored(url: str) -> str:
    """An OpenAI or Meta address, or the same file name under TOKVIZ_MIRROR."""
    mirror = os.environ.get("TOKVIZ_MIRROR")
    return f"{mirror.rstrip('/')}/{url.rpartition('/')[2]}" if mirror else url


def hub_endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
