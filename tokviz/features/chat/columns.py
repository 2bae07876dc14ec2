"""From a request and one model to that model's column on the Chat page, or to its download."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

from tokviz.errors import InputError
from tokviz.features.chat.checks import checks, checks_panel
from tokviz.features.chat.options import PASTED_TEMPLATE, Options
from tokviz.features.chat.pricing import Pricing
from tokviz.features.chat.selection import Selection, sized_request
from tokviz.features.chat.special_tokens import pair_panel, specials_panel
from tokviz.features.chat.summary import Summary
from tokviz.features.chat.transcript import account_html, prompt_html
from tokviz.models.chat.choosing import format_for, own_format, pasted_format
from tokviz.models.chat.formats import BorrowedFormat, ChatFormat, RefusalError
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.listing import Model
from tokviz.models.requests.request import Request
from tokviz.render.panel import Panel
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.tokenizers.engine import caveats_of


def _format(
    tokenizer: LoadedTokenizer,
    lender: LoadedTokenizer | None,
    options: Options,
    model: Model | None,
    request: Request,
) -> ChatFormat | None:
    engine = tokenizer.engine
    if lender and lender.engine.name != engine.name and request.is_chat:
        lent = own_format(lender.engine, lender.engine.name)
        if lent is None or lent.is_private:
            raise InputError(f"{lender.engine.name} has no chat template to lend.")
        return BorrowedFormat(engine, lent)
    own = format_for(engine, tokenizer.recipe.key, model, request)
    if options.template != PASTED_TEMPLATE or not request.is_chat:
        return own
    if not options.jinja.strip():
        raise InputError("Paste a Jinja chat template in the Template tab.")
    return pasted_format(engine, options.jinja, own)


def proxy_length(
    tokenizer: LoadedTokenizer, lender: LoadedTokenizer | None, options: Options, model: Model
) -> int:
    request = sized_request(options)
    chat = _format(tokenizer, lender, options, model, request)
    return len(build_prompt(chat, request, options.generation)) if chat else 0


def drawn_column(
    tokenizer: LoadedTokenizer,
    lender: LoadedTokenizer | None,
    options: Options,
    selection: Selection,
    on_proxies: Sequence[int],
) -> dict[str, Any]:
    """The fields of `Column` in assets/chat/page.js."""
    engine, request = tokenizer.engine, sized_request(options)
    model = selection.counted_as(options.view)
    chat = _format(tokenizer, lender, options, model, request)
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
    summary = Summary(prompt, model, on_proxies)
    pricing = Pricing(summary, selection, options)
    match options.view:
        case "prompt":
            html = prompt_html(prompt) + _notices(failures, "warning")
            html += account_html(prompt) + _notices([*risks, *caveats_of([engine])], "info")
            panel = Panel(summary.headline, summary.basis, html=html, caveats=pricing.overflow())
        case "checks":
            panel = checks_panel(found)
        case "specials":
            ids = prompt.split.spans.ids.tolist()
            return column | {"panel": vars(specials_panel(prompt.format.engine, chat, ids))}
        case _:
            column["form"] = pricing.form()
            try:
                panel = pricing.panel()
            except InputError as error:
                return column | {"error": str(error)}
    return column | {"panel": vars(replace(panel, caveats=[*summary.remarks, *panel.caveats]))}


def _notices(messages: list[str], tone: str) -> str:
    return "".join(f'<p class="tv-notice" data-tone="{tone}">{escape(m)}</p>' for m in messages)


def prompt_file(
    tokenizer: LoadedTokenizer,
    lender: LoadedTokenizer | None,
    options: Options,
    model: Model | None,
    on_proxies: Sequence[int],
    as_json: bool,
) -> str:
    request = sized_request(options)
    if (chat := _format(tokenizer, lender, options, model, request)) is None:
        raise InputError(f"{tokenizer.engine.name} has no chat template, so there is no prompt.")
    prompt = build_prompt(chat, request, options.generation)
    return "".join(Summary(prompt, model, on_proxies).json()) if as_json else prompt.split.text
