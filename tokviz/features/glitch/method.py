"""How a model's ranking was made."""

from tokviz._wording import number_ranges
from tokviz.features.glitch.phrases import category_counts, weakness
from tokviz.features.glitch.subject import Subject
from tokviz.render.panel import Panel, terms_html

_UNUSED = {"bytes": "Bytes 0xF5 to 0xFF", "slots": "Unused slots", "padding": "Padding"}
_INDICATORS = {
    "norm": "The L2 norm of the input row. It is not tied to the output, so a token that training "
    "never reads keeps a row that weight decay only shrinks.",
    "unused": "The cosine distance to the mean of the unused rows. Tied rows are also outputs, and "
    "those that are never the right answer are all pushed the same way.",
    "centroid": "None is available: it needs rows known to be unused. The distance to the mean of "
    "all tokens stands in, and many well-trained tokens lie near that too.",
}


def method_panel(subject: Subject) -> Panel:
    found = subject.survey
    unused = "; ".join(
        f"{_UNUSED[kind]}: ids {number_ranges(rows)}" for kind, rows in found.unused.items()
    )
    terms = {
        "The matrix": f"{found.tensor}: {len(found):,} rows of {found.width:,} numbers, in "
        f"{found.dtype}. It is {'tied' if found.is_tied else 'not tied'} to the output layer.",
        "Indicator": _INDICATORS[found.indicator],
        "Rows known to be unused": f"{unused or 'None can be found in its vocabulary'}."
        + " The norm does not need them." * (not found.is_tied),
        "Categories": ", ".join(f"{name} {count:,}" for _, name, count in category_counts(found))
        + ". A partial token holds part of a character. An unreachable one’s own text does not "
        "encode to it. A padding row has no token.",
        "Candidates, not proof": "A low indicator says that a row looks untrained. Only the "
        "model’s behaviour shows a glitch, and another model with this tokenizer has other ones.",
        "The test": "The model sees five strings repeated, and then the token, put in by its id. "
        "One prompt is used, so a token that fails here may succeed in another.",
        "Credit": "Land and Bartolo, “Fishing for Magikarp”, 2024, arXiv:2405.05417.",
    }
    basis = "All of it is computed from the model’s own weights and vocabulary."
    return Panel(
        f"How the tokens of {subject.title} are ranked",
        basis,
        html=terms_html(terms),
        caveats=weakness(subject),
    )
