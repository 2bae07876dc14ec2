"""The money form's fields, as people type them and as links carry them."""

from tokviz.analysis.languages.bill import Portion, Workload
from tokviz.analysis.languages.study import Scene
from tokviz.errors import InputError, brief
from tokviz.ui.fields import MOST_REQUESTS, MOST_TOKENS, typed_count, typed_number
from tokviz.ui.messages.languages import MixRow, MoneyForm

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
    languages = scene.study.languages
    if typed is not None:
        return typed
    if scene.study.own:
        codes = list(languages)[:_OWN_MIX_LANGUAGES]
        each, spare = divmod(100, len(codes))
        shares = {code: each + spare * (n == 0) for n, code in enumerate(codes)}
    else:
        shares = _EXAMPLE_MIX
    return [MixRow(code=code, share=str(share)) for code, share in shares.items()]


def mix(scene: Scene, rows: list[MixRow]) -> list[Portion]:
    portions = []
    for row in rows:
        language = scene.study.languages.get(row.code)
        if language is None:
            raise InputError(
                f"The mix has “{brief(row.code, 30)}”, which {scene.study.title} lacks. Remove it."
            )
        share = typed_number(row.share, f"The share of {language.name}", MOST_REQUESTS, "%")
        premium = typed_number(row.premium, f"The premium of {language.name}", _MOST_PREMIUM, "×")
        if premium == 0:
            raise InputError(f"The premium of {language.name} must be above 0, or left empty.")
        if share:
            portions.append(Portion(language, share, premium))
    if not portions:
        raise InputError("The language mix is empty. Give at least one language a share.")
    return portions
