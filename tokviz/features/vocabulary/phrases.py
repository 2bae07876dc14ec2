"""What the views of a fitted tokenizer share."""

from tokviz.features.vocabulary.judging import Pieces
from tokviz.render.cells import COLOURS, to_text
from tokviz.render.markup import line_html


def pieces_html(pieces: Pieces) -> str:
    chips = "".join(
        f'<span class="tv-t tv-c{n % COLOURS}">{line_html(to_text(piece), reveal=False)}</span>'
        for n, piece in enumerate([pieces[0].lstrip() or pieces[0], *pieces[1:]])
    )
    return f'<bdi class="tv-pieces">{chips}</bdi>'


def size_caveats(reached: int, asked: int) -> list[str]:
    if reached < asked:
        return [f"The corpus is too small for {asked:,} entries: training reached {reached:,}."]
    return [f"Its characters alone take {reached:,} entries, more than {asked:,}."] * (
        reached > asked
    )
