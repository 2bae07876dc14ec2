"""Takes a prompt and its model, and returns its count with how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tokviz._wording import joined, plural
from tokviz.models.chat.accuracy import proxy_error
from tokviz.models.chat.prompt import Prompt
from tokviz.models.listing import Model
from tokviz.models.prices import Call
from tokviz.models.requests.request import Request
from tokviz.tokenizers.catalogue import title_of

Certainty = Literal["exact", "estimate", "at least"]


@dataclass(frozen=True)
class Count:
    tokens: int
    least: int
    most: int
    """The range is over proxies, and over the sizes that an image may have."""
    prefix: int
    """A cache could hold this many of the tokens from one call to the next."""
    longest: int
    """A model's limits hold for this many of the tokens at once."""
    error: str
    """This says how far off the count may be, if it is an estimate."""
    missing: tuple[str, ...]
    unsized_images: int
    """This many of the missing parts are sizes of images."""

    @property
    def has_upper_end(self) -> bool:
        """If true, nothing is missing beyond what the range covers."""
        return len(self.missing) == self.unsized_images

    @property
    def certainty(self) -> Certainty:
        return "at least" if self.missing else "estimate" if self.error else "exact"

    def figure(self, least: str, most: str) -> str:
        """Words any figure that follows from the count, given its two ends."""
        if not self.has_upper_end:
            return f"at least {least}"
        if least != most:
            return f"{least} to {most}"
        return least if self.certainty == "exact" else f"about {least}"

    def __str__(self) -> str:
        noun = plural(self.most if self.has_upper_end else self.least, "token").partition(" ")[2]
        return f"{self.figure(f'{self.least:,}', f'{self.most:,}')} {noun}"


def count_of(prompt: Prompt, model: Model | None, on_proxies: Sequence[int] = ()) -> Count:
    """`on_proxies` has the prompt's length under each other tokenizer that stands in."""
    error = prompt.format.error(prompt.request)
    if prompt.request.images and prompt.format.framing.images and not error:
        error = "Its images are counted by the maker’s rule, which each host may vary."
    if model and model.has_proxies and model.maker:
        titles = joined([title_of(name) for name in model.tokenizers])
        error = (
            f"{model.maker.title}’s tokenizer is not public, so the range is over those of "
            f"{titles}. {proxy_error()}"
        )
    if model and model.assumed:
        error = f"{model.assumed} {error or 'The error of that has not been measured.'}"
    unsized = sum(most - least for least, most in prompt.image_ranges.values())
    lengths = [len(prompt), *on_proxies]
    return Count(
        len(prompt),
        min(lengths),
        max(lengths) + unsized,
        prompt.prefix,
        prompt.longest_input,
        error,
        tuple(prompt.uncounted),
        len(prompt.image_ranges),
    )


def call_of(
    count: Count, tokens: int, request: Request, model: Model, output: float, hit_share: float = 0
) -> Call:
    """Returns what is billed for one call. `tokens` is the count, or an end of its range."""
    # Only Claude charges for a cache that a request asks for and nothing has read yet.
    is_marked = request.cache_mark is not None and model.framing.format == "anthropic"
    prefix = min(count.prefix, tokens) if request.is_chat and (hit_share or is_marked) else 0
    lasts_an_hour = bool(is_marked and request.cache_mark and request.cache_mark.lasts_an_hour)
    longest = None if request.is_chat else count.longest
    return Call(tokens, output, prefix, hit_share, lasts_an_hour, request.replies, longest)
