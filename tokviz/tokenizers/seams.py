"""Places where a text can be cut without changing its tokens.

A seam is a space that follows a letter or digit. For engines marked `separable`, no token spans
one and no rule looks across one, so each side can be encoded alone. That keeps the cost of a huge
text linear, and lets an edit be encoded without the text around it.
"""

import numpy as np

# Without a seam among this many spaces, the search gives up, which is always safe.
_SPACES_TRIED = 64


def _is_seam(data: bytes, space: int) -> bool:
    return data[max(0, space - 4) : space].decode(errors="ignore")[-1:].isalnum()


def seam_before(data: bytes, position: int) -> int:
    """The last seam whose space lies before `position`, or 0."""
    for _ in range(_SPACES_TRIED):
        position = data.rfind(b" ", 0, position)
        if position < 0:
            break
        if _is_seam(data, position):
            return position
    return 0


def seam_after(data: bytes, position: int) -> int:
    """The first seam whose letter lies at or after `position`, or the end."""
    position += 3  # The letter may be four bytes long.
    for _ in range(_SPACES_TRIED):
        position = data.find(b" ", position + 1)
        if position < 0:
            break
        if _is_seam(data, position):
            return position
    return len(data)


def shared_start(first: bytes, second: bytes) -> int:
    """How many bytes are the same from the start."""
    size = min(len(first), len(second))
    if first[:size] == second[:size]:  # As when a key is added at the end.
        return size
    differs = np.frombuffer(first, np.uint8, size) != np.frombuffer(second, np.uint8, size)
    return int(differs.argmax())


def edited_stretch(old: bytes, new: bytes) -> range:
    """The bytes of `new`, from seam to seam, outside which it is the same as `old`."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    return range(seam_before(new, head), seam_after(new, len(new) - tail))
