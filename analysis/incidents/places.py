"""Where each record happened: in degrees, or on a grid of metres or feet."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from analysis.incidents.content import POINT, UNKNOWN
from analysis.runtime.errors import InputError, UsageError
from analysis.tables.sheet import Sheet

UNITS = {"metres": "metres", "meters": "metres", "m": "metres", "feet": "feet", "ft": "feet"}
LARGEST_COORDINATE = 1e9


@dataclass(frozen=True, eq=False)
class Places:
    """`frame` has east and north, under the file's names, with NaN in both where there is no place.

    `unit` is degrees, metres or feet.
    """

    frame: pd.DataFrame
    unit: str


def read_places(sheet: Sheet, columns: Mapping[str, str], units: str, usual: str | None) -> Places:
    """`units` is the user's word for a grid's unit, and `usual` the publisher's."""
    if units and units.lower() not in UNITS:
        raise UsageError(f"The parameter units is metres or feet, not {units!r}.")
    if "point" in columns:
        return Places(_located(_from_points(sheet.cells[columns["point"]])), "degrees")
    in_degrees = "longitude" in columns
    east, north = (columns[role] for role in (("longitude", "latitude") if in_degrees else "xy"))
    if east == north:
        raise UsageError(f"One column, {east}, was named for both coordinates.")
    frame = _located(pd.DataFrame({name: _numbers(sheet, name) for name in (east, north)}))

    typical = frame.abs().median()
    is_small = typical.max() <= 180 and typical.min() <= 90
    if not in_degrees and is_small and _is_one_region(frame):
        in_degrees = True
        frame = frame[[north, east]] if typical[north] > 90 else frame
    elif not in_degrees and is_small and not units:
        raise InputError(
            f"{sheet.name}: the columns {east} and {north} are small enough to be degrees. If they "
            f"are, add -P columns.longitude:{east} -P columns.latitude:{north}. If they are a "
            "grid, save them in metres or feet, and add -P units:metres or -P units:feet."
        )
    limits = (180, 90) if in_degrees else (LARGEST_COORDINATE, LARGEST_COORDINATE)
    for name, limit in zip(frame, limits, strict=True):
        if (beyond := frame[name].abs() > limit).any():
            as_grid = "is out of range for degrees. For a grid, use -P columns.x and y."
            too_large = "is too large for a coordinate. Correct it."
            sheet.refuse(name, beyond, as_grid if in_degrees else too_large)
    if in_degrees:
        return Places(frame.mask(frame.iloc[:, 1].abs() == 90), "degrees")
    return Places(frame, UNITS.get(units.lower()) or usual or "metres")


def _numbers(sheet: Sheet, column: str) -> pd.Series:
    cells = sheet.cells[column]
    if (withheld := cells.str.lower().isin(UNKNOWN)).any():
        sheet = replace(sheet, cells=sheet.cells.assign(**{column: cells.mask(withheld, "")}))
    return sheet.numbers(column, empty="missing")


def _located(frame: pd.DataFrame) -> pd.DataFrame:
    """Geocoders put what they can't find at (0, 0), or a hair from it, or at (-1, -1)."""
    is_origin = (frame.abs() < 1e-6).all(axis=1) | (frame == -1).all(axis=1)
    return frame.mask(frame.isna().any(axis=1) | is_origin, axis=0)


def _is_one_region(frame: pd.DataFrame) -> bool:
    """A city's degrees lie close together, far from zero; a small grid's numbers start near it."""
    spread = frame.quantile(0.95) - frame.quantile(0.05)
    has_fractions = (frame.dropna() % 1 != 0).any(axis=None)
    return bool(has_fractions and spread.max() < frame.median().abs().max() / 8)


def _from_points(cells: pd.Series) -> pd.DataFrame:
    """POINT (x y), c(x, y) and GeoJSON put the longitude first, and (lat, lon) puts it last."""
    pairs = cells.str.extract(POINT.pattern).astype(float)
    east_first = cells.str.contains(r"(?i)point|^c\(|^\[|longitude.*latitude")
    east, north = pairs[0].where(east_first, pairs[1]), pairs[1].where(east_first, pairs[0])
    frame = pd.DataFrame({"longitude": east, "latitude": north})
    return frame.where((east.abs() <= 180) & (north.abs() < 90), axis=0)
