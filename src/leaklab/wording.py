"""Numbers and lists as a sentence shows them."""

from collections.abc import Iterable


def number(value: float, decimals: int) -> str:
    """Fixed-point text with a true minus sign, and no sign on a zero."""
    return f"{value:z,.{decimals}f}".replace("-", "−")


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and a count of the rest."""
    texts = list(map(str, items))
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)


def roughly(value: float) -> str:
    """Two significant digits, written out in full: 4,400 and not 4.4e+03."""
    return f"{float(f'{value:.2g}'):,.10g}"
