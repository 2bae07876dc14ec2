"""From the page's options to its request, and to the model that each column counts and prices."""

from contextlib import suppress
from dataclasses import dataclass

from tokviz.errors import InputError
from tokviz.features.chat.options import AS_REQUESTED, OWN_PRICES, WITHOUT_MODEL, Options
from tokviz.models.chat.choosing import Choice, choose
from tokviz.models.listing import Model, find_model, usual_model
from tokviz.models.requests.reading import read_request
from tokviz.models.requests.request import Request, Size
from tokviz.runtime.tokenizer_store import store_key, title_before_loading
from tokviz.runtime.typed_numbers import typed_size

MONEY_VIEWS = ("budget", "switch")


@dataclass(frozen=True)
class Selection:
    place: int
    choice: Choice
    priced: Model
    """This is the chosen model, or else the one that a bare tokenizer is priced as."""

    @property
    def is_priced_by_guess(self) -> bool:
        return self.choice.model is None and self.priced.maker is not None

    def counted_as(self, view: str) -> Model | None:
        """Where a price is shown, the count is that same model's."""
        return self.priced if view in MONEY_VIEWS and self.is_priced_by_guess else self.choice.model


def sized_request(options: Options) -> Request:
    return read_request(options.text).with_sizes([*map(_size_so_far, options.image)])


def _size_so_far(typed: str) -> Size | None:
    """A size that is half typed leaves the image's range on the screen."""
    with suppress(InputError):
        return typed_size(typed)
    return None


def selection(options: Options, place: int, request: Request) -> Selection:
    name, linked = options.tokenizer[place], options.linked_model(place)
    model = find_model(linked, with_repos=True)
    if model and (name == AS_REQUESTED or store_key(name) in model.tokenizers):
        return Selection(place, Choice(model.tokenizers[0], model), model)
    choice = choose(None if name == AS_REQUESTED else name, request, WITHOUT_MODEL)
    key = store_key(choice.tokenizer)
    own = Model(f"{OWN_PRICES}{key}", title_before_loading(key), (key,))
    usual = usual_model(key) if request.is_chat else None
    priced = own if linked == own.key else choice.model or usual or own
    return Selection(place, choice, priced)
