"""Where each crime happened: read as degrees, metres or feet."""

from collections import Counter

import numpy as np
import pandas as pd

from analysis.runtime.errors import InputError, UsageError
from analysis.series.data.roles import X_IN_FEET
from analysis.tables.columns import ColumnFinder, column_key
from analysis.tables.sheet import Sheet

KM_PER_UNIT = {"metres": 0.001, "feet": 0.0003048}
SPELLINGS = {"meters": "metres", "m": "metres", "ft": "feet"}
EARTH_RADIUS, LARGEST_COORDINATE = 6371.0088, 1e9


def read_places(sheet: Sheet, finder: ColumnFinder, units: str) -> tuple[pd.DataFrame, str]:
    """The east and north columns as numbers, under their own names, and their unit."""
    units = SPELLINGS.get(units.lower(), units.lower())
    if units and units not in KM_PER_UNIT:
        raise UsageError(f"The parameter units is metres or feet, not {units!r}.")
    if _has_degrees(sheet, finder):
        limits = {finder.required("longitude"): 180.0, finder.required("latitude"): 90.0}
        advice = "is out of range for degrees. If it is a grid, name it with -P columns.x and y."
        return _read_within(sheet, limits, advice), "degrees"

    x, y = finder.required("x"), finder.required("y")
    limits = dict.fromkeys((x, y), LARGEST_COORDINATE)
    places = _read_within(sheet, limits, "is too large for a coordinate. Correct it.")
    typical = places[(places != 0).any(axis=1)].abs().median()
    if typical.max() <= 180 and typical.min() <= 90:
        raise InputError(
            f"{sheet.name}: the columns {x} and {y} look like degrees, not metres or feet. If they "
            "are, name them with -P columns.longitude:NAME -P columns.latitude:NAME."
        )
    in_feet = column_key(x) in map(column_key, X_IN_FEET)
    return places, units or ("feet" if in_feet else "metres")


def _has_degrees(sheet: Sheet, finder: ColumnFinder) -> bool:
    if finder.chosen.keys() & {"latitude", "longitude"}:
        return True
    if finder.chosen.keys() & {"x", "y"}:
        return False
    latitude, longitude = finder.optional("latitude"), finder.optional("longitude")
    if not finder.optional("x"):
        return bool(latitude or longitude or not finder.optional("y"))
    return bool(latitude and longitude and sheet.text(latitude).notna().any())


def _read_within(sheet: Sheet, limits: dict[str, float], fault: str) -> pd.DataFrame:
    if len(limits) < 2:
        raise UsageError(f"One column, {next(iter(limits))}, was named for both coordinates.")
    places = pd.DataFrame({column: sheet.numbers(column, empty="missing") for column in limits})
    for column, limit in limits.items():
        if (beyond := places[column].abs() > limit).any():
            sheet.refuse(column, beyond, fault)
    return places


def usable_places(places: np.ndarray, audit: Counter[str]) -> np.ndarray:
    """NaN for a place that is absent or at (0, 0), where geocoders put what they can't find."""
    absent, origin = np.isnan(places).any(axis=1), (places == 0).all(axis=1)
    audit["no place"], audit["place at (0, 0)"] = int(absent.sum()), int(origin.sum())
    return np.where((absent | origin)[:, None], np.nan, places)


def in_space(places: np.ndarray, unit: str) -> tuple[np.ndarray, float]:
    """Points in three dimensions, in km, and the radius of their sphere: 0 on a plane."""
    if unit != "degrees":
        return np.c_[places * KM_PER_UNIT[unit], np.zeros(len(places))], 0.0
    east, north = np.radians(places.T)
    points = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return EARTH_RADIUS * points, EARTH_RADIUS
