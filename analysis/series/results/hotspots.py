"""The hot-spot map of the background."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm

from analysis.display import (
    DARK_GREY,
    PALETTE,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    maps,
    new_plot,
    prose,
)
from analysis.display.recall import recalled
from analysis.series.data.crimes import Crimes
from analysis.series.methods.hotspots import Density, map_background
from analysis.series.methods.unsolved import Unsolved
from analysis.series.results.facts import distance
from analysis.series.results.sheets import frame_in
from analysis.tables.boundaries import Boundaries


@dataclass(frozen=True, eq=False)
class HotSpots(Result):
    """Where crimes happen that no earlier one set off."""

    crimes: Crimes
    density: Density
    boundaries: Boundaries | None = None

    def figures(self) -> dict[str, Any]:
        """The area that holds half the background, and the peaks."""
        density = self.density
        figures = {"half_area_km2": density.half_area, "smoothing_km": density.smoothing_km}
        return figures | {"peaks": density.peaks.to_dict("records")}

    def summary(self) -> Prose:
        """How concentrated the background is."""
        return prose(
            "Half of the background, the crimes that follow no other, lies in "
            "**{area} square km**.",
            area=self.density.half_area,
        )

    def table(self) -> Table:
        """The highest peaks."""
        names = [*self.crimes.places.columns, "Crimes a square km"]
        formats = dict.fromkeys(names[:2], ".4f" if self.crimes.unit == "degrees" else ",.0f")
        peaks = self.density.peaks.set_axis(names, axis=1)
        return Table(peaks, "The background's highest peaks.", formats)

    @recalled
    def plot(self, series: Sequence[np.ndarray] = ()) -> Plot:
        """The map, with the crimes of each of `series` marked by its number."""
        density, unit = self.density, self.crimes.unit
        smoothing = distance(round(1000 * density.smoothing_km, -1))
        caption = f"Hot spots of the background, smoothed over {smoothing}."
        caption += " The strongest candidate series are numbered." * bool(series)
        caption += f" Too far off to draw: {count(density.far_off, 'place')}." * bool(
            density.far_off
        )
        height = np.clip(5.4 * maps.map_shape(density.bounds, unit == "degrees"), 2, 3.5)
        with new_plot(caption, "A map of the density of crimes.", height=height) as plot:
            west, south, east, north = density.bounds
            image = plot.ax.imshow(
                density.grid,
                "Blues",
                PowerNorm(0.5, 0),
                origin="lower",
                extent=(west, east, south, north),
                interpolation="none",
            )
            image.set_cmap(image.cmap.with_extremes(under="white"))
            image.set_clim(density.grid.max() / 1000)
            key = plot.ax.inset_axes((1.04, 0.15, 0.03, 0.7))
            plot.figure.colorbar(image, key, label="Background crimes a square km")
            if self.boundaries:
                maps.draw_outlines(plot.ax, self.boundaries, edgecolors=DARK_GREY)
            for number, members in enumerate(series, 1):
                self._mark(plot.ax, number, members)
            frame_in(plot.ax, density.bounds, unit)
        return plot

    def _mark(self, ax: Any, number: int, members: np.ndarray) -> None:
        points = self.crimes.places.iloc[members].dropna().to_numpy()
        if len(points):
            ax.plot(*points.T, "o", color=PALETTE[6], markeredgecolor="white", markeredgewidth=0.5)
            box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": PALETTE[6]}
            ax.annotate(str(number), points[0], (6, 5), textcoords="offset points", bbox=box)


def hot_spots(unsolved: Unsolved, boundaries: Boundaries | None = None) -> HotSpots | Unavailable:
    """Map the background: all crimes, less those that follow another.

    Parameters
    ----------
    unsolved : Unsolved
        From `compare_unsolved`.
    boundaries : Boundaries, optional
        Outlines to draw, in the crimes' coordinates.

    Returns
    -------
    HotSpots or Unavailable
    """
    density = map_background(unsolved)
    if density is None:
        return Unavailable("no crime has a place", "The hot-spot map")
    return HotSpots(unsolved.line.crimes, density, boundaries)
