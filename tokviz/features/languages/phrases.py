"""The wording that the views share."""

from tokviz._wording import percent, plural, rounded, times
from tokviz.features.languages.premiums import Premium
from tokviz.features.languages.study import Scene


def spoken_times(ratio: float) -> str:
    """As one would say it: a second decimal only where it tells."""
    return times(ratio, 1 if ratio >= 1.5 else 2)


def evidence(scene: Scene, sentences: int | None = None) -> str:
    count = plural(scene.study.rows if sentences is None else sentences, "sentence")
    is_uneven = sentences is None and scene.study.own and scene.study.own.has_gaps
    return f"{'up to ' * bool(is_uneven)}{count} of {scene.study.title}"


def interval(premium: Premium) -> str:
    if premium.low is None or premium.high is None:
        return ""
    places = 2 if premium.high - premium.low > 0.01 or premium.high == premium.low else 3
    return f"{rounded(premium.low, places)} to {times(premium.high, places)}"


def why_unusable(premium: Premium) -> str:
    if premium.is_unable:
        return f"cannot represent it: {percent(premium.lost_share)} lost"
    if not premium.sentences:
        return "no sentence in common with the reference"
    return "the reference cannot be represented"


def loss(premium: Premium) -> str:
    return f"{percent(premium.lost_share)} lost" if premium.is_flagged else ""


def standing(premium: Premium) -> str:
    """The premium with any warning, or why there is none."""
    if premium.usable is None:
        return why_unusable(premium)
    return " · ".join(filter(None, [times(premium.usable), loss(premium)]))
