"""The one way onto a page: text, tables and plots that keep a user's text as text."""

from analysis.display.header import header, left_out
from analysis.display.plot import (
    DARK_GREY,
    FAINT_GREY,
    GREY,
    LIGHT_GREY,
    PALETTE,
    Plot,
    new_panels,
    new_plot,
    series_style,
)
from analysis.display.result import Result, Unavailable
from analysis.display.table import Table
from analysis.display.text import Prose, bullets, callout, escape, listing, paragraphs, prose
from analysis.runtime.wording import count, interval, number, percent, shorten

__all__ = [
    "DARK_GREY",
    "FAINT_GREY",
    "GREY",
    "LIGHT_GREY",
    "PALETTE",
    "Plot",
    "Prose",
    "Result",
    "Table",
    "Unavailable",
    "bullets",
    "callout",
    "count",
    "escape",
    "header",
    "interval",
    "left_out",
    "listing",
    "new_panels",
    "new_plot",
    "number",
    "paragraphs",
    "percent",
    "prose",
    "series_style",
    "shorten",
]
