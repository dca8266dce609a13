"""A map and a timeline of the crimes, with the longest known series marked."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates

from analysis.display import DARK_GREY, LIGHT_GREY, Plot, count, new_plot, series_style, shorten
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.data.packed import MIDDLE
from analysis.series.data.places import KM_PER_UNIT

SERIES_DRAWN, MANY_POINTS, BARS = 7, 1500, 40
STATUS = {"Solved": (LIGHT_GREY, "."), "Unsolved": (DARK_GREY, "x")}


def map_and_timeline(crimes: Crimes, known: KnownSeries) -> Plot:
    places = crimes.places * KM_PER_UNIT.get(crimes.unit, 1)
    days = pd.DataFrame(crimes.packed.geometry[:, MIDDLE])
    (points, far), (moments, early_or_late) = _in_view(places), _in_view(days)
    longest = np.flatnonzero(known.sizes > 1)[:SERIES_DRAWN]
    caption = "Where and when the crimes happened."
    if len(longest):
        caption += " The longest known series are named by offender, and marked alike on the map."
    if far or early_or_late:
        caption += (
            f" Too far off to draw: {count(far, 'place')} and {count(early_or_late, 'date')}."
        )

    with new_plot(caption, "A map and a timeline of the crimes.", height=3.7) as plot:
        plot.ax.remove()
        layout: Any = [["map", "counts"], ["map", "series" if len(longest) else "counts"]]
        panels: dict[str, Any] = plot.figure.subplot_mosaic(layout, height_ratios=[2, 3])
        plot.axes[:] = panels.values()
        _draw_crimes(panels, known, points, moments[:, 0])
        for row, series in enumerate(longest):
            members = known.crimes_of(series)
            style = series_style(row, marker=True) | {"linestyle": "none"}
            panels["map"].plot(*points[members].T, **style)
            panels["series"].plot(moments[members], np.full(len(members), row), **style)
        if len(longest):
            names = [_name(known.offenders[series]) for series in longest]
            panels["series"].sharex(panels["counts"])
            panels["series"].set(yticks=range(len(names)), yticklabels=names)
            panels["series"].set_ylim(len(names) - 0.5, -0.5)
            panels["counts"].tick_params(labelbottom=False)
        locator, timeline = dates.AutoDateLocator(minticks=2, maxticks=6), plot.axes[-1]
        timeline.xaxis.set_major_locator(locator)
        timeline.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
        timeline.set_xlabel("Middle of the window")
        _frame_map(panels["map"], points, crimes.unit == "degrees")
        plot.figure.legend(loc="outside upper center", ncols=2)
    return plot


def _in_view(values: pd.DataFrame) -> tuple[np.ndarray, int]:
    """NaN for far-off rows, and their number. One typing slip would shrink the rest to a dot."""
    low, high = values.quantile(0.02), values.quantile(0.98)
    margin = (high - low).max() or np.inf
    far = ((values < low - margin) | (values > high + margin)).any(axis=1)
    return values.mask(far, axis=0).to_numpy(), int(far.sum())


def _draw_crimes(
    panels: dict[str, Any], known: KnownSeries, points: np.ndarray, days: np.ndarray
) -> None:
    many = len(points) > MANY_POINTS
    edges = np.histogram_bin_edges(days[~np.isnan(days)], BARS)
    below = np.zeros(BARS)
    for (label, (colour, marker)), members in zip(
        STATUS.items(), (known.solved, known.unsolved), strict=True
    ):
        if len(members):
            size = {"markersize": 0.7 if many else 3, "markeredgewidth": 0.6, "rasterized": many}
            panels["map"].plot(*points[members].T, marker, color=colour, **size)
            above = below + np.histogram(days[members], edges)[0]
            panels["counts"].stairs(
                above, edges, baseline=below, fill=True, color=colour, label=label
            )
            below = above
    panels["counts"].set_ylabel("Crimes")


def _name(offenders: tuple[str, ...]) -> str:
    return shorten(offenders[0], 14) + (f" +{len(offenders) - 1}" if offenders[1:] else "")


def _frame_map(ax: Any, points: np.ndarray, degrees: bool) -> None:
    names = ("Longitude", "Latitude") if degrees else ("East (km)", "North (km)")
    latitude = np.nanmedian(points[:, 1]) if degrees and np.isfinite(points).any() else 0
    ax.set_aspect(1 / max(np.cos(np.radians(latitude)), 0.05), adjustable="datalim")
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.locator_params(nbins=5)
