"""From a request and one tokenizer to that model's column on the Chat page, or its download."""

from dataclasses import replace
from html import escape
from typing import Any

from tokviz.errors import InputError
from tokviz.features.chat.checks import checks, checks_panel
from tokviz.features.chat.options import PASTED_TEMPLATE, Options
from tokviz.features.chat.pricing import Pricing
from tokviz.features.chat.special_tokens import pair_panel, specials_panel
from tokviz.features.chat.transcript import (
    account_html,
    headline,
    prompt_html,
    prompt_json,
    remarks,
)
from tokviz.models.chat.choosing import own_format, pasted_format
from tokviz.models.chat.formats import BorrowedFormat, ChatFormat, RefusalError
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.chat.request import read_request
from tokviz.render.panel import Panel
from tokviz.runtime.tokenizer_store import LoadedTokenizer


def _format(
    tokenizer: LoadedTokenizer, lender: LoadedTokenizer | None, options: Options
) -> ChatFormat | None:
    engine = tokenizer.engine
    if lender and lender.engine.name != engine.name:
        lent = own_format(lender.engine, lender.engine.name)
        if lent is None or lent.is_estimate:
            raise InputError(f"{lender.engine.name} has no chat template to lend.")
        return BorrowedFormat(engine, lent)
    own = own_format(engine, tokenizer.recipe.key)
    if options.template != PASTED_TEMPLATE:
        return own
    if not options.jinja.strip():
        raise InputError("Paste a Jinja chat template in the Template tab.")
    return pasted_format(engine, options.jinja, own)


def drawn_column(
    tokenizer: LoadedTokenizer, lender: LoadedTokenizer | None, options: Options, place: int
) -> dict[str, Any]:
    """The fields of `Column` in assets/chat/page.js."""
    engine, request = tokenizer.engine, read_request(options.text)
    chat = _format(tokenizer, lender, options)
    try:
        prompt = build_prompt(chat, request, options.generation) if chat else None
    except RefusalError as refusal:
        if options.view == "specials":
            return {"panel": vars(specials_panel(engine, chat))}
        message = str(refusal).rstrip(".") + "."
        if request.messages[-1].role == "assistant" and options.generation:
            message += " To count a finished conversation, switch the generation prompt off."
        raise RefusalError(message) from refusal
    if prompt is None:
        panel = (
            specials_panel(engine) if options.view == "specials" else pair_panel(engine, request)
        )
        return {"panel": vars(panel)}
    found = checks(prompt)
    failures = [check.message for check in found if check.verdict == "found"]
    risks = [check.message for check in found if check.verdict == "risk"]
    column: dict[str, Any] = {"failures": len(failures)}
    pricing = Pricing(prompt, tokenizer.recipe.key, options, place)
    match options.view:
        case "prompt":
            html = prompt_html(prompt) + _notices(failures, "warning")
            html += account_html(prompt) + _notices(risks, "info")
            basis = prompt.format.source
            if not prompt.format.has_generation_prompt:
                basis += " It has no generation prompt."
            panel = Panel(headline(prompt), basis, html=html, caveats=pricing.overflow())
        case "checks":
            panel = checks_panel(found)
        case "specials":
            return column | {
                "panel": vars(specials_panel(engine, chat, prompt.split.spans.ids.tolist()))
            }
        case "budget":
            column["form"] = pricing.form()
            if pricing.model.prices:  # The window and the prices are not the tokenizer's.
                column["title"] = pricing.model.title
            try:
                panel = pricing.panel()
            except InputError as error:
                return column | {"error": str(error)}
    return column | {"panel": vars(replace(panel, caveats=[*remarks(prompt), *panel.caveats]))}


def _notices(messages: list[str], tone: str) -> str:
    return "".join(f'<p class="tv-notice" data-tone="{tone}">{escape(m)}</p>' for m in messages)


def prompt_file(
    tokenizer: LoadedTokenizer, lender: LoadedTokenizer | None, options: Options, as_json: bool
) -> str:
    if (chat := _format(tokenizer, lender, options)) is None:
        raise InputError(f"{tokenizer.engine.name} has no chat template, so there is no prompt.")
    prompt = build_prompt(chat, read_request(options.text), options.generation)
    return "".join(prompt_json(prompt)) if as_json else prompt.split.text
