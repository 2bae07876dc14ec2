"""From a surveyed model to HTML: its ranked list, one token, its answers, a scan and the method."""

import re
import shlex
import string
from collections.abc import Iterable, Sequence
from html import escape
from statistics import median
from typing import get_args

import numpy as np

from tokviz._wording import number_ranges, percent, plural
from tokviz.features.glitch.model import FAMOUS, LISTED, SurveyedModel, figure, plain, weakness
from tokviz.features.glitch.options import Options
from tokviz.features.glitch.survey import (
    CANDIDATES,
    CATEGORY_NAMES,
    PADDING,
    SPECIAL,
    Category,
    Measure,
    Ranking,
)
from tokviz.features.glitch.verification import FAILS_BELOW, Attempt, Trial
from tokviz.render.document import view_html
from tokviz.render.markup import line_html
from tokviz.render.panel import Panel, terms_html
from tokviz.render.tables import Cell, Markup, Records, Value, table_html
from tokviz.tokenizers.spans import Integers, Mask
from tokviz.tokenizers.split import Options as SplitOptions
from tokviz.tokenizers.split import Split, split_text

_TRIAL_FIELDS = ("answer", "probability", "control_id", "control_token", "control_probability")
_DRAWN_BYTES = 5_000
_CHIP_CHARS = 24
_EVERYDAY = string.ascii_letters + string.digits + string.punctuation + " \n"
_RANKED_BY = {"indicator": "the indicator", "norm": "norm", "centroid": "distance to the centroid"}
_CELL = re.compile(r'<span class="(tv-t [^"]*)" data-t="(\d+)"(?: data-n="(\d+)")?')
_UNUSED_TITLES = {"bytes": "Bytes 0xF5 to 0xFF", "slots": "Unused slots", "padding": "Padding"}
_INDICATORS = {
    "norm": "The L2 norm of the input row. It is not tied to the output, so a token that training "
    "never reads keeps a row that weight decay only shrinks.",
    "unused": "The cosine distance to the mean of the unused rows. Tied rows are also outputs, and "
    "those that are never the right answer are all pushed the same way.",
    "centroid": "None is available: it needs rows known to be unused. The distance to the mean of "
    "all tokens stands in, and many well-trained tokens lie near that too.",
}


def chip(model: SurveyedModel, token: int) -> str:
    """A button that selects the token."""
    text = model.text(token)
    stand_in = f"id {token}" if text is None else "no token"
    content = line_html(text, limit=_CHIP_CHARS) if text else f"<i>{stand_in}</i>"
    about = f'data-token="{token}" title="Id {token}"'
    return f'<button type="button" class="tv-token" {about}>{content}</button>'


def list_html(model: SurveyedModel, ranking: Ranking, category: Category | None) -> str:
    survey = model.survey
    measure = survey.measure(ranking)
    columns: dict[Measure, str] = {"centroid": "Centroid", "unused": "Indicator", "norm": "Norm"}
    first = survey.indicator if measure == "norm" else measure
    shown: list[Measure] = ["norm"] if first == "norm" else [first, "norm"]
    rows: list[list[Cell]] = [
        [
            str(rank),
            Markup(chip(model, token)),
            str(token),
            *(figure(float(survey.measures[name][token])) for name in shown),
        ]
        for rank, token in enumerate(survey.ranked(ranking, category)[:LISTED].tolist(), start=1)
    ]
    if not rows:
        return "<p><small>This model has no such token.</small></p>"
    headings = ["#", "Token", "Id", *(columns[name] for name in shown)]
    return table_html(dict.fromkeys(headings, ""), rows)


def token_html(model: SurveyedModel, ranking: Ranking, token: int, others: Sequence[int]) -> str:
    """`others` are the other tokens that a search found."""
    survey, category = model.survey, model.survey.category(token)
    among = len(survey.ranked(ranking, category))
    place = f"ranks {survey.rank(token, ranking):,} of {among:,}"
    facts = f"{place} in {CATEGORY_NAMES[category]} · id {token}"
    values = {name: survey.measures[survey.measure(name)] for name in get_args(Ranking)}
    figures = " · ".join(f"{name} {figure(float(each[token]))}" for name, each in values.items())
    near = [
        f"<span>{chip(model, row)}<small>{cosine:.2f}</small></span>"
        for row, cosine in model.neighbours(token)
    ]
    more = [chip(model, row) for row in others if row != token]
    return (
        f'<p class="tv-chosen-token">{chip(model, token)} <span>{facts}</span></p>'
        f"<p><small>{figures.capitalize()}</small></p>"
        + _token_row("Nearest by cosine", near)
        + (_token_row("Also found", more) if more else "")
    )


def _token_row(label: str, chips: list[str]) -> str:
    return f'<p class="tv-token-row"><small>{label}</small>{"".join(chips)}</p>'


