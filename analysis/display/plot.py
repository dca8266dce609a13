"""Plots with one theme, a caption and alt text."""

import base64
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import matplotlib
from matplotlib import rcsetup, ticker
from matplotlib.figure import Figure
from matplotlib.text import Text

from analysis.display.fonts import BASE_FONT, fonts_for
from analysis.display.text import Prose, escape, new_label
from analysis.runtime.paths import running_document
from analysis.runtime.wording import one_line

# Okabe and Ito's colour-blind-safe set, ordered so that neighbours differ in grey too.
PALETTE = ("#0072B2", "#E69F00", "#000000", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
DARK_GREY, GREY, LIGHT_GREY, FAINT_GREY = "#555555", "#999999", "#bbbbbb", "#e8e8e8"
DASHES = ("-", "--", ":", "-.")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
PAGE_WIDTH = 6.6

THEME: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": DARK_GREY,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.prop_cycle": rcsetup.cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "font.family": BASE_FONT,
    "font.size": 8.5,
    "grid.color": FAINT_GREY,
    "grid.linewidth": 0.6,
    "legend.edgecolor": "none",
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "savefig.dpi": 170,
    "svg.fonttype": "path",
    "svg.hashsalt": "casebrief",
    "text.parse_math": False,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
}


def series_style(index: int, marker: bool = False) -> dict[str, Any]:
    """Give a series a colour with its own dashes, so that series differ in grey too.

    Parameters
    ----------
    index : int
    marker : bool
        Adds a marker of its own.

    Returns
    -------
    dict
    """
    style = {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index % len(DASHES)]}
    return style | {"marker": MARKERS[index % len(MARKERS)]} if marker else style


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure with its caption and alt text, from `new_plot`.

    Attributes
    ----------
    figure : matplotlib.figure.Figure
    axes : list
        The panels, row by row. `ax` is the first.
    caption, alt : str
    """

    figure: Figure
    axes: list[Any]
    caption: str
    alt: str

    @property
    def ax(self) -> Any:
        return self.axes[0]

    @cached_property
    def svg(self) -> str:
        image = io.StringIO()
        self.save(image, format="svg", metadata={"Date": None})
        return image.getvalue()

    def save(self, target: Any, **options: Any) -> None:
        """`Figure.savefig`, in the theme."""
        with matplotlib.rc_context(THEME):
            self.figure.savefig(target, **options)

    @property
    def markdown(self) -> Prose:
        image = base64.b64encode(self.svg.encode()).decode()
        # Quarto expands shortcodes in an attribute, where no escape works.
        alt = one_line(re.sub(r"[^\w,.:;()%'-]", " ", self.alt))
        attributes = f'{new_label("fig")} fig-alt="{alt}" width="100%"'
        return Prose(
            f"![{escape(self.caption)}](data:image/svg+xml;base64,{image}){{{attributes}}}"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        if running_document():
            return {"text/markdown": self.markdown}
        return {"image/svg+xml": self.svg, "text/plain": self.caption}


@contextmanager
def new_plot(
    caption: str, alt: str, rows: int = 1, columns: int = 1, height: float = 3.0, **grid: Any
) -> Iterator[Plot]:
    """Open a page-wide plot, to draw on inside a `with` block.

    Labels are never read as mathematics. Pass `rasterized=True` when drawing thousands of points.

    Parameters
    ----------
    caption, alt : str
    rows, columns : int
    height : float
        In inches.
    **grid
        For `Figure.subplots`.

    Returns
    -------
    Plot
    """
    with matplotlib.rc_context(THEME):
        figure = Figure((PAGE_WIDTH, height), layout="constrained")
        axes = figure.subplots(rows, columns, squeeze=False, **grid)
        yield Plot(figure, list(axes.flat), caption, alt)
        for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
            if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
                _label_log_axis(axis)
            axis.get_majorticklabels()  # Until asked for, they have no text to find fonts for.
        texts = figure.findobj(Text)
        families = fonts_for("".join(text.get_text() for text in texts))
        for text in texts if len(families) > 1 else ():
            text.set_fontfamily(families)


@contextmanager
def new_panels(
    caption: str, alt: str, panels: int, columns: int = 3, row_height: float = 1.7, **grid: Any
) -> Iterator[Plot]:
    """Like `new_plot`, with exactly `panels` axes.

    Parameters
    ----------
    caption, alt : str
    panels : int
    columns : int
        The most in a row.
    row_height : float
        In inches.
    **grid
        For `Figure.subplots`.

    Returns
    -------
    Plot
    """
    columns = min(columns, panels)
    rows = math.ceil(panels / columns)
    with new_plot(caption, alt, rows, columns, rows * row_height + 0.3, **grid) as plot:
        for spare in range(len(plot.axes) - 1, panels - 1, -1):
            plot.axes.pop().remove()
            plot.axes[spare - columns].tick_params(labelbottom=True)
        yield plot


def _label_log_axis(axis: Any) -> None:
    """matplotlib's own labels for a log axis are mathematics, and its minor ticks are slow."""
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log" and high < 150 * low:
        narrow = high < 4 * low
        axis.set_major_locator(
            ticker.MaxNLocator(4) if narrow else ticker.LogLocator(subs=(1, 2, 5))
        )
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}".replace("e-0", "e-"))
    axis.set_minor_locator(ticker.NullLocator())
