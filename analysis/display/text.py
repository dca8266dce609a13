"""Markdown in which every inserted value stays literal text."""

import re
import string
from collections.abc import Iterable
from itertools import count as counter
from numbers import Real
from typing import Any

from analysis.runtime.wording import in_words, number, one_line

PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")
_labels = counter(1)


class Prose(str):
    """Markdown that is safe to show. It displays itself, in a cell or in an inline expression."""

    def _repr_markdown_(self) -> str:
        # Quarto prints an inline expression's source if its value is empty.
        return str(self) or "[]{}"


def escape(value: object) -> Prose:
    """Any value as Markdown that shows it literally.

    Parameters
    ----------
    value : object
        `Prose` passes through.

    Returns
    -------
    Prose
    """
    if isinstance(value, Prose):
        return value
    text = number(value) if isinstance(value, Real) else one_line(value)
    return Prose(PUNCTUATION.sub(r"\\\1", text))


class _Escaping(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return escape(format(value, format_spec) if format_spec else value)


def prose(template: str, /, *values: Any, **named: Any) -> Prose:
    """Like `str.format` on our own Markdown, with every value escaped.

    Parameters
    ----------
    template : str
        Never built from a user's text.
    *values, **named
        A number with no format gets `number`'s.

    Returns
    -------
    Prose

    Examples
    --------
    >>> print(prose("**{who}** has {cases} cases.", who="*Doe*", cases=12))
    **\\*Doe\\*** has 12 cases.
    """
    return Prose(_Escaping().format(template, *values, **named))


def paragraphs(*parts: object) -> Prose:
    """Put texts, tables and plots one below another.

    Parameters
    ----------
    *parts
        None, "" and `Unavailable` are passed over.

    Returns
    -------
    Prose
    """
    shown = (getattr(part, "markdown", None) or escape(part) for part in parts if part)
    return Prose("\n\n".join(shown))


def bullets(items: Iterable[object]) -> Prose:
    """Make a bulleted list.

    Parameters
    ----------
    items : iterable

    Returns
    -------
    Prose
    """
    return Prose("\n".join(f"- {escape(item)}" for item in items))


def callout(title: str, *body: object, kind: str = "warning") -> Prose:
    """Make a box that stands out.

    Parameters
    ----------
    title : str
    *body
        As for `paragraphs`.
    kind : str
        One of Quarto's: note, tip, warning, caution or important.

    Returns
    -------
    Prose
    """
    return Prose(f"::: callout-{kind}\n## {escape(title)}\n\n{paragraphs(*body)}\n:::")


def listing(items: Iterable[object], last: str = "and", most: int | None = None) -> Prose:
    """Put items into a sentence, as "a, b and c".

    Parameters
    ----------
    items : iterable
    last : str
        The word before the last item.
    most : int, optional
        Past this many, the rest are counted: "a, b and 7 more".

    Returns
    -------
    Prose
    """
    return Prose(in_words(map(escape, items), last, most))


def new_label(kind: str) -> str:
    """An id that makes Quarto number a figure or a table."""
    return f"#{kind}-casebrief-{next(_labels)}"
