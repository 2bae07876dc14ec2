"""A request as one model reads it: its tokens, and whose each one is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from tokviz._wording import listing, plural
from tokviz.models.chat.formats import ChatFormat
from tokviz.models.chat.ownership import ADDED, TOOLS, Stretch, stretches
from tokviz.models.chat.request import Request
from tokviz.tokenizers.spans import Integers, char_offsets
from tokviz.tokenizers.split import Split


@dataclass(frozen=True)
class Prompt:
    format: ChatFormat
    request: Request
    generation: bool
    split: Split
    owners: Integers
    """For each token. One that holds any of a message's text is that message's."""
    stretches: list[Stretch]

    def __len__(self) -> int:
        return len(self.split)

    @cached_property
    def message_tokens(self) -> list[int]:
        owned = self.owners[self.owners >= 0]
        return list(np.bincount(owned, minlength=len(self.request.messages)).tolist())

    @cached_property
    def tool_tokens(self) -> int:
        return int((self.owners == TOOLS).sum())

    @cached_property
    def overhead(self) -> int:
        return int((self.owners == ADDED).sum())

    def runs(self) -> Iterator[tuple[int, range]]:
        """Each owner in turn, with its tokens."""
        edges = [0, *(np.flatnonzero(np.diff(self.owners)) + 1).tolist(), len(self)]
        for first, stop in pairwise(edges if len(self) else []):
            yield int(self.owners[first]), range(first, stop)

    @cached_property
    def uncounted(self) -> list[str]:
        """What the request has and the count lacks."""
        request, lacking = self.request, list(self.request.uncounted)
        if request.tools and not self.tool_tokens:
            reason = "leaves out" if self.format.is_estimate else "does not take"
            definitions = plural(len(request.tools), "tool definition")
            lacking.append(f"{definitions}, which {self.format.title} {reason}")
        placed = {(each.owner, each.is_call) for each in self.stretches if each.end > each.start}
        numbered = list(enumerate(request.messages))
        texts = [n for n, m in numbered if "".join(m.parts).strip() and (n, False) not in placed]
        rest = "\0".join(self._without(each for each in self.stretches if not each.is_call))
        calls = [n for n, m in numbered if m.calls and m.calls[-1].name not in rest]
        for what, indices in (("text", texts), ("tool calls", calls)):
            if indices:
                which = (
                    f"message{'s' * (len(indices) > 1)} {listing([str(n + 1) for n in indices])}"
                )
                lacking.append(f"the {what} of {which}, which {self.format.title} leaves out")
        return lacking

    @cached_property
    def framing(self) -> list[str]:
        """The different passages that the format added."""
        return self._without(self.stretches)

    def _without(self, removed: Iterable[Stretch]) -> list[str]:
        text, kept, position = self.split.text, [], 0
        for start, end in sorted((each.start, each.end) for each in removed):
            kept.append(text[position:start])
            position = max(position, end)
        return list(dict.fromkeys([*kept, text[position:]]))


def build_prompt(chat: ChatFormat, request: Request, generation: bool) -> Prompt:
    split = chat.encode(request, generation)
    found = stretches(request, split.text, partial(chat.render, generation=generation))
    owners = np.full(len(split), ADDED, np.int32)
    offsets, starts, ends = char_offsets(split.data), split.spans.starts, split.spans.ends
    for stretch in sorted(found, key=lambda each: each.owner != TOOLS):
        start, end = offsets.take([stretch.start, stretch.end], mode="clip").astype(np.int32)
        # A stretch found by difference may be shifted along the marker at its edge.
        stop = (
            ends.searchsorted(end, "right") if stretch.owner == TOOLS else starts.searchsorted(end)
        )
        if end > start:
            owners[np.searchsorted(ends, start, "right") : stop] = stretch.owner
    return Prompt(chat, request, generation, split, owners, found)