def fame_html(model: SurveyedModel, ranking: Ranking) -> str:
    tokens = model.ids_by_text.get(FAMOUS)
    if not tokens:
        return ""
    rank = model.survey.rank(tokens[0], ranking)
    return f"{chip(model, tokens[0])} of GPT-3 fame ranks {rank:,} here."


def records(
    model: SurveyedModel, tokens: Sequence[int], ranking: Ranking, trials: Sequence[Trial] = ()
) -> Records:
    survey = model.survey
    names: list[Ranking] = ["indicator", "norm"]
    if ranking not in names:
        names.append(ranking)
    measures = [survey.measures[survey.measure(name)] for name in names]
    rows: list[list[Value]] = []
    for rank, token in enumerate(tokens, start=1):
        figures = [_exact(each[token]) for each in measures]
        rows.append([rank, token, model.text(token), survey.category(token), *figures])
    for row, trial in zip(rows, trials, strict=False):
        own, control = trial.candidate, trial.control
        row += [
            own.answer,
            _exact(own.probability),
            control.token,
            model.text(control.token),
            _exact(control.probability),
        ]
    fields = ["rank", "id", "token", "category", *names, *(_TRIAL_FIELDS if trials else ())]
    return Records("Glitch tokens", fields, rows)


def _exact(value: float) -> str:
    """A value keeps seven significant figures, however small it is."""
    return f"{value:.7g}"


def miss_html(model: SurveyedModel, query: str) -> str:
    """A search that finds no token offers the tokens that its text splits into."""
    if model.engine is None:
        return "<p><small>Without the vocabulary, search by id.</small></p>"
    ids = split_text(model.engine, query, SplitOptions()).spans.ids.tolist()
    parts = [chip(model, token) for token in ids[:12] if token < len(model.survey)]
    return "<p>No token holds that.</p>" + _token_row("It splits into", parts)


def _answer(attempt: Attempt) -> Markup:
    html = line_html(attempt.answer, limit=_CHIP_CHARS) or "<i>nothing</i>"
    return Markup(f"<samp>{html}</samp>")


def _chance(attempt: Attempt) -> Markup:
    chance = attempt.probability
    if chance >= 0.001:
        text = percent(chance)
    elif chance > 1e-9:
        text = f"1 in {float(f'{1 / chance:.2g}'):,.0f}"
    else:
        text = "under 1 in a billion"
    tone = "tv-unable" if chance < FAILS_BELOW else ""
    look = f'class="tv-chance {tone}" style="--share:{chance:.3f}"'
    return Markup(f"<span {look}>{escape(text)}</span>")


def _unasked_panel(model: SurveyedModel, options: Options) -> Panel:
    command = ["tokviz", "glitch", options.model, "--verify"]
    if options.rank != "indicator":
        command += ["--rank-by", options.rank]
    if options.category != "ordinary":
        command += ["--category", options.category]
    return Panel(
        f"{model.title} has not been asked to repeat the tokens in this list",
        "That takes the whole model and PyTorch, so there are answers only for the Ordinary "
        "category of the built-in models.",
        html="<p>For a causal model, install the <code>verify</code> extra and run "
        f"<code>{escape(shlex.join(command))}</code>.</p>",
    )


def effect_panel(model: SurveyedModel, options: Options) -> Panel:
    """The model's answers for the tokens at the top of the list."""
    trials = model.trials.get(model.survey.measure(options.rank))
    if not trials or options.category != "ordinary":
        return _unasked_panel(model, options)

    def wrong(attempts: Iterable[Attempt]) -> int:
        return sum(each.answer != model.text(each.token) for each in attempts)

    finding = (
        f"Asked to repeat its top {len(trials)} by {_RANKED_BY[options.rank]}, {model.title} gets "
        f"{wrong(t.candidate for t in trials) or 'none'} wrong, against "
        f"{wrong(t.control for t in trials) or 'none'} of as many ordinary words"
    )
    hopeless = sum(trial.candidate.probability < FAILS_BELOW for trial in trials)
    basis = (
        f"For {hopeless or 'none'} of them, the right token has a probability under 1%. For the "
        f"ordinary words the median is {percent(median(t.control.probability for t in trials))}. "
        "This is one prompt: another gives other counts."
    )
    headings = {
        "Candidate": f"By {_RANKED_BY[options.rank]}",
        "Its answer": "The likeliest one",
        "Probability": "That the answer begins with the token",
        "Ordinary token": "The word with the nearest id, from the middle half by the indicator",
        "Its probability": "In the same prompt",
    }
    rows = [
        [
            Markup(chip(model, trial.candidate.token)),
            _answer(trial.candidate),
            _chance(trial.candidate),
            Markup(chip(model, trial.control.token)),
            _chance(trial.control),
        ]
        for trial in trials
    ]
    html = f'<div class="tv-trials">{table_html(headings, rows)}</div>'
    return Panel(finding, basis, html=html, caveats=weakness(model))


