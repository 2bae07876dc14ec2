"""The ranked list, and one token's standing."""

from collections.abc import Sequence

from tokviz.features.glitch.categories import Category
from tokviz.features.glitch.phrases import CATEGORY_NAMES, chip, figure, plain
from tokviz.features.glitch.subject import FAMOUS, LISTED, Subject
from tokviz.features.glitch.survey import Measure, Ranking
from tokviz.features.glitch.verification import Trial
from tokviz.render.invisibles import as_plain_text
from tokviz.render.tables import Cell, Markup, Records, Value, table_html
from tokviz.tokenizers.split import Options, split_text

FIELDS = ("rank", "id", "token", "category", "indicator", "norm")
_TRIAL_FIELDS = ("answer", "probability", "control_id", "control_token", "control_probability")


def list_html(subject: Subject, ranking: Ranking, category: Category | None) -> str:
    found = subject.survey
    measure = found.measure(ranking)
    columns: dict[Measure, str] = {"centroid": "Centroid", "unused": "Indicator", "norm": "Norm"}
    shown: dict[Measure, None] = {
        found.indicator if measure == "norm" else measure: None,
        "norm": None,
    }
    rows: list[list[Cell]] = [
        [
            str(rank),
            Markup(chip(subject, token)),
            str(token),
            *(figure(float(found.measures[name][token])) for name in shown),
        ]
        for rank, token in enumerate(found.ranked(ranking, category)[:LISTED].tolist(), start=1)
    ]
    if not rows:
        return "<p><small>This model has no such token.</small></p>"
    headings = ["#", "Token", "Id", *(columns[name] for name in shown)]
    return table_html(dict.fromkeys(headings, ""), rows)


def token_html(subject: Subject, ranking: Ranking, token: int, others: Sequence[int]) -> str:
    """`others` are the other tokens that a search found."""
    found, category = subject.survey, subject.survey.category(token)
    among = len(found.ranked(ranking, category))
    place = f"ranks {found.rank(token, ranking):,} of {among:,}"
    facts = f"{place} in {CATEGORY_NAMES[category]} · id {token}"
    values = {
        "indicator": found.measures[found.indicator],
        "norm": found.measures["norm"],
        "centroid": found.measures["centroid"],
    }
    figures = " · ".join(f"{name} {figure(float(each[token]))}" for name, each in values.items())
    near = "".join(
        f"<span>{chip(subject, row)}<small>{cosine:.2f}</small></span>"
        for row, cosine in subject.neighbours(token)
    )
    more = "".join(chip(subject, row) for row in others if row != token)
    return (
        f'<p class="tv-chosen-token">{chip(subject, token)} <span>{facts}</span></p>'
        f"<p><small>{figures.capitalize()}</small></p>"
        f'<p class="tv-token-row"><small>Nearest by cosine</small>{near}</p>'
        + f'<p class="tv-token-row"><small>Also found</small>{more}</p>'
        * bool(more)
    )


def fame_html(subject: Subject, ranking: Ranking) -> str:
    tokens = subject.ids_by_text.get(FAMOUS)
    if not tokens:
        return ""
    rank = subject.survey.rank(tokens[0], ranking)
    return f"{chip(subject, tokens[0])} of GPT-3 fame ranks {rank:,} here."


def records(
    subject: Subject, tokens: Sequence[int], ranking: Ranking, trials: Sequence[Trial] = ()
) -> Records:
    found = subject.survey
    more = ("centroid",) * (ranking == "centroid")
    measures = [found.measures[found.indicator], found.measures["norm"]]
    measures += [found.measures["centroid"]] * len(more)
    rows: list[list[Value]] = [
        [
            rank,
            token,
            subject.text(token),
            found.category(token),
            *(_exact(each[token]) for each in measures),
        ]
        for rank, token in enumerate(tokens, start=1)
    ]
    for row, trial in zip(rows, trials, strict=False):
        own, control = trial.candidate, trial.control
        row += [
            own.answer,
            _exact(own.probability),
            control.token,
            subject.text(control.token),
            _exact(control.probability),
        ]
    return Records("Glitch tokens", FIELDS + more + _TRIAL_FIELDS * bool(trials), rows)


def _exact(value: float) -> str:
    """Seven figures, however small the value is."""
    return f"{value:.7g}"


def terminal_rows(subject: Subject, table: Records) -> list[list[str]]:
    rows = [[field.upper() for field in table.fields]]
    for row in table.rows:
        cells = dict(zip(table.fields, row, strict=True))
        for field, source in (("token", "id"), ("control_token", "control_id")):
            if field in cells:
                cells[field] = plain(subject, int(str(cells[source])))
        if "answer" in cells:
            cells["answer"] = f"“{as_plain_text(str(cells['answer']))}”"
        rows.append([*map(str, cells.values())])
    return rows


def miss_html(subject: Subject, query: str) -> str:
    """What is no token is split into some, and those can be looked at."""
    if subject.engine is None:
        return "<p><small>Without the vocabulary, search by id.</small></p>"
    ids = split_text(subject.engine, query, Options()).spans.ids.tolist()
    parts = "".join(chip(subject, token) for token in ids[:12] if token < len(subject.survey))
    row = f'<p class="tv-token-row"><small>It splits into</small>{parts}</p>'
    return f"<p>No token holds that.</p>{row}"
