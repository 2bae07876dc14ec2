"""Takes a request and a chat format, and returns the prompt: its tokens, owners and omissions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from tokviz._wording import listing, plural
from tokviz.models.chat.formats import ChatFormat, RuleFormat
from tokviz.models.chat.images import image_tokens
from tokviz.models.chat.owners import Stretch, ownership
from tokviz.models.chat.pieces import ADDED, IMAGES, SCHEMA, TOOLS, Layout, Piece, lay_out
from tokviz.models.requests.draft import as_text
from tokviz.models.requests.request import INSTRUCTING, Request
from tokviz.tokenizers.spans import Integers
from tokviz.tokenizers.split import Split

PART_TITLES = {TOOLS: "Tool definitions", SCHEMA: "Response schema", IMAGES: "Images"}


@dataclass(frozen=True)
class Prompt:
    format: ChatFormat
    request: Request
    generation: bool
    split: Split
    owners: Integers
    """Each token has one owner. A token with any of a message's text belongs to that message."""
    framing: list[str]
    """These are the distinct passages that the format added, where its text is known."""
    dropped: list[str]
    """These parts of the request were left out by the format."""

    def __len__(self) -> int:
        return len(self.split)

    @cached_property
    def message_tokens(self) -> list[int]:
        owned = self.owners[self.owners >= 0]
        return list(np.bincount(owned, minlength=len(self.request.messages)).tolist())

    def tokens_of(self, owner: int) -> int:
        return int((self.owners == owner).sum())

    @property
    def tool_tokens(self) -> int:
        return self.tokens_of(TOOLS)

    @property
    def overhead(self) -> int:
        return self.tokens_of(ADDED)

    @property
    def longest_input(self) -> int:
        """A model's limits hold for a whole chat, but for each bare input alone."""
        if self.request.is_chat:
            return len(self)
        return max([*self.message_tokens, *self.request.given_ids])

    def runs(self) -> Iterator[tuple[int, range]]:
        """Yields each run of tokens that have the same owner, with that owner."""
        edges = [0, *(np.flatnonzero(np.diff(self.owners)) + 1).tolist(), len(self)]
        for first, stop in pairwise(edges if len(self) else []):
            yield int(self.owners[first]), range(first, stop)

    @cached_property
    def image_ranges(self) -> dict[int, tuple[int, int]]:
        """Maps each image whose tokens are not known for lack of its size to their range."""
        rule = self.format.framing.images
        ranges = {each.number: image_tokens(rule, each) for each in self.request.images if rule}
        return {number: (least, most) for number, (least, most) in ranges.items() if least < most}

    @cached_property
    def uncounted(self) -> list[str]:
        """Names the parts of the request that the count leaves out."""
        request, chat, lacking = self.request, self.format, list(self.request.uncounted)
        for number, (least, most) in self.image_ranges.items():
            lacking.append(f"the size of image {number}, which takes {least:,} to {most:,} tokens")
        if request.images and not chat.framing.images:
            images = plural(len(request.images), "image")
            lacking.append(f"{images}, for which this model has no known rule")
        if request.schema and "schema" not in chat.takes:
            lacking.append(f"the response schema, for which {chat.title} has no place")
        if request.template_settings and "settings" not in chat.takes:
            lacking.append(f"the effect of {listing(list(request.template_settings))}")
        if "reasoning" not in chat.takes:
            lacking += _of_messages("reasoning", request, _with_reasoning(request))
        if request.tools and not self.tool_tokens:
            definitions = plural(len(request.tools), "tool definition")
            lacking.append(f"{definitions}, which {chat.title} does not take")
        return lacking + self.dropped

    @cached_property
    def prefix(self) -> int:
        """Counts the tokens that a cache could hold from one call to the next.

        They end at the request's own mark, or else where the instructions and tools do.
        """
        mark, messages = self.request.cache_mark, self.request.messages
        if mark is None:
            said = [n for n, each in enumerate(messages) if each.role not in INSTRUCTING]
            varying = np.flatnonzero(np.isin(self.owners, [IMAGES, *said]))
            return int(varying[0]) if len(varying) else len(self)
        if mark.message is None:
            return self.tool_tokens
        marked = np.flatnonzero(self.owners == mark.message)
        later = self.split.engine.encode_many(messages[mark.message].parts[mark.parts :])[1]
        return max(0, int(marked[-1] + 1 - later.sum())) if len(marked) else 0


def _with_reasoning(request: Request) -> list[int]:
    return [index for index, message in enumerate(request.messages) if message.reasoning]


def _of_messages(what: str, request: Request, indices: list[int], why: str = "") -> list[str]:
    return [f"the {what} of {request.naming(indices)}{why}"] if indices else []


def build_prompt(chat: ChatFormat, request: Request, generation: bool) -> Prompt:
    generation = generation and request.asks_for_reply and not request.continues_last
    if isinstance(chat, RuleFormat):
        return Prompt(chat, request, generation, *chat.lay_out(request, generation), [], [])
    split = chat.encode(request, generation)
    found = ownership(request, split, partial(chat.render, generation=generation))
    why = f", which {chat.title} leaves out"
    dropped = _of_messages("text", request, found.dropped_texts, why)
    dropped += _of_messages("tool calls", request, found.dropped_calls, why)
    layout = Layout(split, found.owners)
    if request.tools and chat.framing.has_host_tools:
        dropped.append("the words that its host puts around the tool definitions")
    if extras := _extras(chat, request):
        layout = lay_out(split.engine, extras, after=layout)
    framing = _without(split.text, found.stretches)
    return Prompt(chat, request, generation, *layout, framing, dropped)


def length_of(request: Request, like: Prompt) -> int:
    """Counts another request in a prompt's format, without finding any owners."""
    chat = like.format
    extras = [] if isinstance(chat, RuleFormat) else _extras(chat, request)
    return len(chat.encode(request, like.generation)) + len(lay_out(chat.engine, extras).split)


def _extras(chat: ChatFormat, request: Request) -> list[Piece]:
    """What an open format has no text for is counted after its prompt."""
    tools = request.tools if chat.framing.has_host_tools else []
    definitions = (Piece(as_text(tool["function"]), TOOLS) for tool in tools)
    return [*definitions, *chat.image_pieces(request.images)]


def _without(text: str, removed: list[Stretch]) -> list[str]:
    kept, position = [], 0
    for start, end in sorted((each.start, each.end) for each in removed):
        kept.append(text[position:start])
        position = max(position, end)
    return list(dict.fromkeys([*kept, text[position:]]))
