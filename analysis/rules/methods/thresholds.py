"""Support and confidence thresholds, as exact fractions."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import TypeAlias

from analysis.runtime.errors import UsageError

Threshold: TypeAlias = float | str | Fraction


def exact_share(name: str, given: Threshold) -> Fraction:
    """The share that the user wrote: 0.28 is 7/25, and not the float nearest to it."""
    text = str(given).strip()
    try:
        number = given if isinstance(given, Fraction) else Decimal(text.removesuffix("%"))
        if "%" not in text and 0 < number <= 1:
            return Fraction(max(number, Decimal("1e-30")))
        advice = f"; did you mean {float(number / 100):g}?" if 0 < number <= 100 else "."
    except InvalidOperation:
        advice = ". Write it like 0.05."
    raise UsageError(f"{name} is a share above 0 and at most 1, not {text}{advice}")
