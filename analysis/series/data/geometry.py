"""Places and windows of time as the columns of `Packed.geometry`."""

import numpy as np

KM_PER_UNIT = {"metres": 0.001, "feet": 0.0003048}
EARTH_RADIUS, HOUR, DAY = 6371.0088, 3600, 86_400


def in_space(places: np.ndarray, unit: str) -> tuple[np.ndarray, float]:
    """Points in three dimensions, in km, and the radius of their sphere: 0 on a plane."""
    if unit != "degrees":
        return np.c_[places * KM_PER_UNIT[unit], np.zeros(len(places))], 0.0
    east, north = np.radians(places.T)
    points = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return EARTH_RADIUS * points, EARTH_RADIUS


def km_per_unit(unit: str, north: float) -> np.ndarray:
    """The length of a step east and of a step north, at this northing or latitude."""
    if unit != "degrees":
        return np.full(2, KM_PER_UNIT[unit])
    return np.radians(EARTH_RADIUS) * np.array([max(np.cos(np.radians(north)), 0.05), 1])


def on_clock(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Each window's middle and half-width in days; then, for the day and for the week, the phase,
    half-width and share of what is left of it after its whole turns."""
    width = end - start
    columns = [(start + end) / 2 / DAY, width / 2 / DAY]
    for period, unit in ((DAY, HOUR), (7 * DAY, DAY)):
        rest = width % period
        share = np.divide(rest, width, out=np.ones_like(width), where=width != 0)
        columns += [(start + rest / 2) % period / unit, rest / 2 / unit, share]
    return np.column_stack(columns)
