"""From a page's options to its command's flags, and from the parsed flags back to the options."""

import argparse
from typing import Any, TypeVar

from tokviz.errors import InputError, NumberError
from tokviz.runtime.options import PageOptions

_Options = TypeVar("_Options", bound=PageOptions)


def add_flag(
    parser: "argparse._ActionsContainer",
    options: type[PageOptions],
    name: str,
    *flags: str,
    **overrides: Any,
) -> None:
    """The flag has the option's name, choices, default and description, unless given others."""
    field = options.described()[name]
    settings = {"dest": name, "default": field["default"], "help": field.get("description", "")}
    if field["type"] == "boolean":
        settings["action"] = argparse.BooleanOptionalAction if field["default"] else "store_true"
    elif field["type"] == "integer":
        settings["type"] = int
    elif "enum" in field:
        settings["choices"] = field["enum"]
    settings |= overrides
    if settings["default"] and not settings.get("required"):
        settings["help"] += f" (default {settings['default']})"
    parser.add_argument(*flags or ["--" + name.replace("_", "-")], **settings)
    given = parser.get_default("option_flags") or ()
    parser.set_defaults(option_flags=(*given, name))


def options_from_flags(options: type[_Options], arguments: argparse.Namespace) -> _Options:
    """They get the checks that a link's get. A value of the wrong form is a wrong flag."""
    values = {name: getattr(arguments, name) for name in arguments.option_flags}
    try:
        read = options.from_link((name, str(v)) for name, v in values.items() if v is not None)
    except InputError as error:
        raise argparse.ArgumentError(None, str(error).rstrip(".")) from error
    try:
        read.check()
    except NumberError as error:
        raise argparse.ArgumentError(None, str(error).rstrip(".")) from error
    return read
