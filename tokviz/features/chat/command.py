"""`tokviz chat`: from a request to its tokens, their account and their cost, as text or as JSON."""

import argparse
import os
import sys

from tokviz._limits import MAX_TOKENIZER_BYTES
from tokviz._wording import plural
from tokviz.errors import InputError, TokenizerError, brief
from tokviz.features.chat.checks import checks
from tokviz.features.chat.summary import Summary
from tokviz.features.chat.transcript import account_rows
from tokviz.files.paths import typed_path
from tokviz.files.text import read_bytes
from tokviz.models.chat.choosing import Choice, choose, format_for, format_in_folder
from tokviz.models.chat.prompt import Prompt, build_prompt
from tokviz.models.listing import Model
from tokviz.models.requests.image_size import size_of_file
from tokviz.models.requests.reading import read_request
from tokviz.models.requests.request import Request, Size
from tokviz.render.terminal import terminal_chunks
from tokviz.runtime import terminal
from tokviz.runtime.terminal import add_file_arguments, aligned_lines, read_source, wants_colour
from tokviz.runtime.typed_numbers import typed_size
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import as_path


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser, "the JSON of a request to OpenAI, Anthropic, Gemini or Bedrock")
    terminal.add_tokenizer_argument(parser, instead="the request's model")
    parser.add_argument(
        "--image",
        action="append",
        default=[],
        metavar="SIZE|FILE",
        help="the size, such as 1024x768, or the file of the next image that is only an address",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the tokens, the prompt and the cost as JSON"
    )


def run(arguments: argparse.Namespace) -> None:
    request = _with_sizes(read_request(read_source(arguments)), arguments.image)
    name = arguments.tokenizer
    choice = Choice(name) if name and as_path(name) else choose(name, request, catalogue.DEFAULT)
    prompt, *on_proxies = (_prompt(each, choice.model, request) for each in choice.tokenizers)
    summary = Summary(prompt, choice.model, [*map(len, on_proxies)])
    notes = [choice.note, *summary.remarks, prompt.split.engine.caveat]
    notes += [check.message for check in checks(prompt) if check.verdict == "found"]
    if arguments.json:
        sys.stdout.writelines(summary.json())
        for line in filter(None, [summary.count.error and summary.basis, *notes]):
            print(f"tokviz: {brief(line, 2000)}", file=sys.stderr)
        return
    sys.stdout.writelines(terminal_chunks(prompt.split, colour=wants_colour()))
    rows = [(label, f"{tokens:,}") for label, tokens in account_rows(prompt)]
    print("", *aligned_lines([("", "Tokens"), *rows], right={1}), "", sep="\n")
    title = choice.model.title if choice.model else prompt.split.engine.name
    print(f"{title}: {summary.headline}. {summary.basis}")
    for line in filter(None, [*notes, *summary.lines_on_cost()]):
        print(brief(line, 2000))


def _with_sizes(request: Request, given: list[str]) -> Request:
    if len(given) > (lacking := sum(image.size is None for image in request.images)):
        raise InputError(
            f"--image gives {plural(len(given), 'size')}, and the request has "
            f"{plural(lacking, 'image')} with no size."
        )
    return request.with_sizes([*map(_size, given)])


def _size(given: str) -> Size | None:
    if not os.path.isfile(path := typed_path(given)):  # noqa: PTH113 (Path.is_file can raise.)
        return typed_size(given)
    if size := size_of_file(read_bytes(path, MAX_TOKENIZER_BYTES)):
        return size
    raise InputError(f"{brief(given)} is not a PNG, JPEG, GIF or WebP image.")


def _prompt(name: str, model: Model | None, request: Request) -> Prompt:
    engine, path = terminal.load(name), None if model else as_path(name)
    if path and request.is_chat:
        chat = format_in_folder(engine, path if path.is_dir() else path.parent)
    else:
        chat = format_for(engine, engine.name, model, request)
    if chat is None:
        raise TokenizerError(
            f"{engine.name} has no chat template. Count plain text with `tokviz encode`, "
            "or choose a chat model such as llama3."
        )
    return build_prompt(chat, request, generation=True)
