"""`tokviz prices`: lists each model's prices and limits with their age, or fetches newer ones."""

import argparse

from tokviz.files import price_list
from tokviz.models.listing import models
from tokviz.models.prices import price_source, tariff
from tokviz.runtime.terminal import aligned_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--update", action="store_true", help="fetch today's list of prices first")


def run(arguments: argparse.Namespace) -> None:
    if arguments.update:
        price_list.update()
    rows: list[tuple[str, ...]] = [("MODEL", "TOKENIZER", "INPUT", "CACHED", "OUTPUT", "WINDOW")]
    for model in models().values():
        *rates, window = tariff(model).rates
        dollars = ["" if rate is None else f"${rate:g}" for rate in rates]
        tokenizer = "proxies" if model.has_proxies else model.tokenizers[0]
        rows.append((model.key, tokenizer, *dollars, f"{window:,}" if window else ""))
    print(*aligned_lines(rows, right=(2, 3, 4, 5)), sep="\n")
    print(f"\nDollars for a million tokens, from {price_source()}.")
