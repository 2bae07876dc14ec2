"""From a prompt to the failures in it that raise no error, and to their panel."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import islice
from typing import Literal, NamedTuple

import regex

from tokviz._wording import listing, plural
from tokviz.errors import brief
from tokviz.models.chat.prompt import Prompt
from tokviz.models.requests.request import INSTRUCTING
from tokviz.render.panel import Panel
from tokviz.tokenizers.engine import marker_pattern
from tokviz.tokenizers.split import Options, split_text

Verdict = Literal["found", "risk", "clear"]

_LOOKS_LIKE_A_MARKER = re.compile(
    r"<[|｜][^|｜<>\s]{1,40}[|｜]>|\[/?(?:INST|SYS|TOOL_\w{1,20}|\w{1,20}_TOOLS|SYSTEM_PROMPT)\]"
    r"|</?s>|<(?:start|end)_of_turn>|<<\/?SYS>>"
)
_PROSE = regex.compile(r"\p{L}+[,:]?(?: \p{L}+[,:]?){2}|[\p{Han}\p{Hiragana}\p{Thai}]{6}")
_ROLE_LINE = re.compile(r"^\s*(?:system|developer)\b\s*")
_MOST_MARKERS = 1_000
# A larger prompt is not encoded a second time only to say how long it would then be.
_ENCODED_AGAIN_BYTES = 1_000_000
_VERDICTS = {"found": "⚠ Found", "risk": "△ A risk", "clear": "✓ Clear"}


class Check(NamedTuple):
    title: str
    verdict: Verdict
    message: str


def checks(prompt: Prompt) -> list[Check]:
    return [
        Check("Doubled BOS", *_doubled_start(prompt)),
        Check("Typed markers", *_typed_markers(prompt)),
        Check("Default system prompt", *_unwritten_words(prompt)),
        Check("Shattered control tokens", *_shattered(prompt)),
    ]


def checks_panel(found: list[Check]) -> Panel:
    count = Counter(check.verdict for check in found)
    finding = plural(count["found"], "silent failure") if count["found"] else "no silent failure"
    if count["risk"]:
        finding += f", and {plural(count['risk'], 'risk')}"
    items = "".join(
        f'<div data-verdict="{check.verdict}"><dt>{check.title}'
        f"<b>{_VERDICTS[check.verdict]}</b></dt>"
        f"<dd>{escape(check.message)}</dd></div>"
        for check in found
    )
    return Panel(
        finding, "None of these raises an error.", html=f'<dl class="tv-checks">{items}</dl>'
    )


def _doubled_start(prompt: Prompt) -> tuple[Verdict, str]:
    split, engine = prompt.split, prompt.split.engine
    if prompt.format.is_private:
        return "clear", "The maker’s API builds the prompt itself."
    if not engine.opening_ids:
        return "clear", "This tokenizer adds no start token, so none can be doubled."
    start = engine.opening_ids[0]
    name, opening = split.piece(start), split.spans.ids[:2].tolist()
    if opening == [start, start]:
        return "found", f"The prompt begins with {name} twice. Remove one from the template."
    if opening[:1] != [start]:
        return "clear", f"The prompt does not begin with {name}, so encoding adds only one."
    doubled = f"Encoded again as text, the prompt begins with {name} twice"
    if len(split.data) > _ENCODED_AGAIN_BYTES:
        return "risk", f"{doubled}. Send the ids, or pass add_special_tokens=False."
    again = split_text(engine, split.text, Options(add_special=True, parse_special=True))
    is_otherwise_same = again.spans.ids[1:].tolist() == split.spans.ids.tolist()
    size = f"{plural(len(again), 'token')}, not {len(split):,}"
    if is_otherwise_same:
        return "risk", f"{doubled} and is {size}. Send the ids, or pass add_special_tokens=False."
    return "risk", f"{doubled}. Other tokens change too, which makes {size}. Send the ids."


def _own_texts(prompt: Prompt) -> Iterator[tuple[int, str]]:
    for index, message in enumerate(prompt.request.messages):
        for text in (*message.parts, *(call.arguments for call in message.calls)):
            yield index, text


def _typed_markers(prompt: Prompt) -> tuple[Verdict, str]:
    engine = prompt.split.engine
    added = {text: i for text, i in engine.added.items() if re.fullmatch(r"[<\[].+[>\]]", text)}
    controls = {**added, **engine.specials}
    patterns = (engine.markers, marker_pattern(added), _LOOKS_LIKE_A_MARKER)
    found = (
        (index, match[0])
        for index, text in _own_texts(prompt)
        for pattern in patterns
        for match in pattern.finditer(text)
    )
    typed = dict.fromkeys(islice(found, _MOST_MARKERS))
    if not typed:
        return "clear", "No message has a control token’s text in it."
    owned = prompt.owners >= 0
    ids = set(prompt.split.spans.ids[owned].tolist())
    real = [(index, text) for index, text in typed if controls.get(text) in ids]
    names = list(dict.fromkeys(brief(text, 40) for _, text in real or typed))
    what = f"{listing(names)} in {prompt.request.naming(index for index, _ in real or typed)}"
    is_one = len(names) == 1
    if real:
        remedy = (
            "This model asks transformers to sanitize markers, which is not done in this count."
            if prompt.format.settings.sanitizes
            else "Strip markers, or pass sanitize_control_tokens=True to transformers."
        )
        result = "becomes a real control token" if is_one else "become real control tokens"
        return "found", f"{what} {result}, so a user can forge a turn. {remedy}"
    framing = "\0".join(prompt.framing)
    if any(text in framing and text not in controls for _, text in typed):
        return "found", (
            f"{what} {'is' if is_one else 'are'} plain text, but so are this format’s own "
            "markers, so a user can forge a turn."
        )
    return "risk", (
        f"{what} {'stays' if is_one else 'stay'} plain text here, and no control token is made. "
        "A server that encodes the rendered prompt again may make one."
    )


def _unwritten_words(prompt: Prompt) -> tuple[Verdict, str]:
    engine = prompt.split.engine
    passages = [
        _ROLE_LINE.sub("", passage).strip()
        for text in prompt.framing
        for between in engine.markers.split(text)
        for passage in _LOOKS_LIKE_A_MARKER.split(between)
    ]
    words = max(filter(_PROSE.search, passages), key=len, default="")
    if not words:
        return "clear", "The format adds no instructions of its own."
    size = plural(int(engine.encode_many([words])[1][0]), "token")
    if any(message.role in INSTRUCTING for message in prompt.request.messages):
        return "found", f"The template adds {size} that you never wrote: “{brief(words, 160)}”"
    return "found", (
        f"The template adds a default system prompt of {size} that you never wrote: "
        f"“{brief(words, 160)}”"
    )


def _shattered(prompt: Prompt) -> tuple[Verdict, str]:
    chat, engine = prompt.format, prompt.split.engine
    patterns = (marker_pattern(chat.control_texts), _LOOKS_LIKE_A_MARKER)
    framing = "\0".join(prompt.framing)
    markers = dict.fromkeys(found for pattern in patterns for found in pattern.findall(framing))
    strangers = [m for m in markers if m not in engine.specials and m not in engine.added]
    if not strangers:
        return "clear", "Each of the format’s markers is one token."
    counts = engine.encode_many(strangers)[1].tolist()
    named = listing(
        [f"{m} into {plural(n, 'token')}" for m, n in zip(strangers, counts, strict=True)]
    )
    if not chat.is_borrowed:
        return "risk", f"Its own markers are ordinary text to this model: {named}."
    return "found", (
        f"The template’s control tokens shatter into text under {engine.name}: {named}. "
        "The model will not read them as turns."
    )
