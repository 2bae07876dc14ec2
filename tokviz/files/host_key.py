"""The secret in the host link, kept in a file so that the host is still known after a restart."""

import re
import secrets
from pathlib import Path

from tokviz.errors import TokvizError, brief
from tokviz.files import settings
from tokviz.files.writing import whole_file

_KEY = re.compile(rb"[\w-]{24,}")
_OWNER_ONLY = 0o600


def _path() -> Path:
    return settings.state_dir() / "host-key"


def random_key() -> str:
    return secrets.token_urlsafe(18)


def kept_key() -> str:
    """The key in the file. If the file is missing or damaged, a new key is saved in it."""
    try:
        content = _path().read_bytes().strip()
        _path().chmod(_OWNER_ONLY)  # A copy from a backup may have come back open to all.
    except OSError:
        return renew_key()
    return content.decode() if _KEY.fullmatch(content) else renew_key()


def renew_key() -> str:
    key, path = random_key(), _path()
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with whole_file(path, _OWNER_ONLY) as stream:
            stream.write(key.encode())
    except OSError as error:
        raise TokvizError(
            f"The host link cannot be saved in {brief(path.parent)} ({error.strerror}). "
            "Set TOKVIZ_STATE_DIR to a private folder that you can write to."
        ) from error
    return key
