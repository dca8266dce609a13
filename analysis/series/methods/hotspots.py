"""The background's density on a grid: where crimes happen that no earlier one set off."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from analysis.runtime.cache import cached
from analysis.series.data.geometry import km_per_unit
from analysis.series.methods.background import evenly
from analysis.series.methods.unsolved import Unsolved

CELLS, PEAKS, NEIGHBOURS, LEAST_KM = 240, 5, 10, 0.05


@dataclass(frozen=True, eq=False)
class Density:
    """`grid` holds background crimes a square km, by row from the south, over `bounds`: west,
    south, east and north in the file's units. Half of them lie in `half_area` square km."""

    grid: np.ndarray
    bounds: tuple[float, float, float, float]
    smoothing_km: float
    half_area: float
    peaks: pd.DataFrame
    far_off: int


def far_off(values: np.ndarray) -> np.ndarray:
    """The rows that lie so far out that drawing them would shrink the rest to a dot."""
    frame = pd.DataFrame(values)
    low, high = frame.quantile(0.02), frame.quantile(0.98)
    margin = (high - low).max() or np.inf
    return ((frame < low - margin) | (frame > high + margin)).any(axis=1).to_numpy()


@cached
def map_background(unsolved: Unsolved) -> Density | None:
    """None if no crime has a place. A known series counts as one crime, spread over its places."""
    from scipy.ndimage import gaussian_filter, maximum_filter

    crimes, known = unsolved.line.crimes, unsolved.known
    weights = np.ones(len(crimes))
    np.minimum.at(weights, known.members, np.repeat(1 / known.sizes, known.sizes))
    weights[unsolved.line.order] = unsolved.background
    places = crimes.places.to_numpy()
    far = far_off(places)
    shown = ~np.isnan(places[:, 0]) & ~far
    if not shown.any():
        return None

    scale = km_per_unit(crimes.unit, np.median(places[shown, 1]))
    km = places[shown] * scale
    extent = np.ptp(km, axis=0).max()
    sample = km[evenly(len(km), 2000)]
    spacing = np.median(KDTree(km).query(sample, [min(NEIGHBOURS, len(km))])[0])
    smoothing = max(np.clip(spacing, extent / 120, extent / 25), LEAST_KM)
    low, high = km.min(axis=0) - 3 * smoothing, km.max(axis=0) + 3 * smoothing
    side = (high - low).max() / CELLS
    edges = [np.arange(start, stop + side, side) for start, stop in zip(low, high, strict=True)]
    counts = np.histogramdd(km, edges, weights=weights[shown])[0].T
    grid = gaussian_filter(counts, smoothing / side, mode="constant") / side**2

    ranked = np.sort(grid.ravel())[::-1].cumsum()
    half_area = (ranked.searchsorted(ranked[-1] / 2) + 1) * side**2
    is_peak = (grid == maximum_filter(grid, 2 * int(2 * smoothing / side) + 1)) & (grid > 0)
    north, east = np.nonzero(is_peak)
    centres = (low + side * (np.c_[east, north] + 0.5)) / scale
    peaks = pd.DataFrame({"east": centres[:, 0], "north": centres[:, 1], "density": grid[is_peak]})
    west, south = low / scale
    bounds = west, south, edges[0][-1] / scale[0], edges[1][-1] / scale[1]
    highest = peaks.nlargest(PEAKS, "density")
    return Density(grid, bounds, float(smoothing), float(half_area), highest, int(far.sum()))
