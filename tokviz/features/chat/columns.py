"""One model's column on the Chat page. It runs in a thread or, for a large request, in a worker."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from tokviz._wording import listing, plural
from tokviz.errors import InputError
from tokviz.features.chat.account import headline, prompt_json, uncounted_line
from tokviz.features.chat.checks import checks
from tokviz.features.chat.details import batch_html, checks_html, specials_html
from tokviz.features.chat.options import PASTED_TEMPLATE, ChatSource
from tokviz.features.chat.pricing import Pricing
from tokviz.features.chat.special_tokens import special_tokens
from tokviz.features.chat.transcript import account_html, notice_html, prompt_html
from tokviz.models.chat.choosing import own_format, pasted_format
from tokviz.models.chat.formats import BorrowedFormat, ChatFormat, RefusalError
from tokviz.models.chat.prompt import Prompt, build_prompt
from tokviz.models.chat.request import Request, read_request
from tokviz.render.panel import Panel
from tokviz.tokenizers.engine import Engine, splitting_errors

_PAIRED_CHARS = 100_000


@dataclass(frozen=True)
class Column:
    key: str
    engine: Engine
    choices: ChatSource
    lender: Engine | None

    def _format(self) -> ChatFormat | None:
        if self.lender is not None and self.lender.name != self.engine.name:
            lent = own_format(self.lender, self.lender.name)
            if lent is None or lent.is_estimate:
                raise InputError(f"{self.lender.name} has no chat template to lend.")
            return BorrowedFormat(self.engine, lent)
        own = own_format(self.engine, self.key)
        if self.choices.template == PASTED_TEMPLATE:
            if not self.choices.pasted.strip():
                raise InputError("Paste a Jinja chat template in the Template tab.")
            return pasted_format(self.engine, self.choices.pasted, own)
        return own

    def drawn(self) -> dict[str, Any]:
        request, chat = read_request(self.choices.text), self._format()
        if chat is None:
            return {"panel": vars(self._without_template(request))}
        try:
            prompt = build_prompt(chat, request, self.choices.generation)
        except RefusalError as refusal:
            if self.choices.view == "specials":
                return {"panel": vars(self._specials(chat, Counter()))}
            ends_with_reply = request.messages[-1].role == "assistant" and self.choices.generation
            hint = " To count a finished conversation, switch the generation prompt off."
            raise RefusalError(str(refusal).rstrip(".") + "." + hint * ends_with_reply) from refusal
        found = checks(prompt)
        failures = [check.message for check in found if check.verdict == "found"]
        risks = [check.message for check in found if check.verdict == "risk"]
        answer: dict[str, Any] = {"failures": len(failures)}
        pricing = Pricing(prompt, self.key, self.choices)
        match self.choices.view:
            case "prompt":
                html = (
                    prompt_html(prompt) + "".join(map(notice_html, failures)) + account_html(prompt)
                )
                html += "".join(notice_html(risk, "info") for risk in risks)
                panel = Panel(
                    headline(prompt), self._basis(chat), html=html, caveats=pricing.overflow()
                )
            case "checks":
                finding = (
                    plural(len(failures), "silent failure") if failures else "no silent failure"
                )
                finding += f", and {plural(len(risks), 'risk')}" * bool(risks)
                panel = Panel(finding, "None of these raises an error.", html=checks_html(found))
            case "specials":
                return answer | {"panel": vars(self._specials(chat, _uses(prompt)))}
            case "budget":
                answer |= {"form": pricing.form(), **pricing.heading()}
                try:
                    panel = pricing.panel()
                except InputError as error:
                    return answer | {"error": str(error)}
        caveats = [*filter(None, [uncounted_line(prompt)]), *chat.notes(request), *panel.caveats]
        return answer | {"panel": vars(replace(panel, caveats=caveats))}

    def _basis(self, chat: ChatFormat) -> str:
        return chat.source + " It has no generation prompt." * (not chat.has_generation_prompt)

    def _specials(self, chat: ChatFormat | None, used: Counter[int]) -> Panel:
        specials = special_tokens(self.engine, chat.settings.tokens if chat else {})
        finding = plural(len(self.engine.specials), "special token")
        if not specials:
            return Panel("no special tokens", "")
        basis = "Each is one token, which no ordinary text is cut into."
        if chat and chat.is_estimate:
            basis = "Those that frame a chat are not published, so the prompt shows stand-ins."
        return Panel(finding, basis, html=specials_html(specials, used))

    def _without_template(self, request: Request) -> Panel:
        if self.choices.view == "specials":
            return self._specials(None, Counter())
        said = [(n, " ".join(m.parts)) for n, m in enumerate(request.messages, start=1) if m.parts]
        pair = said[-2:]
        if sum(len(text) for _, text in pair) > _PAIRED_CHARS:
            pair = []
        texts = [text for _, text in pair]
        inputs = [texts, texts[-1:]][: len(texts)]
        with splitting_errors(self.engine):
            batch = self.engine.encode_inputs(inputs) if inputs else []
        if not batch:
            return Panel(
                "no chat template",
                "It comes with no format for messages, so there is no one right count. Count plain "
                "text on Explore, or choose a template to see what another format becomes here.",
            )
        numbers = [number for number, _ in pair]
        titles = [
            f"Messages {numbers[0]} and {numbers[-1]} as a pair",
            f"Message {numbers[-1]} alone",
        ]
        return Panel(
            "no chat template, but a format for a pair of texts",
            "In a batch, the shorter input is padded. A 0 in the attention mask hides the padding.",
            html=batch_html(self.engine, titles[-len(batch) :], batch),
            caveats=[f"Not counted: {listing(request.uncounted)}."] * bool(request.uncounted),
        )

    def exported(self, kind: str) -> str:
        chat = self._format()
        if chat is None:
            raise InputError(f"{self.engine.name} has no chat template, so there is no prompt.")
        prompt = build_prompt(chat, read_request(self.choices.text), self.choices.generation)
        return "".join(prompt_json(prompt)) if kind == "json" else prompt.split.text


def _uses(prompt: Prompt) -> Counter[int]:
    return Counter(prompt.split.spans.ids.tolist())
