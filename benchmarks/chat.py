"""A request with 20 tools, recounted at each key and ranked over all models, and one of 10 MB."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from benchmarks.keystrokes import TYPED, open_page, timed_key
from benchmarks.report import report
from benchmarks.sample import prose
from benchmarks.spans import median_seconds
from devtools.harness import running_server, settle
from tokviz._limits import MB

_MODELS = ("gpt-4o", "claude-sonnet-4-5", "gemini-2.5-flash", "llama-3.3-70b-versatile")
_MORE_MODELS = ("gpt-oss-120b", "mistral-nemo", "qwen3-32b", "grok-4.7")
_WARM_UP_KEYS = 5
_RANKED_KEYS = 20


def _request(model: str, size: int, tools: int) -> str:
    """Its last message is filled up, so that the whole has about `size` bytes."""
    fields = {"query": {"type": "string", "description": "What to look for"}}
    declared = [
        {
            "name": f"search_{number}",
            "description": f"Searches collection {number} of the company's records.",
            "parameters": {"type": "object", "properties": fields, "required": ["query"]},
        }
        for number in range(tools)
    ]
    last = {"role": "user", "content": ""}
    body = {
        "model": model,
        "tools": [{"type": "function", "function": each} for each in declared],
        "messages": [{"role": "system", "content": "Answer from the records."}, last],
    }
    last["content"] = " ".join(prose(size - len(json.dumps(body))).replace('"', "'").split())
    return json.dumps(body, ensure_ascii=False)


def _type_in_last_message(page: Page, model: str, keys: str) -> float:
    area = page.get_by_label("Request", exact=True)
    area.fill(_request(model, 6_000, 20))
    settle(page)
    area.evaluate("area => area.setSelectionRange(area.value.length - 4, area.value.length - 4)")
    before = page.get_by_test_id("finding").first.inner_text()
    laps = [timed_key(page, key) for key in keys]
    if page.get_by_test_id("finding").first.inner_text() == before:
        raise SystemExit("The page did not show a new count.")
    return median(laps[_WARM_UP_KEYS:])


def run(browser: Browser) -> None:
    with running_server() as server:
        page = open_page(browser, f"{server.url}/chat")
        page.get_by_role("button", name="JSON", exact=True).click()
        print("Keystroke to paint on Chat, 6 KB with 20 tools (median)")
        for model in (*_MODELS, *_MORE_MODELS):
            lap = _type_in_last_message(page, model, TYPED)
            report(model, f"{lap:.0f} ms", "100 ms", met=lap <= 100)
        page.get_by_role("button", name="Switch models", exact=True).click()
        lap = _type_in_last_message(page, _MODELS[0], TYPED[:_RANKED_KEYS])
        rows = page.locator(".tv-quotes tbody tr").count()
        report(f"Ranked over {rows} models", f"{lap:.0f} ms", "1 s", met=lap <= 1_000)
        page.context.close()


def run_command() -> None:
    print("tokviz chat on 10 MB, to a pipe (median of 3)")
    with TemporaryDirectory() as folder:
        for model in (*_MODELS, *_MORE_MODELS):
            path = Path(folder, "request.json")
            path.write_text(_request(model, 10 * MB - 100_000, 20), encoding="utf-8")
            command = [sys.executable, "-m", "tokviz", "chat", str(path)]
            text, as_json = (
                median_seconds(partial(subprocess.run, each, capture_output=True, check=True), 3)
                for each in (command, [*command, "--json"])
            )
            figure = f"{text:.1f} s; with --json {as_json:.1f} s"
            report(model, figure, "10 s", met=max(text, as_json) <= 10)
