"""`tokviz languages`: its flags."""

import argparse
from pathlib import Path

from tokviz.runtime.terminal import check_not_printed_to
from tokviz.tokenizers import catalogue


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-t",
        "--tokenizer",
        action="append",
        metavar="NAME",
        help=f"as for `tokviz encode` (default {catalogue.DEFAULT}). It may be repeated",
    )
    parser.add_argument(
        "--corpus",
        action="extend",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a copy of FLORES-200, or your own translations: a table, locale files or a folder",
    )
    parser.add_argument(
        "--languages", metavar="A,B", help="codes or names, such as eng_Latn,hin_Deva (default all)"
    )
    parser.add_argument(
        "--reference", metavar="LANGUAGE", help="what premiums are against (default English)"
    )
    parser.add_argument("--encoding", help="your files' encoding, where it is not detected right")
    parser.add_argument("--csv", action="store_true", help="print CSV")


def run(arguments: argparse.Namespace) -> None:
    # Here, so that the other commands start without loading the readers and the prices.
    from tokviz.features.languages import printing as premiums

    check_not_printed_to(*arguments.corpus or ())
    premiums.run(arguments)
