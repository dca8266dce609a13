"""Read the outlines of areas from GeoJSON or ArcGIS JSON, and find which of them touch."""

import json
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.runtime.errors import InputError
from analysis.runtime.paths import existing_file
from analysis.tables.formats import refuse_if_larger

MAX_BYTES, MAX_SHAPES, MAX_POINTS = 100 * 2**20, 100_000, 3_000_000
# Outlines touch if they come within this share of the map's width.
TOUCHING = 1e-6
REMEDY = "Export the areas as GeoJSON polygons."


@dataclass(frozen=True, eq=False)
class Boundaries:
    """The polygons of a file, in its own coordinates.

    Attributes
    ----------
    name : str
        The file's name.
    shapes : list of list of ndarray
        Each feature's closed rings of (x, y). Holes run the other way round than outer rings.
    properties : DataFrame
        Each feature's properties, as text.
    left_out : int
        The features that had no polygon.
    """

    name: str
    shapes: list[list[np.ndarray]]
    properties: pd.DataFrame
    left_out: int = 0

    def __len__(self) -> int:
        return len(self.shapes)

    @property
    def points(self) -> np.ndarray:
        """Every ring's points, one ring after another."""
        return np.concatenate(list(chain.from_iterable(self.shapes)))

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The least x and y, and the greatest."""
        points = self.points
        return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def in_degrees(self) -> bool:
        """True for longitude and latitude, and false for projected units."""
        west, south, east, north = self.bounds
        return west >= -360 and east <= 360 and south >= -90 and north <= 90

    def touching(self) -> np.ndarray:
        """The positions of each pair of shapes that share a side or a corner, the lower first."""
        from scipy.spatial import KDTree

        rings = [(at, ring) for at, shape in enumerate(self.shapes) for ring in shape]
        owner = np.concatenate([np.full(len(ring) - 1, at) for at, ring in rings])
        start = np.concatenate([ring[:-1] for _, ring in rings])
        end = np.concatenate([ring[1:] for _, ring in rings])

        # Most neighbours repeat each other's points exactly.
        corners = pd.DataFrame({"at": start @ [1, 1j], "owner": owner}).drop_duplicates()
        pairs = corners.merge(corners, on="at")[["owner_x", "owner_y"]].to_numpy()

        # A side that no other shape repeats may still have another's corner lying on it.
        middle, side = (start + end) / 2, end - start
        lone = ~pd.Series(middle @ [1, 1j]).duplicated(keep=False).to_numpy() & side.any(axis=1)
        start, side, owner = start[lone], side[lone], owner[lone]
        if lone.any():
            tolerance = TOUCHING * np.ptp(start, axis=0).max()
            near = KDTree(start).query_ball_point(middle[lone], np.hypot(*side.T) / 2 + tolerance)
            sides = np.repeat(np.arange(len(near)), list(map(len, near)))
            points = np.fromiter(chain.from_iterable(near), int, len(sides))
            on_side = _distance(start[points] - start[sides], side[sides]) <= tolerance
            pairs = np.vstack([pairs, np.column_stack([owner[sides], owner[points]])[on_side]])
        return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)


def _distance(point: np.ndarray, side: np.ndarray) -> np.ndarray:
    """From each point to a segment that runs from the origin to `side`."""
    along = np.clip((point * side).sum(axis=1) / (side * side).sum(axis=1), 0, 1)
    return np.hypot(*(point - along[:, None] * side).T)


def read_boundaries(source: str | Path | Boundaries) -> Boundaries:
    """Read polygons, with any holes and islands.

    Parameters
    ----------
    source : path
        GeoJSON or ArcGIS JSON of at most 100 MB, 100,000 shapes and 3 million points.

    Returns
    -------
    Boundaries
    """
    if isinstance(source, Boundaries):
        return source
    path = existing_file(source, "boundaries file")
    refuse_if_larger(path.name, path.stat().st_size, MAX_BYTES)
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} can't be read as JSON ({error}). {REMEDY}") from None
    features = content.get("features", [content]) if isinstance(content, dict) else content
    if not isinstance(features, list):
        raise InputError(f"{path.name} has no list of features. {REMEDY}")
    if len(features) > MAX_SHAPES:
        raise InputError(f"{path.name} has more than {MAX_SHAPES:,} shapes, the most read.")

    shapes, properties, points = [], [], 0
    for number, feature in enumerate(features, 1):
        try:
            rings, labels = _rings(feature.get("geometry", feature)), _labels(feature)
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
            raise InputError(
                f"{path.name}, feature {number} is no polygon made of pairs of numbers. {REMEDY}"
            ) from None
        points += sum(map(len, rings))
        if points > MAX_POINTS:
            raise InputError(f"{path.name} has more than {MAX_POINTS:,} points. Simplify it.")
        if rings:
            shapes.append(rings)
            properties.append(labels)
    if not shapes:
        raise InputError(f"{path.name} has no polygons. {REMEDY}")
    table = pd.DataFrame(properties, range(len(shapes)), dtype="str").fillna("")
    return Boundaries(path.name, shapes, table, len(features) - len(shapes))


def _labels(feature: dict[str, Any]) -> dict[str, str]:
    named = {"id": feature.get("id")} | (
        feature.get("properties") or feature.get("attributes") or {}
    )
    plain = {name: value for name, value in named.items() if isinstance(value, str | int | float)}
    return {name: str(value).strip() for name, value in plain.items()}


def _rings(geometry: dict[str, Any] | None) -> list[np.ndarray]:
    """Outer rings run anticlockwise. GeoJSON marks a hole by its place, and ArcGIS by its turn."""
    if not geometry:
        return []
    if "rings" in geometry:
        return [_closed(ring)[::-1] for ring in geometry["rings"] if len(ring) > 2]
    if geometry.get("type") == "GeometryCollection":
        return [ring for part in geometry["geometries"] for ring in _rings(part)]
    coordinates = geometry.get("coordinates") or []
    polygons = {"Polygon": [coordinates], "MultiPolygon": coordinates}.get(geometry.get("type", ""))
    rings = []
    for polygon in polygons or ():
        for place, ring in enumerate(_closed(ring) for ring in polygon if len(ring) > 2):
            x, y = (ring - ring[0]).T
            anticlockwise = x[:-1] @ y[1:] > x[1:] @ y[:-1]
            rings.append(ring if anticlockwise == (place == 0) else ring[::-1])
    return rings


def _closed(ring: list[Any]) -> np.ndarray:
    points = np.array(ring, float)[:, [0, 1]]
    if not (np.abs(points) < 1e12).all():
        raise ValueError("A coordinate is no finite number.")
    return points if (points[0] == points[-1]).all() else np.vstack([points, points[:1]])
