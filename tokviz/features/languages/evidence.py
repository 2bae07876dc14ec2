"""What a reader should know of the text behind some languages' figures."""

from collections.abc import Sequence

from tokviz._wording import listing
from tokviz.features.languages.study import Scene
from tokviz.files.translations.parallel import ENOUGH_SENTENCES

_SHARED_LINES = (
    "In FLORES-200, Bambara shares 117 lines with Kikuyu, so one of the two is wrong there."
)
_FLAWS = {
    "bam_Latn": _SHARED_LINES,
    "kik_Latn": _SHARED_LINES,
    "ars_Arab": "In FLORES-200, Najdi Arabic is two-thirds identical to Standard Arabic.",
}


def text_caveats(scene: Scene, tokenizer: str, codes: Sequence[str]) -> list[str]:
    if not scene.study.own:
        return list(dict.fromkeys(_FLAWS[code] for code in codes if code in _FLAWS))
    everyone = scene.everyone(tokenizer)
    short = [everyone[c] for c in codes if c != scene.reference.code and everyone[c].left_out]
    counts = [f"{each.language.name} {each.left_out:,}" for each in short]
    found = [f"Rows left out for lack of a translation: {listing(counts, 12)}."] * bool(short)
    few = [f"{e.language.name} ({e.sentences})" for e in short if e.sentences < ENOUGH_SENTENCES]
    if few and scene.study.rows >= ENOUGH_SENTENCES:
        found.append(f"Too few sentences to trust a premium or its interval: {listing(few, 8)}.")
    return found
