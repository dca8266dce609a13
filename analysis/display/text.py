"""Markdown in which every inserted value stays literal text."""

import math
import re
import string
from collections.abc import Callable, Iterable
from itertools import count as counter
from numbers import Integral, Real
from typing import Any

from analysis.runtime.wording import in_words

PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")
BREAKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+")
_labels = counter(1)


class Prose(str):
    """Markdown that is safe to show. It displays itself, in a cell or in an inline expression."""

    def _repr_markdown_(self) -> str:
        # Quarto prints an inline expression's source if its value is empty.
        return str(self) or "[]{}"


def one_line(text: object) -> str:
    return BREAKS.sub(" ", str(text)).strip()


def escape(value: object) -> Prose:
    """Any value as Markdown that shows it literally. `Prose` passes through."""
    if isinstance(value, Prose):
        return value
    text = number(value) if isinstance(value, Real) else one_line(value)
    return Prose(PUNCTUATION.sub(r"\\\1", text))


class _Escaping(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return escape(format(value, format_spec) if format_spec else value)


def prose(template: str, /, *values: Any, **named: Any) -> Prose:
    """Like `str.format` on our own Markdown, with every value escaped.

    A number with no format gets `number`'s. Never build the template from a user's text.
    """
    return Prose(_Escaping().format(template, *values, **named))


def paragraphs(*parts: object) -> Prose:
    """Texts, tables and plots, one below another. None and "" are skipped."""
    shown = (getattr(part, "markdown", None) or escape(part) for part in parts if part)
    return Prose("\n\n".join(shown))


def bullets(items: Iterable[object]) -> Prose:
    return Prose("\n".join(f"- {escape(item)}" for item in items))


def callout(title: str, *body: object, kind: str = "warning") -> Prose:
    return Prose(f"::: callout-{kind}\n## {escape(title)}\n\n{paragraphs(*body)}\n:::")


def listing(items: Iterable[object], last: str = "and", most: int | None = None) -> Prose:
    """Items as part of a sentence: "a, b and c", or past `most` of them, "a, b and 7 more"."""
    return Prose(in_words(map(escape, items), last, most))


def interval(low: float, high: float, style: str | Callable[[float], str] = "") -> str:
    """An interval as plain text, such as "0.12 to 0.34". `style` is a format or a function."""
    if math.isnan(low) or math.isnan(high):
        return "–"
    write = style if callable(style) else f"{{:{style}}}".format if style else number
    return f"{write(low)} to {write(high)}"


def number(value: Any, digits: int = 3) -> str:
    """Whole numbers in full, and others to `digits` significant digits."""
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
    return f"{share:.{decimals}%}" if math.isfinite(share) else number(share)


def count(amount: int, singular: str, plural: str | None = None) -> str:
    """1 row, 1,200 rows."""
    return f"{amount:,} {singular if amount == 1 else plural or singular + 's'}"


def shorten(text: object, width: int = 32) -> str:
    """A label cut to fit a plot."""
    line = one_line(text)
    return line if len(line) <= width else line[: width - 1] + "…"


def new_label(kind: str) -> str:
    """An id that makes Quarto number a figure or a table."""
    return f"#{kind}-casebrief-{next(_labels)}"
