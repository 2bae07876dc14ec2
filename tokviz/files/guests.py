"""What work done for a guest may reach. The server says who is one, for each request."""

import os
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

from tokviz.files import settings

Purpose = Literal["tokenizer", "flores", "embeddings"]
KINDS = ("flores", "embeddings")

serving = ContextVar("serving_a_guest", default=False)
"""Tasks, threads and jobs inherit it from the request that they work for."""

_public_repos: set[str] = set()


def declare_public(repo: str) -> None:
    """The catalogue's own repositories are open to all."""
    _public_repos.add(repo)


def allowed() -> list[str]:
    """The host's `--allow` names kinds of download and Hub repositories."""
    return os.environ.get("TOKVIZ_ALLOW", "").replace(",", " ").split()


def _is_offered(repo: str | None) -> bool:
    return repo is None or repo in _public_repos or repo in allowed()


def may_use(repo: str | None) -> bool:
    """The host's caches may hold private models, so a guest's name for one finds nothing."""
    if not serving.get() or _is_offered(repo):
        return True
    data = settings.data_dir()
    return data is not None and (data / "hub" / (repo or "")).is_dir()


def may_download(repo: str | None, purpose: Purpose) -> bool:
    is_allowed = _is_offered(repo) and (purpose == "tokenizer" or purpose in allowed())
    return is_allowed or not serving.get()


def refusal(repo: str | None, purpose: Purpose) -> str:
    wanted = purpose if _is_offered(repo) else repo
    return (
        f"The host has not opened this to guests. Ask them to start tokviz with --allow {wanted}."
    )


def with_data_dir_problem(message: str) -> str:
    """A guest hears that the host's data folder is missing, but not where it should be."""
    if serving.get() and settings.data_dir_problem():
        return f"{message} The server's data folder (TOKVIZ_DATA_DIR) is missing. Tell the host."
    return settings.with_data_dir_problem(message)


def shown(path: Path) -> str:
    """A guest is told nothing of the server's folders."""
    return "the server" if serving.get() else str(path)
