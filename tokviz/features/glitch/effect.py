"""What candidates do: in a model's answers, and in the user's prompt."""

import re
import shlex
from collections.abc import Iterable
from html import escape
from statistics import median

import numpy as np

from tokviz._wording import percent, plural
from tokviz.features.glitch.categories import Category
from tokviz.features.glitch.phrases import CATEGORY_NAMES, chip, plain, weakness
from tokviz.features.glitch.search import suspects
from tokviz.features.glitch.subject import CANDIDATES, Subject
from tokviz.features.glitch.survey import Ranking
from tokviz.features.glitch.verification import FAILS_BELOW, Attempt
from tokviz.render.document import view_html
from tokviz.render.markup import line_html
from tokviz.render.panel import Panel
from tokviz.render.tables import Cell, Markup, table_html
from tokviz.tokenizers.split import Split

_DRAWN_BYTES = 5_000
_RANKED_BY = {"indicator": "the indicator", "norm": "norm", "centroid": "distance to the centroid"}
_CELL = re.compile(r'<span class="(tv-t [^"]*)" data-t="(\d+)"(?: data-n="(\d+)")?')


def _chance(attempt: Attempt) -> Markup:
    chance = attempt.probability
    if chance >= 0.001:
        text = percent(chance)
    else:
        text = (
            f"1 in {float(f'{1 / chance:.2g}'):,.0f}" if chance > 1e-9 else "under 1 in a billion"
        )
    tone = "tv-unable" * (chance < FAILS_BELOW)
    return Markup(
        f'<span class="tv-chance {tone}" style="--share:{chance:.3f}">{escape(text)}</span>'
    )


def _unasked_panel(
    subject: Subject, name: str, ranking: Ranking, category: Category | None
) -> Panel:
    command = ["tokviz", "glitch", name, "--verify"]
    if ranking != "indicator":
        command += ["--rank-by", ranking]
    if category != "ordinary":
        command += ["--category", category or "all"]
    return Panel(
        f"{subject.title} has not been asked to repeat the tokens in this list",
        "That takes the whole model and PyTorch, so there are answers only for the Ordinary "
        "category of the built-in models.",
        html="<p>For a causal model, install the <code>verify</code> extra and run "
        f"<code>{escape(shlex.join(command))}</code>.</p>",
    )


def effect_panel(subject: Subject, name: str, ranking: Ranking, category: Category | None) -> Panel:
    """The model's answers for the top of the list that `ranking` and `category` choose."""
    trials = subject.trials.get(subject.survey.measure(ranking))
    if not trials or category != "ordinary":
        return _unasked_panel(subject, name, ranking, category)

    def wrong(attempts: Iterable[Attempt]) -> int:
        return sum(each.answer != subject.text(each.token) for each in attempts)

    finding = (
        f"Asked to repeat its top {len(trials)} by {_RANKED_BY[ranking]}, {subject.title} gets "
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
        "Candidate": f"By {_RANKED_BY[ranking]}",
        "Its answer": "The likeliest one",
        "Probability": "That the answer begins with the token",
        "Ordinary token": "The word with the nearest id, from the middle half by the indicator",
        "Its probability": "In the same prompt",
    }
    rows = [
        [
            Markup(chip(subject, trial.candidate.token)),
            Markup(
                f"<samp>{line_html(trial.candidate.answer, limit=24) or '<i>nothing</i>'}</samp>"
            ),
            _chance(trial.candidate),
            Markup(chip(subject, trial.control.token)),
            _chance(trial.control),
        ]
        for trial in trials
    ]
    html = f'<div class="tv-trials">{table_html(headings, rows)}</div>'
    return Panel(finding, basis, html=html, caveats=weakness(subject))


def scan_panel(subject: Subject, split: Split) -> Panel:
    found, ids = subject.survey, split.spans.ids
    is_suspect = suspects(subject, ids)
    tokens, firsts, counts = np.unique(ids[is_suspect], return_index=True, return_counts=True)
    starts = split.spans.starts[is_suspect][firsts].tolist()
    rows: list[list[Cell]] = [
        [
            Markup(chip(subject, token)),
            f"{found.rank(token):,}",
            CATEGORY_NAMES[found.category(token)],
            f"{count:,}",
            f"{split.data.count(10, 0, start) + 1:,}",
        ]
        for start, token, count in sorted(
            zip(starts, tokens.tolist(), counts.tolist(), strict=True)
        )
    ]
    headings = {
        "Token": "",
        "Rank in its category": "",
        "Category": "",
        "Times": "",
        "First line": "",
    }

    def marked(cell: re.Match[str]) -> str:
        first, size = int(cell[2]), int(cell[3] or 1)
        return (
            cell[0].replace(cell[1], f"{cell[1]} tv-suspect", 1)
            if is_suspect[first : first + size].any()
            else cell[0]
        )

    text = _CELL.sub(marked, view_html(split, "text", reveal=False, limit=_DRAWN_BYTES))
    total = int(counts.sum())
    verdict = "is a candidate" if total < 2 else "are candidates"
    amount = f"{total:,}" if total else "None"
    finding = (
        f"{amount} of this prompt’s {plural(len(split), 'token')} {verdict} in {subject.title}"
    )
    basis = (
        f"That is, ranked with its top {CANDIDATES} by the indicator: worth testing, and no proof "
        "of a fault."
    )
    ordinary = found.ranked()
    if not total and len(present := np.flatnonzero(np.isin(ordinary, ids))):
        nearest = plain(subject, int(ordinary[present[0]]))
        basis += f" The nearest to one is {nearest}, which ranks {present[0] + 1:,}."
    html = f'{table_html(headings, rows) * bool(rows)}<div class="tv-scanned">{text}</div>'
    return Panel(
        finding if len(split) else "Type or paste a prompt to scan",
        basis,
        html=html,
        caveats=weakness(subject),
    )
