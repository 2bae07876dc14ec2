"""The models, ranked by their bill for one mix of languages."""

from collections.abc import Sequence

from tokviz._wording import listing, plural
from tokviz.features.languages.bill import Quote, ranked
from tokviz.features.languages.phrases import evidence
from tokviz.features.languages.quotes import proxy_note, surcharge_share, total
from tokviz.features.languages.study import Scene
from tokviz.render.panel import Panel
from tokviz.render.tables import Shown, table_html


def models_panel(
    scene: Scene, quotes: Sequence[Quote], chosen: str, unmeasured: int, mix: str
) -> Panel:
    """`mix` is what the finding calls the mix of languages."""
    exact = ranked([quote for quote in quotes if not quote.model.maker])
    apart = ranked([quote for quote in quotes if quote.model.maker])
    caveats = []
    if apart:
        caveats.append(
            f"With no public tokenizer, a model is ranked apart. {proxy_note(scene, apart)}"
        )
    if small := [quote.model.title for quote in quotes if quote.bills and not quote.is_ranked]:
        caveats.append(f"Not ranked, as a request does not fit their window: {listing(small, 6)}.")
    if unable := [quote.model.title for quote in quotes if not quote.bills]:
        caveats.append(f"Not ranked, for lack of a usable premium: {listing(unable, 6)}.")
    if unmeasured:
        caveats.append(
            f"Not ranked, as their tokenizers are not measured: {plural(unmeasured, 'model')}."
        )
    basis = (
        f"By price alone, not quality. A request in {scene.reference.name} is taken to be equally "
        f"long on every model. Premiums over {evidence(scene)}."
    )
    finding = f"No model with a public tokenizer can be ranked for {mix}"
    if exact:
        finding = f"For {mix}, {exact[0].model.title} is cheapest at {total(exact[0])} a month"
        if len(exact) == 1:
            finding = f"For {mix}, {exact[0].model.title} costs {total(exact[0])} a month"
        elif unmeasured:
            finding += f", of the {len(exact)} measured"
        elif apart and apart[0].bills[0].total < exact[0].bills[0].total:
            finding += ", of those that can be counted"
    groups = {"Counted exactly": exact, "No public tokenizer": apart}
    tables = "".join(_table(scene, name, group, chosen) for name, group in groups.items() if group)
    return Panel(finding, basis, html=f'<div class="tv-rankings">{tables}</div>', caveats=caveats)


def _table(scene: Scene, name: str, quotes: Sequence[Quote], chosen: str) -> str:
    headings = {
        name: "",
        "A month": "At list prices, unless you changed them",
        "Surcharge": f"Beyond the same requests in {scene.reference.name}",
    }
    rows: list[list[str | Shown]] = [
        [
            Shown(f"{rank}. {quote.model.title}", "tv-chosen" * (quote.model.key == chosen)),
            Shown(total(quote), "tv-strong"),
            surcharge_share(quote),
        ]
        for rank, quote in enumerate(quotes, start=1)
    ]
    return table_html(headings, rows)
