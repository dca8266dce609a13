"""Plain text that messages and pages share."""

import math
import re
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

BREAKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def one_line(text: object) -> str:
    return BREAKS.sub(" ", str(text)).strip()


def in_words(items: Iterable[object], last: str = "and", most: int | None = None) -> str:
    """A list as "a, b and c", or past `most` items, "a, b and 7 more"."""
    texts = [str(item) for item in items] or ["none"]
    if most is not None and len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    *first, final = texts
    return f"{', '.join(first)} {last} {final}" if first else final


def interval(low: float, high: float, style: str | Callable[[float], str] = "") -> str:
    """Write an interval, such as "0.12 to 0.34".

    Parameters
    ----------
    low, high : float
    style : str or callable
        A format such as ".1%", or a function. By default, `number`.

    Returns
    -------
    str
    """
    if math.isnan(low) or math.isnan(high):
        return "–"
    write = style if callable(style) else f"{{:{style}}}".format if style else number
    return f"{write(low)} to {write(high)}"


def number(value: Any, digits: int = 3) -> str:
    """Write a number: a whole one in full, and any other to some significant digits.

    Parameters
    ----------
    value : number
    digits : int

    Returns
    -------
    str
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if not -5 < int(exponent) < 12:
        return f"{mantissa}e{int(exponent)}"
    return f"{value:,.{max(digits - 1 - int(exponent), 0)}f}"


def percent(share: float, decimals: int = 1) -> str:
    """Write a share as a percentage.

    Parameters
    ----------
    share : float
    decimals : int

    Returns
    -------
    str
    """
    return f"{share:.{decimals}%}" if math.isfinite(share) else number(share)


def count(amount: int, singular: str, plural: str | None = None) -> str:
    """Write an amount with its noun: "1 row", "1,200 rows".

    Parameters
    ----------
    amount : int
    singular : str
    plural : str, optional
        By default, the singular with an s.

    Returns
    -------
    str
    """
    return f"{amount:,} {singular if amount == 1 else plural or singular + 's'}"


def shorten(text: object, width: int = 32) -> str:
    """Cut a label to fit a plot.

    Parameters
    ----------
    text : object
    width : int
        The most characters.

    Returns
    -------
    str
    """
    line = one_line(text)
    return line if len(line) <= width else line[: width - 1] + "…"
