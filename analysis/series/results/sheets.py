"""A case sheet: a lead or a candidate series on a map, on a timeline and side by side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import (
    DARK_GREY,
    LIGHT_GREY,
    PALETTE,
    Plot,
    Prose,
    Result,
    Table,
    bullets,
    maps,
    new_plot,
    paragraphs,
    prose,
    shorten,
)
from analysis.display.recall import recalled
from analysis.series.data.crimes import Crimes
from analysis.series.data.geometry import KM_PER_UNIT, km_per_unit
from analysis.series.results.facts import dates_of

MAX_SHEETS, CRIMES_SHOWN, MO_SHOWN, CONTEXT_POINTS, LEAST_KM = 50, 8, 3, 300, 0.3


@dataclass(frozen=True, eq=False)
class CaseSheet(Result):
    """The crimes of one lead or one candidate series.

    Attributes
    ----------
    crimes : Crimes
    title, finding : str
    reasons : list of str
        The evidence, in words.
    members : ndarray
        The crimes shown, by position and in order of time.
    unsolved : int
        In a lead, the crime that it is for; else -1.
    """

    crimes: Crimes
    title: str
    finding: Prose
    reasons: list[str]
    members: np.ndarray
    unsolved: int = -1

    def figures(self) -> dict[str, Any]:
        """The crimes' ids and the evidence."""
        ids = self.crimes.ids[self.members].tolist()
        return {"title": self.title, "crimes": ids, "evidence": self.reasons}

    def summary(self) -> Prose:
        """The heading, the finding and the evidence in words."""
        heading = prose("### {title}", title=self.title)
        return paragraphs(heading, self.finding, bullets(self.reasons))

    def table(self) -> Table:
        """The crimes' dates, offences and MO, side by side."""
        crimes, members = self.crimes, self.members
        marks = np.where(members == self.unsolved, " (unsolved)", "")
        columns = {
            "No.": np.arange(1, len(members) + 1),
            "Crime": crimes.ids[members] + marks,
            "Date": dates_of(crimes, members),
            "Offence": crimes.offences[members],
        }
        cells = crimes.packed.cells[members]
        # With many MO columns, those on which these crimes agree most.
        variety = [len(set(column[column >= 0])) + (column < 0).sum() for column in cells.T]
        for at in np.sort(np.argsort(variety, kind="stable")[:MO_SHOWN]):
            codes = (crimes.mo_labels[crimes.codes_of(cell)] for cell in cells[:, at])
            columns[f"{crimes.mo[at]}\u00a0"] = [shorten(", ".join(each), 60) for each in codes]
        frame = pd.DataFrame(columns)
        return Table(frame.loc[:, (frame != "").any()], f"{self.title}: the crimes.")

    @recalled
    def plot(self) -> Plot:
        """A small map and a timeline, numbered as in the table."""
        caption = f"{self.title}: where and when. Grey dots are other crimes."
        with new_plot(
            caption, "A map and a timeline of the crimes.", columns=2, height=1.5
        ) as plot:
            plot.figure.set_layout_engine("none")
            plot.axes[0].set_position((0.01, 0.02, 0.42, 0.96))
            plot.axes[1].set_position((0.52, 0.17, 0.42, 0.8))
            self._draw_map(plot.axes[0])
            self._draw_timeline(plot.axes[1])
        return plot

    def _mark(self, ax: Any, points: np.ndarray) -> None:
        """Crimes too close for a label each share one."""
        is_unsolved = self.members == self.unsolved
        ax.plot(*points[~is_unsolved].T, "o", color=PALETTE[0])
        ax.plot(*points[is_unsolved].T, "*", color=PALETTE[6], markersize=9)
        low, high = np.array([ax.get_xlim(), ax.get_ylim()]).T
        # In units of about a label's width and height.
        spots, unnamed = (points - low) / (high - low) * (14, 11), ~np.isnan(points).any(axis=1)
        while unnamed.any():
            near = (np.abs(spots - spots[unnamed.argmax()]) < 1).all(axis=1)
            rows = np.flatnonzero(unnamed & near)
            unnamed[rows] = False
            label = ",".join(map(str, rows + 1))
            ax.annotate(label, points[rows[0]], (4, 3), textcoords="offset points", size=7)

    def _draw_map(self, ax: Any) -> None:
        crimes = self.crimes
        everywhere = crimes.places.to_numpy()
        points = everywhere[self.members]
        if np.isnan(points).all():
            ax.set_axis_off()
            return
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        scale = km_per_unit(crimes.unit, low[1])
        shape = np.array([2.0, 1.0])
        reach = 0.7 * max(((high - low) * scale / shape).max(), LEAST_KM) * shape / scale
        low, high = (low + high) / 2 - reach, (low + high) / 2 + reach
        nearby = everywhere[((low < everywhere) & (everywhere < high)).all(axis=1)]
        nearby = nearby[:: len(nearby) // CONTEXT_POINTS + 1]
        ax.plot(*nearby.T, ".", color=LIGHT_GREY, markersize=2.5)
        frame_in(ax, (*low, *high), crimes.unit)
        self._mark(ax, points)

    def _draw_timeline(self, ax: Any) -> None:
        days = self.crimes.days[self.members]
        if np.isnan(days).all():
            ax.set_axis_off()
            return
        first, last = np.nanmin(days), np.nanmax(days)
        rows, margin = np.arange(len(days)), 0.12 * max(last - first, 1)
        ticks = np.unique(np.linspace(first, last, 3).round())
        unit: Any = "M" if self.crimes.reading.precision == "month" else "D"
        ax.set_xticks(ticks, np.datetime_as_string(ticks.astype("datetime64[D]"), unit))
        ax.set(xlim=(first - margin, last + margin), ylim=(len(days) - 0.4, -1), yticks=[])
        ax.spines["left"].set_visible(False)
        ax.vlines(days, rows, len(days), color=DARK_GREY, linewidth=0.5)
        self._mark(ax, np.c_[days, rows])


def frame_in(ax: Any, bounds: tuple[float, ...], unit: str) -> None:
    """Frame a map in the crimes' own units, with a scale bar."""
    maps.frame_map(ax, bounds, unit == "degrees", 1000 * KM_PER_UNIT.get(unit, 0) or None)


def in_time_order(crimes: Crimes, members: np.ndarray) -> np.ndarray:
    return members[np.argsort(crimes.times["start"].to_numpy()[members], kind="stable")]


def show_sheets(sheets: list[CaseSheet]) -> Prose:
    """Case sheets as one piece of a page.

    Parameters
    ----------
    sheets : list of CaseSheet

    Returns
    -------
    Prose
    """
    parts = ((sheet.summary(), sheet.table(), sheet.plot()) for sheet in sheets)
    return paragraphs(*(part for sheet in parts for part in sheet))
