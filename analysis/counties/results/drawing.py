"""Cheap drawing. An Axes, its ticks and a solved layout each cost far more than its points."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.collections import LineCollection

from analysis.display import DARK_GREY, GREY, PALETTE, Plot, new_plot, shorten
from analysis.display.plot import PAGE_WIDTH

GUIDE: dict[str, Any] = {"color": DARK_GREY, "linewidth": 0.8, "linestyle": "--"}
LONG_TAIL, MANY_POINTS, MOST_ROWS, SHORT_NAME, LETTER_WIDTH = 10, 200, 3, 15, 0.068


def short_name(name: object, width: int = 32) -> str:
    """A name cut in its middle, since those of one file often begin alike."""
    whole = shorten(name, 1000)
    return (
        whole if len(whole) <= width else f"{whole[: width // 3]}…{whole[width // 3 + 1 - width :]}"
    )


def short_number(value: float, _: object = None) -> str:
    for least, unit, letter in ((1e9, 1e9, "bn"), (1e6, 1e6, "m"), (1e4, 1e3, "k")):
        if abs(value) >= least:
            return f"{value / unit:g}{letter}"
    return f"{value:zg}"


def draw_points(ax: Any, x: Any, y: Any, size: float = 3.2) -> None:
    """Points shrink and fade as they grow in number."""
    crowding = max(len(x) / 100, 1)
    style = {"markersize": max(size / crowding**0.25, 1.2), "alpha": max(0.75 / crowding**0.2, 0.2)}
    ax.plot(
        x, y, "o", color=PALETTE[0], markeredgewidth=0, rasterized=len(x) > MANY_POINTS, **style
    )


def name_rows(plot: Plot, names: Sequence[str]) -> np.ndarray:
    """Label a plot's rows from the top down, within fixed margins. Returns their places."""
    labels, height = list(map(short_name, names)), plot.figure.get_figheight()
    left = min(0.3 + LETTER_WIDTH * max(map(len, labels)), 2.8) / PAGE_WIDTH
    plot.figure.set_layout_engine(None)
    plot.figure.subplots_adjust(left, 0.42 / height, 0.97, 1 - 0.05 / height)
    plot.ax.set(yticks=[], ylim=(len(labels) - 0.4, -0.6))
    plot.ax.locator_params(axis="x", nbins=6)
    margin = plot.ax.get_yaxis_transform()
    for place, label in enumerate(labels):
        plot.ax.text(-0.012, place, label, ha="right", va="center", size=7.5, transform=margin)
    return np.arange(len(labels))


@contextmanager
def new_canvas(caption: str, alt: str, height: float) -> Iterator[Plot]:
    """A plot whose one Axes is bare, fills the figure and counts in inches."""
    with new_plot(caption, alt, height=height) as plot:
        plot.figure.set_layout_engine(None)
        plot.ax.set(position=(0, 0, 1, 1), xlim=(0, PAGE_WIDTH), ylim=(0, height))
        plot.ax.set(xticks=[], yticks=[])
        plot.ax.set_axis_off()
        yield plot


class Scale:
    """Places values along a canvas, by their logs if a long tail would crush the rest."""

    def __init__(self, values: Any, start: float, length: float, may_log: bool = True) -> None:
        self.low, self.high = np.nanmin(values), np.nanmax(values)
        long_tail = self.high >= max(LONG_TAIL * np.nanmedian(values), 30 * self.low)
        self.logged = may_log and self.low > 0 and long_tail
        self.start, self.length = start, length

    def __call__(self, values: Any) -> np.ndarray:
        ends = [self.low, self.high]
        (low, high), values = (np.log(ends), np.log(values)) if self.logged else (ends, values)
        share = (np.asarray(values) - low) / ((high - low) or 1)
        return self.start + self.length * (0.04 + 0.92 * share)

    def spaced(self, size: int) -> np.ndarray:
        return (np.geomspace if self.logged else np.linspace)(self.low, self.high, size)

    def ticks(self) -> np.ndarray:
        """Two round values, far apart."""
        locator = ticker.LogLocator() if self.logged else ticker.MaxNLocator(4, steps=[1, 2, 5, 10])
        values = np.asarray(locator.tick_values(self.low, self.high))
        inside = values[(values >= self.low) & (values <= self.high)]
        return inside[[0, -1]] if len(inside) > 1 else inside


def small_panels(
    panels: Sequence[tuple[str, pd.Series]],
    y: Any,
    y_label: str,
    caption: str,
    draw: Callable[[Any, int, Scale, Scale], None],
) -> list[Plot]:
    """A panel for each label and its x values, on plots that each take under a third of a page.

    All panels share the span of `y`. `draw` gets the canvas, a panel's number and its two scales.
    """
    across = min(6 if max(len(label) for label, _ in panels) <= SHORT_NAME else 4, len(panels))
    step, rise = (PAGE_WIDTH - 0.7) / max(across, 3), 0.86 if len(panels) > across else 1.5
    a_page = across * ceil(len(panels) / across / ceil(len(panels) / (across * MOST_ROWS)))
    plots = []
    for first in range(0, len(panels), a_page):
        shown = range(first, min(first + a_page, len(panels)))
        height = ceil(len(shown) / across) * rise + 0.05
        title = f"{caption} (Continued.)" if first else caption
        with new_canvas(title, "A small panel for each variable or group.", height) as plot:
            ax, rules = plot.ax, []
            for at in shown:
                (label, x), (row, column) = panels[at], divmod(at - first, across)
                left, bottom = 0.66 + column * step, height - (row + 1) * rise + 0.26
                along = Scale(x, left, step - 0.14)
                up = Scale(y, bottom, rise - 0.34, may_log=False)
                draw(ax, at, along, up)
                rules += _frame(ax, along, up, short_name(label, int(step * 16)), column == 0)
            ax.add_collection(LineCollection(rules, colors=GREY, linewidths=0.6), autolim=False)
            label = short_name(y_label, int(height * 14))
            ax.text(0.02, height / 2, label, rotation=90, va="center", size=7.5)
        plots.append(plot)
    return plots


def _frame(ax: Any, along: Scale, up: Scale, label: str, with_y: bool) -> list[Any]:
    """Write a panel's name and tick labels. Returns its rules and ticks as line segments."""
    left, bottom = along.start, up.start
    rules = [[(left, bottom + up.length), (left, bottom), (left + along.length, bottom)]]
    ax.text(left + along.length / 2, bottom - 0.24, label, ha="center", size=7)
    for value, x in zip(ticks := along.ticks(), along(ticks), strict=True):
        rules.append([(x, bottom), (x, bottom - 0.025)])
        ax.text(x, bottom - 0.115, short_number(value), ha="center", size=6, color=DARK_GREY)
    for value, y in zip(ticks := up.ticks(), up(ticks), strict=True) if with_y else ():
        rules.append([(left, y), (left - 0.025, y)])
        ax.text(left - 0.04, y - 0.03, short_number(value), ha="right", size=6, color=DARK_GREY)
    return rules


def draw_line(ax: Any, along: Scale, up: Scale, intercept: float, slope: float) -> None:
    """A straight line in the data's units, as far as it stays inside its panel."""
    x = along.spaced(60)
    y = intercept + slope * x
    inside = (y >= up.low) & (y <= up.high)
    ax.plot(along(x[inside]), up(y[inside]), color="black", linewidth=0.8)
