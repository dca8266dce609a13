"""GeoJSON and ArcGIS JSON as records: a feature's fields, and its point as two more."""

import math
import re
from collections.abc import Mapping
from typing import Any

DEGREES = re.compile(r"CRS84|\b(4326|4269|4258|4283|7844)\b")
WEB_MERCATOR = re.compile(r"\b(3857|102100|102113|900913)\b")
MERCATOR_RADIUS = 6_378_137


def feature_records(collection: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One record a feature. A shape that is no single point gives no coordinates."""
    # GeoJSON that names no system is in degrees (RFC 7946).
    system = str(collection.get("crs") or collection.get("spatialReference") or "CRS84")
    is_mercator = bool(WEB_MERCATOR.search(system))
    in_degrees = is_mercator or DEGREES.search(system)
    names = ("point longitude", "point latitude") if in_degrees else ("point x", "point y")
    records = []
    for feature in collection["features"]:
        record = dict(feature.get("properties") or feature.get("attributes") or {})
        if point := _point(feature.get("geometry") or {}):
            record.update(zip(names, _from_mercator(*point) if is_mercator else point, strict=True))
        records.append(record)
    return records


def _point(geometry: Mapping[str, Any]) -> tuple[str, str] | None:
    coordinates = geometry.get("coordinates") or [geometry.get("x"), geometry.get("y")]
    if geometry.get("type") == "MultiPoint" and len(coordinates) == 1:
        coordinates = coordinates[0]
    # The JSON reader keeps numbers as their text.
    if len(coordinates) < 2 or not all(isinstance(each, str) for each in coordinates[:2]):
        return None
    return coordinates[0], coordinates[1]


def _from_mercator(x: str, y: str) -> tuple[float, float]:
    """A web map's metres stretch with the latitude, so they are no measure of distance."""
    longitude = math.degrees(float(x) / MERCATOR_RADIUS)
    latitude = math.degrees(2 * math.atan(math.tanh(float(y) / MERCATOR_RADIUS / 2)))
    return round(longitude, 8), round(latitude, 8)
