"""From a prompt to the account of its parts, and to HTML with the format's own tokens in grey."""

from collections.abc import Iterator

from tokviz._wording import percent, plural
from tokviz.models.chat.pieces import ADDED
from tokviz.models.chat.prompt import PART_TITLES, Prompt
from tokviz.render.markup import coloured_text, line_html
from tokviz.render.tables import Cell, Markup, Shown, table_html
from tokviz.tokenizers.spans import char_start

_DRAWN_TOKENS = 3_000
_DRAWN_RUNS = 200
_LEAST_OF_A_RUN = 24
# A token can span a megabyte.
_BYTES_A_TOKEN = 40
_LISTED_MESSAGES = 100
_PART_TEXTS = {
    "Tool definitions": "what the format prints for them",
    "Response schema": "what the format prints for it",
    "Images": "by the maker’s rule for their size",
    "Overhead": "roles, markers and the like",
}

_KEY = (
    '<p class="tv-legend"><span class="tv-key"><span class="tv-own">'
    '<span class="tv-t tv-c0">your</span><span class="tv-t tv-c1"> text</span></span></span>'
    '<span class="tv-key"><span class="tv-added"><span class="tv-t">text</span></span> and '
    '<span class="tv-t tv-special">control tokens</span> that the format added</span></p>'
)


def account_rows(prompt: Prompt) -> list[tuple[str, int]]:
    """Each part of the prompt with its tokens. They add up to the total, which is last."""
    messages = zip(prompt.request.messages, prompt.message_tokens, strict=True)
    rows = [(f"{each.number or ''} {each.role}".strip(), size) for each, size in messages]
    rows += [
        (title, size) for owner, title in PART_TITLES.items() if (size := prompt.tokens_of(owner))
    ]
    added = "Overhead" if prompt.request.is_chat else "Given as ids"
    if prompt.request.is_chat or prompt.overhead:
        rows.append((added, prompt.overhead))
    return [*rows, ("Total", len(prompt))]


def prompt_html(prompt: Prompt) -> str:
    block = f'<div class="tv-block">{"".join(_drawn_runs(prompt))}</div>'
    return f'<div class="tv-text tv-prompt" tabindex="0" data-testid="prompt">{block}</div>{_KEY}'


def _gap(tokens: int) -> str:
    return f'<span class="tv-gap">{plural(tokens, "token")} counted, not drawn</span>'


def _drawn_runs(prompt: Prompt) -> Iterator[str]:
    runs = list(prompt.runs())
    half = _DRAWN_RUNS // 2
    head, hidden, tail = runs[:half], runs[half:-half], runs[half:][-half:]
    most = _longest_drawn([len(tokens) for _, tokens in head + tail])
    for owner, tokens in head:
        yield _run(prompt, owner, tokens, most)
    if hidden:
        yield _gap(sum(len(tokens) for _, tokens in hidden))
    for owner, tokens in tail:
        yield _run(prompt, owner, tokens, most)


def _longest_drawn(sizes: list[int]) -> int:
    """Short runs are drawn whole, and the long ones share what is left."""
    spare = _DRAWN_TOKENS
    for waiting, size in zip(range(len(sizes), 0, -1), sorted(sizes), strict=True):
        if size * waiting > spare:
            return max(_LEAST_OF_A_RUN, spare // waiting)
        spare -= size
    return _DRAWN_TOKENS


def _run(prompt: Prompt, owner: int, tokens: range, most: int) -> str:
    split = prompt.split

    def edge(token: int) -> int:
        position = int(split.spans.starts[token]) if token < len(split) else len(split.data)
        return char_start(split.data, position) if token else 0

    def drawn(part: range) -> str:
        start, end = edge(part.start), edge(part.stop)
        if end - start > _BYTES_A_TOKEN * most:
            return _gap(len(part))
        return "".join(coloured_text(split, start, end, reveal=False, titles=True))

    # An image's many tokens all lie on one short label.
    if min(len(tokens), edge(tokens.stop) - edge(tokens.start)) <= most + _LEAST_OF_A_RUN:
        content = drawn(tokens)
    else:
        last = most // 4
        content = drawn(tokens[: most - last]) + _gap(len(tokens) - most) + drawn(tokens[-last:])
    look = "tv-own" if owner >= 0 else "tv-added" if owner == ADDED else "tv-own tv-tools"
    return f'<span class="{look}">{content}</span>'


def account_html(prompt: Prompt) -> str:
    texts = [
        " ".join([*(part[:200] for part in m.parts), *(f"{call.name}(…)" for call in m.calls)])
        for m in prompt.request.messages
    ]
    account = account_rows(prompt)
    part_texts = dict(_PART_TEXTS)
    if any(image.size is None for image in prompt.request.images):
        part_texts["Images"] = "the least that the maker’s rule gives, where a size is not known"
    texts += [part_texts.get(label, "") for label, _ in account[len(texts) :]]
    entries = list(zip(account, texts, strict=True))
    if len(middle := entries[_LISTED_MESSAGES : len(prompt.request.messages) - 1]) > 1:
        merged = (plural(len(middle), "more message"), sum(size for (_, size), _ in middle))
        entries[_LISTED_MESSAGES : _LISTED_MESSAGES + len(middle)] = [(merged, "")]
    rows: list[list[Cell]] = [
        [
            label,
            Markup(f"<bdi>{line_html(' '.join(text.split()), reveal=False)}</bdi>"),
            f"{size:,}",
            Shown(percent(size / len(prompt)) if len(prompt) else ""),
        ]
        for (label, size), text in entries
    ]
    headings = {
        "Message": "In the order of the request",
        "Text": "How it begins",
        "Tokens": "Those that hold any of its text",
        "Share": "Of the whole prompt",
    }
    return f'<div class="tv-account">{table_html(headings, rows, foot=True)}</div>'
