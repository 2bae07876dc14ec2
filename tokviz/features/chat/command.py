"""`tokviz chat`: from a request to its tokens and their account, as text or as JSON."""

import argparse
import sys

from tokviz.errors import TokenizerError, brief
from tokviz.features.chat.checks import checks
from tokviz.features.chat.transcript import account_rows, headline, prompt_json, remarks
from tokviz.models.chat.choosing import format_in_folder, own_format
from tokviz.models.chat.formats import ChatFormat
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.chat.request import read_request
from tokviz.render.terminal import terminal_chunks
from tokviz.runtime import terminal
from tokviz.runtime.terminal import add_file_arguments, aligned_lines, read_source, wants_colour
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import as_path


def configure(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser, "an OpenAI-style request as JSON")
    terminal.add_tokenizer_argument(parser, instead="the request's model")
    parser.add_argument(
        "--json", action="store_true", help="print the tokens and the prompt as JSON"
    )


def run(arguments: argparse.Namespace) -> None:
    request = read_request(read_source(arguments))
    named = catalogue.find(request.model_name)
    name = arguments.tokenizer or (named.name if named else catalogue.DEFAULT)
    prompt = build_prompt(_format(name), request, generation=True)
    found = [check.message for check in checks(prompt) if check.verdict == "found"]
    notes = [*remarks(prompt), *found]
    if request.model and not named and not arguments.tokenizer:
        notes.append(
            f"No tokenizer is known for {brief(request.model, 60)}, so this is {name}'s count."
        )
    if arguments.json:
        sys.stdout.writelines(prompt_json(prompt))
        for line in [prompt.format.source, *notes] if prompt.format.is_estimate else notes:
            print(f"tokviz: {brief(line, 1000)}", file=sys.stderr)
        return
    sys.stdout.writelines(terminal_chunks(prompt.split, colour=wants_colour()))
    rows = [(label, f"{tokens:,}") for label, tokens in account_rows(prompt)]
    print("", *aligned_lines([("", "Tokens"), *rows], right={1}), "", sep="\n")
    print(f"{prompt.split.engine.name}: {headline(prompt)}. {prompt.format.source}")
    for line in notes:
        print(brief(line, 1000))


def _format(name: str) -> ChatFormat:
    engine, path = terminal.load(name), as_path(name)
    if path is None:
        chat = own_format(engine, engine.name)
    else:
        chat = format_in_folder(engine, path if path.is_dir() else path.parent)
    if chat is None:
        raise TokenizerError(
            f"{engine.name} has no chat template. Count plain text with `tokviz encode`, "
            "or choose a chat model such as llama3."
        )
    return chat
