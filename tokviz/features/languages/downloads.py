"""What the Languages page hands over: tables, a chart, or the report."""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict

from tokviz.errors import InputError, TokenizerError
from tokviz.features.languages import records
from tokviz.features.languages.method import assumptions, method
from tokviz.features.languages.options import LanguagesExport, LanguageView
from tokviz.features.languages.preparing import Preparer, study_for
from tokviz.features.languages.report import report
from tokviz.features.languages.sentences import sentence_panel
from tokviz.features.languages.views import Views
from tokviz.files.translations.parallel import phrasebook
from tokviz.render.panel import Panel
from tokviz.render.tables import Records, workbook
from tokviz.runtime.tokenizer_store import LoadedTokenizer
from tokviz.ui.workshop import Workshop

_CHARTED_IN: dict[LanguageView, LanguageView] = {"table": "premium", "models": "bill"}
_EXAMPLE = "The page’s example, not anyone’s real traffic."


async def download(wanted: LanguagesExport, workshop: Workshop) -> str | bytes:
    study, preparer = await study_for(wanted, workshop), Preparer(workshop)
    views = Views(study, wanted)
    is_whole = wanted.format in ("html", "xlsx")
    view = "premium" if is_whole or wanted.view in ("sentence", "method") else wanted.view
    if study.own:
        await preparer.measure(study, views.to_measure(view))
    if not views.is_ready(view):
        raise InputError("This tokenizer is not measured yet. Measure it on the Premium tab first.")
    if wanted.format == "csv":
        return await asyncio.to_thread(lambda: _records(views, view).csv())
    if not is_whole:
        panel = await asyncio.to_thread(views.panel, _CHARTED_IN.get(view, view))
        if panel.chart is None:
            raise InputError("There is no chart to save for these choices.")
        return json.dumps(asdict(panel))
    held = None
    # What needs a download that fails is left out: the rest is still worth handing over.
    if study.own:
        with suppress(TokenizerError):
            await preparer.measure(study, views.to_measure("models"))
    if wanted.format == "xlsx":
        return await asyncio.to_thread(_workbook, views)
    with suppress(TokenizerError):
        held = await workshop.shelf.get(views.tokenizer)
    return await asyncio.to_thread(_report, views, held)


def _records(views: Views, view: LanguageView) -> Records:
    scene, money = views.scene, views.money
    match view:
        case "heat":
            return records.premium_records(scene, views.measured(view), "All tokenizers")
        case "generations":
            return records.premium_records(scene, views.generations, "Generations")
        case "speakers":
            return records.premium_records(scene, [views.tokenizer], "All languages", everyone=True)
        case "bill":
            return records.bill_records(scene, money.quote, is_example_mix=money.is_example_mix)
        case "models":
            return records.model_records(money.quotes, is_example_mix=money.is_example_mix)
    return records.premium_records(scene, [views.tokenizer], "Premiums")


def _worth_showing(views: Views) -> list[LanguageView]:
    order: list[LanguageView] = ["premium", "bill", "models", "heat", "generations", "speakers"]
    is_empty = {
        "heat": len(views.measured("heat")) < 2,
        "speakers": bool(views.scene.study.own),
        **dict.fromkeys(("bill", "models"), bool(views.money.why_unbillable)),
    }
    return [view for view in order if views.is_ready(view) and not is_empty.get(view)]


def _terms(views: Views) -> dict[str, dict[str, str]]:
    return {"Assumptions": _assumptions(views), "Method": method(views.scene)}


def _assumptions(views: Views) -> dict[str, str]:
    money = views.money
    if money.why_unbillable:
        return {"Bill": f"There is no bill. {money.why_unbillable}"}
    if not views.is_ready("bill"):
        return {"Bill": "The model’s tokenizer could not be had, so there is no bill."}
    assumed = assumptions(money.scene, money.quote, money.workload)
    if money.is_example_mix:
        assumed["Language mix"] += f". {_EXAMPLE}"
    if money.unticked_note:
        assumed["Language mix"] += f". {money.unticked_note}"
    return {"Workload": _EXAMPLE, **assumed} if money.is_example_traffic else assumed


def _workbook(views: Views) -> bytes:
    notes = [
        Records(name, ("topic", "text"), list(each.items())) for name, each in _terms(views).items()
    ]
    return workbook([*(_records(views, view) for view in _worth_showing(views)), *notes])


def _report(views: Views, held: LoadedTokenizer | None) -> str:
    panels: dict[str, Panel] = {view: views.panel(view) for view in _worth_showing(views)}
    summary = {view: f"{panel.finding}." for view, panel in panels.items()}
    if "bill" in summary:
        remarks = [
            views.money.other_tokenizer,
            views.money.example_note,
            views.money.unticked_note,
        ]
        summary["bill"] = " ".join(filter(None, [summary["bill"], *remarks]))
    table = views.panel("table")
    sections = [panels.pop("premium")]
    if held:
        # Never FLORES's own sentences: its makers ask that they not be passed on as plain text.
        choices, text = views.choices, views.scene.study.own or phrasebook()
        row = 0 if choices.sentences == "corpus" and text is phrasebook() else choices.sentence
        sections.append(sentence_panel(views.scene, text, held.engine, held.title, row % text.rows))
    sections += [
        *panels.values(),
        Panel(
            f"All figures under {views.scene.study.title_of(views.tokenizer)}",
            table.basis,
            html=table.html,
        ),
    ]
    html, charts = report(list(summary.values()), sections, _terms(views))
    return json.dumps({"html": html, "charts": charts})