def suspects(model: SurveyedModel, ids: Integers) -> Mask:
    """Tokens that look as untrained as the top candidates do, single bytes included.

    Only the indicator can say: in a tied model, the other measures are low for common words.
    """
    survey = model.survey
    listed = survey.ranked()[:CANDIDATES]
    if not len(listed):
        return np.zeros(len(ids), bool)
    values = survey.measures[survey.indicator]
    is_suspect = (values <= values[listed[-1]]) & ~np.isin(survey.categories, (SPECIAL, PADDING))
    # Full stops and line ends have short rows because they are so common.
    is_suspect[[t for char in _EVERYDAY for t in model.ids_by_text.get(char, [])]] = False
    found: Mask = np.append(is_suspect, False).take(ids, mode="clip")
    return found


def scan_panel(model: SurveyedModel, split: Split) -> Panel:
    survey, ids = model.survey, split.spans.ids
    is_suspect = suspects(model, ids)
    tokens, firsts, counts = np.unique(ids[is_suspect], return_index=True, return_counts=True)
    starts = split.spans.starts[is_suspect][firsts].tolist()
    rows: list[list[Cell]] = [
        [
            Markup(chip(model, token)),
            f"{survey.rank(token):,}",
            CATEGORY_NAMES[survey.category(token)],
            f"{count:,}",
            f"{split.data.count(10, 0, start) + 1:,}",
        ]
        for start, token, count in sorted(
            zip(starts, tokens.tolist(), counts.tolist(), strict=True)
        )
    ]
    headings = ["Token", "Rank in its category", "Category", "Times", "First line"]

    def marked(cell: re.Match[str]) -> str:
        first, size = int(cell[2]), int(cell[3] or 1)
        if not is_suspect[first : first + size].any():
            return cell[0]
        return cell[0].replace(cell[1], f"{cell[1]} tv-suspect", 1)

    text = _CELL.sub(marked, view_html(split, "text", reveal=False, limit=_DRAWN_BYTES))
    total = int(counts.sum())
    verdict = "is a candidate" if total < 2 else "are candidates"
    amount = f"{total:,}" if total else "None"
    finding = f"{amount} of this prompt’s {plural(len(split), 'token')} {verdict} in {model.title}"
    basis = (
        f"That is, ranked with its top {CANDIDATES} by the indicator: worth testing, and no proof "
        "of a fault."
    )
    ordinary = survey.ranked()
    if not total and len(present := np.flatnonzero(np.isin(ordinary, ids))):
        nearest = plain(model, int(ordinary[present[0]]))
        basis += f" The nearest to one is {nearest}, which ranks {present[0] + 1:,}."
    if not len(split):
        finding = "Type or paste a prompt to scan"
    table = table_html(dict.fromkeys(headings, ""), rows) if rows else ""
    html = f'{table}<div class="tv-scanned">{text}</div>'
    return Panel(finding, basis, html=html, caveats=weakness(model))


def method_panel(model: SurveyedModel) -> Panel:
    survey = model.survey
    unused = "; ".join(
        f"{_UNUSED_TITLES[kind]}: ids {number_ranges(rows)}" for kind, rows in survey.unused.items()
    )
    counts = ", ".join(f"{CATEGORY_NAMES[c]} {n:,}" for c, n in survey.category_counts().items())
    terms = {
        "The matrix": f"{survey.tensor}: {len(survey):,} rows of {survey.width:,} numbers, in "
        f"{survey.dtype}. It is {'tied' if survey.is_tied else 'not tied'} to the output layer.",
        "Indicator": _INDICATORS[survey.indicator],
        "Rows known to be unused": f"{unused or 'None can be found in its vocabulary'}."
        + ("" if survey.is_tied else " The norm does not need them."),
        "Categories": f"{counts}. A partial token holds part of a character. An unreachable one’s "
        "own text does not encode to it. A padding row has no token.",
        "Candidates, not proof": "A low indicator says that a row looks untrained. Only the "
        "model’s behaviour shows a glitch, and another model with this tokenizer has other ones.",
        "The test": "The model sees five strings repeated, and then the token, put in by its id. "
        "One prompt is used, so a token that fails here may succeed in another.",
        "Credit": "Land and Bartolo, “Fishing for Magikarp”, 2024, arXiv:2405.05417.",
    }
    basis = "All of it is computed from the model’s own weights and vocabulary."
    finding = f"How the tokens of {model.title} are ranked"
    return Panel(finding, basis, html=terms_html(terms), caveats=weakness(model))
