"""Takes a model's limits and the size of a call, and says which limit the call is over."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Overflow(NamedTuple):
    kind: Literal["window", "input limit", "output limit"]
    limit: int
    excess: float

    def __str__(self) -> str:
        return f"the {self.kind} of {self.limit:,}"


@dataclass(frozen=True)
class Limits:
    """Each is in tokens, or None where it is not known."""

    window: int | None = None
    max_input: int | None = None
    max_output: int | None = None
    is_output_apart: bool = False
    """If true, the reply takes no room in the window."""

    def input_room(self, output: float) -> float | None:
        """Returns the longest prompt that leaves room for a reply of this length."""
        rooms = (limit - taken for _, limit, taken in self._on_input(output))
        return min(rooms, default=None)

    def overflow(self, prompt: float, output: float) -> Overflow | None:
        found = [Overflow(kind, n, prompt + taken - n) for kind, n, taken in self._on_input(output)]
        worst = max(found, key=lambda each: each.excess, default=None)
        if worst and worst.excess > 0:
            return worst
        if self.max_output and output > self.max_output:
            return Overflow("output limit", self.max_output, output - self.max_output)
        return None

    def _on_input(self, output: float) -> list[tuple[Literal["window", "input limit"], int, float]]:
        """Lists each limit that a prompt must keep, with what the reply takes of it."""
        found: list[tuple[Literal["window", "input limit"], int, float]] = []
        if self.window:
            found.append(("window", self.window, 0 if self.is_output_apart else output))
        if self.max_input:
            found.append(("input limit", self.max_input, 0))
        return found
