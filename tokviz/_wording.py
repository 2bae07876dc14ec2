"""Turns numbers and lists into the words and figures that users read."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from tokviz._limits import MB


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listing(items: Sequence[str], limit: int = 3) -> str:
    """Shortens a long list to the form `a, b, c and 2 more`."""
    shown = ", ".join(items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def joined(items: Sequence[str], last: str = "and") -> str:
    """Writes a list in the form `a, b and c`."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def rounded(value: float | Decimal, places: int) -> str:
    """Halves round up, as they do at school and in the browser."""
    exact = Decimal(str(value))
    return f"{exact.quantize(Decimal(10) ** -places, context=Context(60, ROUND_HALF_UP)):,}"


def percent(share: float) -> str:
    """A share is shown as 0% or 100% only if it is exactly that."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    has_decimal = 0 < share < 0.0995 or 0.99 < share < 1
    return rounded(Decimal(str(share)) * 100, int(has_decimal)) + "%"


def signed_percent(share: float) -> str:
    return ("−" if share < 0 else "+") + percent(abs(share))


def more_or_fewer(count: int, before: int) -> str:
    """Writes a change in the form `12% fewer`."""
    share = percent(abs(count - before) / max(1, before))
    return f"{share} more" if count > before else f"{share} fewer"


def more_or_less(amount: Decimal, before: Decimal) -> str:
    """Writes a change of cost in the form `12% less`."""
    share = percent(float(abs(amount - before) / before)) if before else ""
    return f"{share} {'more' if amount > before else 'less'}".strip()


def times(ratio: float, places: int = 2) -> str:
    return f"{rounded(ratio, places)}×"


def dollars(amount: Decimal | float, like: Decimal | None = None) -> str:
    """The size of `like` sets the decimals, so that a column agrees. Only zero shows as zero."""
    size = abs(Decimal(str(amount)))
    scale = size if like is None else like
    places = 0 if scale >= 100 or not size else 2 if scale >= 1 else 4
    least = Decimal(10) ** -places
    figure = f"<${least}" if 0 < size < least / 2 else f"${rounded(size, places)}"
    return f"−{figure}" if amount < 0 else figure


def small_dollars(amount: Decimal) -> str:
    """One call can cost millionths of a dollar."""
    if not 0 < amount < Decimal("0.01"):
        return dollars(amount)
    return f"${Decimal(f'{amount:.3g}').normalize():f}"


def signed_dollars(amount: Decimal, like: Decimal) -> str:
    figure = small_dollars(abs(amount)) if like < 1 else dollars(abs(amount), like)
    return ("−" if amount < 0 else "+" if amount else "") + figure


def roughly(count: int) -> str:
    """Rounds an estimate to two figures, as in `580 million`."""
    near = float(f"{count:.2g}")
    for size, name in ((10**9, "billion"), (10**6, "million")):
        if near >= size:
            return f"{near / size:g} {name}"
    return f"{near:,.0f}"


def signed(amount: int) -> str:
    return f"{amount:+,}".replace("-", "−") if amount else "0"


def megabytes(size: int) -> str:
    return f"{size / 1_000:.0f} KB" if 500 <= size < 100_000 else f"{size / MB:,.1f} MB"


def number_ranges(rows: list[int]) -> str:
    """Writes each run of consecutive numbers in the form `177 to 187`."""
    members = set(rows)
    starts = [row for row in rows if row - 1 not in members]
    ends = [row for row in rows if row + 1 not in members]
    runs = [f"{a:,}" if a == b else f"{a:,} to {b:,}" for a, b in zip(starts, ends, strict=True)]
    if len(runs) > 6:
        runs[6:] = [plural(len(runs) - 6, "more run")]
    return joined(runs)
