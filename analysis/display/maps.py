"""Maps: outlines, filled areas and a scale bar, in degrees or in projected units."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from analysis.display.plot import DARK_GREY, FAINT_GREY, GREY
from analysis.tables.boundaries import Boundaries

METRES_A_DEGREE = 111_195
# Past this many points, a picture is smaller and quicker than the outlines themselves.
MOST_VECTOR_POINTS = 20_000


def draw_outlines(ax: Any, boundaries: Boundaries, **style: Any) -> PathCollection:
    """Draw each shape's outline, and leave the axes' limits alone. `style` is a collection's."""
    paths = [
        Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
        for rings in boundaries.shapes
    ]
    many = sum(len(path) for path in paths) > MOST_VECTOR_POINTS
    width = min(0.5, 5 / math.sqrt(len(paths)))
    usual: dict[str, Any] = {
        "facecolors": "none",
        "edgecolors": GREY,
        "linewidths": width,
        "rasterized": many,
    }
    return ax.add_collection(PathCollection(paths, **usual | style), autolim=False)


def fill_shapes(
    ax: Any, boundaries: Boundaries, values: Any, cmap: str = "Blues", norm: Any = None
) -> PathCollection:
    """Colour each shape by its value; one with none is grey. `Figure.colorbar` takes the result."""
    colours = colormaps[cmap].with_extremes(bad=FAINT_GREY)
    known = np.ma.masked_invalid(np.asarray(values, float))
    return draw_outlines(ax, boundaries, facecolors=None, array=known, cmap=colours, norm=norm)


def map_shape(bounds: Sequence[float], in_degrees: bool) -> float:
    """A map's height over its width, to size a plot with."""
    west, south, east, north = bounds
    return (north - south) / ((east - west) * _squeeze(bounds, in_degrees) or 1)


def frame_map(
    ax: Any, bounds: Sequence[float], in_degrees: bool, metres_a_unit: float | None = None
) -> None:
    """Show (west, south, east, north) undistorted and without axes, above a scale bar.

    Projected units are named in the bar only if `metres_a_unit` says what they are.
    """
    west, south, east, north = bounds
    squeeze = _squeeze(bounds, in_degrees)
    width, height = (east - west) * squeeze, north - south
    margin = 0.02 * (max(width, height) or 1)
    ax.set_xlim(west - margin / squeeze, east + margin / squeeze)
    ax.set_ylim(south - 3 * margin, north + margin)
    ax.set_aspect(1 / squeeze)
    ax.set(xticks=[], yticks=[])
    ax.set_axis_off()

    metres = METRES_A_DEGREE if in_degrees else metres_a_unit
    length = _round_down((width or margin) / 4 * (metres or 1))
    if not metres:
        label = f"{length:,.10g} map units"
    else:
        label = f"{length / 1000:,.10g} km" if length >= 1000 else f"{length:g} m"
    end, level = west + length / (metres or 1) / squeeze, south - 2 * margin
    ax.plot([west, end], [level, level], color=DARK_GREY, marker="|", linewidth=1)
    ax.annotate(label, (end, level), (4, 0), textcoords="offset points", va="center", size=7)


def _squeeze(bounds: Sequence[float], in_degrees: bool) -> float:
    """The length of a unit of x, in units of y, halfway up the map."""
    return max(math.cos(math.radians((bounds[1] + bounds[3]) / 2)), 0.05) if in_degrees else 1.0


def _round_down(length: float) -> float:
    power = 10.0 ** math.floor(math.log10(length))
    return max(step * power for step in (1, 2, 5) if step == 1 or step * power <= length)
