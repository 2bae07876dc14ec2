"""The Languages page: its controls, and a large upload."""

import csv
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import xlsxwriter
from playwright.sync_api import Browser, Page

from benchmarks.report import report
from devtools.harness import VIEWPORT, running_server, settle
from tokviz._limits import MB
from tokviz.files import flores
from tokviz.files.download import no_progress
from tokviz.translations.parallel import read_flores, unpack
from tokviz.translations.registry import WIDELY_SPOKEN

_ROWS, _LANGUAGES, _RUNS = 50_000, 10, 3
_VIEWS = ("Sentence", "Heat map", "Generations", "Speakers", "Table", "Bill", "Models", "Premium")
# From the user's own event to the frame that shows the answer.
_STOPWATCH = """() => {
    const results = document.querySelector("[data-ref=results]");
    for (const type of ["click", "input", "change"])
        addEventListener(type, (event) => (window.began = event.timeStamp), true);
    new MutationObserver(() => results.ariaBusy === "false" && requestAnimationFrame(() =>
        setTimeout(() => window.laps.push(performance.now() - window.began)),
    )).observe(results, { attributeFilter: ["aria-busy"] });
}"""


def _lap(page: Page, action: Callable[[], object]) -> float:
    page.evaluate("window.laps = []")
    action()
    return float(page.wait_for_function("window.laps[0]").json_value())


def _press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def _controls(page: Page) -> None:
    page.evaluate(_STOPWATCH)
    laps: dict[str, list[float]] = {}

    def timed(name: str, action: Callable[[], object]) -> None:
        laps.setdefault(name, []).append(_lap(page, action))

    for turn, reference in enumerate(("fra_Latn", "deu_Latn", "spa_Latn", "eng_Latn")):
        for view in _VIEWS:
            timed(f"{view} tab", partial(_press, page, view))
            if view == "Models":
                field = page.get_by_label("Input tokens")
                timed("A figure, on Models", partial(field.fill, str(200 + turn)))
        timed(
            "Reference", partial(page.get_by_label("Reference language").select_option, reference)
        )
        page.get_by_test_id("tokenizer-picker").first.click()
        page.get_by_label("Search tokenizers").first.fill(("llama3", "cl100k_base")[turn % 2])
        timed("Tokenizer", page.get_by_role("option").first.click)
    _press(page, "15 languages")
    _press(page, "All 204")
    page.keyboard.press("Escape")
    settle(page)
    for view in ("Heat map", "Generations", "Table", "Premium") * 4:
        timed(f"{view} tab, all 204", partial(_press, page, view))
    for name, (first, *later) in laps.items():
        figure = f"{median(later):.0f} ms; the first time {first:.0f}"
        report(name, figure, "300 ms", met=median(later) <= 300)


def _write_uploads(folder: Path) -> list[Path]:
    """FLORES's sentences, each made different by its row's number."""
    text = read_flores(flores.fetch(no_progress), whole=True)
    codes = WIDELY_SPOKEN[:_LANGUAGES]
    columns = [unpack(text.columns[code]) for code in codes]
    rows = [list(codes)] + [[f"{c[n % len(c)]} {n}" for c in columns] for n in range(_ROWS)]
    with (folder / "upload.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    with xlsxwriter.Workbook(folder / "upload.xlsx", {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return [folder / "upload.csv", folder / "upload.xlsx"]


def _upload(page: Page, path: Path) -> float:
    page.goto(f"{page.url.partition('?')[0]}?view=premium")
    settle(page)
    began = time.perf_counter()
    page.get_by_test_id("translations-file").set_input_files(path)
    page.get_by_test_id("basis").get_by_text(f"{_ROWS:,} sentences of {path.name}").wait_for(
        timeout=120_000
    )
    settle(page)
    seconds = time.perf_counter() - began
    _press(page, "Type instead")
    return seconds


def run(browser: Browser) -> None:
    print("The Languages page (cl100k_base)")
    with running_server() as server, tempfile.TemporaryDirectory() as folder:
        page = browser.new_context(viewport=VIEWPORT).new_page()
        page.goto(f"{server.url}/languages")
        settle(page)
        _controls(page)
        for path in _write_uploads(Path(folder)):
            seconds = median(_upload(page, path) for _ in range(_RUNS))
            subject = (
                f"{_ROWS:,} rows × {_LANGUAGES}, {path.suffix}, {path.stat().st_size / MB:.0f} MB"
            )
            report(subject, f"{seconds:.1f} s", "15 s", met=seconds <= 15)
        page.context.close()
