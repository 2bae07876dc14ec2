"""The money form's fields, as people type them and as links carry them."""

from collections.abc import Mapping

from tokviz._wording import listing
from tokviz.errors import InputError, brief
from tokviz.features.languages.bill import Portion, Workload
from tokviz.features.languages.options import MixRow, MoneyForm
from tokviz.features.languages.study import Scene
from tokviz.files.translations.registry import known
from tokviz.runtime.typed_numbers import MOST_REQUESTS, MOST_TOKENS, typed_count, typed_number

_MOST_PREMIUM = 1_000
_EXAMPLE_MIX = {"eng_Latn": 50, "spa_Latn": 20, "hin_Deva": 15, "arb_Arab": 10, "jpn_Jpan": 5}
_OWN_MIX_LANGUAGES = 10


def workload(form: MoneyForm) -> Workload:
    return Workload(
        typed_count(form.requests, "Requests a month", MOST_REQUESTS),
        typed_count(form.fixed, "Fixed tokens", MOST_TOKENS),
        typed_count(form.input, "Input tokens", MOST_TOKENS),
        typed_count(form.output, "Output tokens", MOST_TOKENS),
        (typed_number(form.cached, "The cache hit rate", 100, "%") or 0) / 100,
    )


def mix_rows(scene: Scene, typed: list[MixRow] | None) -> list[MixRow]:
    """What was typed or, until then, an example."""
    if typed is not None:
        return typed
    if scene.study.own:
        codes = [code for code in scene.study.languages if code in scene.codes][:_OWN_MIX_LANGUAGES]
        each, spare = divmod(100, len(codes))
        shares = {code: each + spare * (n == 0) for n, code in enumerate(codes)}
    else:
        shares = _EXAMPLE_MIX
    return [MixRow(code=code, share=str(share)) for code, share in shares.items()]


def language_name(scene: Scene, code: str) -> str:
    """A mix may name a language of another text."""
    language = scene.study.languages.get(code) or known().get(code)
    return language.name if language else brief(code, 30)


def shares(scene: Scene, rows: list[MixRow]) -> dict[str, float]:
    """Those above nothing, by language."""
    found: dict[str, float] = {}
    for row in rows:
        field = f"The share of {language_name(scene, row.code)}"
        if share := typed_number(row.share, field, MOST_REQUESTS, "%"):
            found[row.code] = found.get(row.code, 0) + share
    return found


def is_unticked(scene: Scene, code: str) -> bool:
    """On FLORES-200, the ticks only choose what the charts show."""
    is_offered = code in scene.study.languages or code in scene.unticked
    return bool(scene.study.own) and is_offered and code not in scene.codes


def why_unbillable(scene: Scene, shares: Mapping[str, float]) -> str:
    billed = [code for code in shares if not is_unticked(scene, code)]
    if lacking := [language_name(scene, c) for c in billed if c not in scene.study.languages]:
        return (
            f"The mix has {listing(lacking, 6)}, which {scene.study.title} lacks. "
            "Change the mix on the Bill tab, or use another text."
        )
    if not billed:
        ticked = "ticked " if shares else ""
        return f"The language mix is empty. Give at least one {ticked}language a share."
    return ""


def portions(
    scene: Scene, shares: Mapping[str, float], premiums: Mapping[str, str], model: str
) -> list[Portion]:
    """`premiums` are those typed for the `model`."""
    if problem := why_unbillable(scene, shares):
        raise InputError(problem)
    found = []
    for code, share in shares.items():
        if is_unticked(scene, code):
            continue
        language = scene.study.languages[code]
        field = f"The premium of {language.name} on {model}"
        premium = typed_number(premiums.get(code, ""), field, _MOST_PREMIUM, "×")
        if premium == 0:
            raise InputError(f"{field} must be above 0, or left empty.")
        found.append(Portion(language, share, premium))
    return found
