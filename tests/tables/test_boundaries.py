import json

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from analysis.display import maps, new_plot
from analysis.runtime.errors import InputError
from analysis.tables import boundaries
from analysis.tables.boundaries import read_boundaries


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def saved(folder, *geometries, encoding="utf-8"):
    features = [{"properties": {"n": n}, "geometry": each} for n, each in enumerate(geometries)]
    (folder / "map.json").write_text(json.dumps({"features": features}), encoding)
    return folder / "map.json"


def polygon(*rings):
    return {"type": "Polygon", "coordinates": rings}


def test_north_carolina_has_its_known_pairs(real_data):
    found = read_boundaries(real_data / "counties" / "north_carolina.geojson")
    assert (len(found), len(found.touching()), found.in_degrees) == (100, 245, True)
    assert found.properties.loc[0].to_dict() == {"name": "Ashe", "fips": "37009", "county": "9"}


def test_shapes_touch_by_a_side_a_corner_or_a_hole_with_no_common_point_needed(tmp_path):
    islands = {"type": "MultiPolygon", "coordinates": [[box(9, 9, 10, 10)], [box(4, 4, 5, 5)]]}
    shapes = [polygon(box(0, 0, 4, 4), box(1, 1, 2, 2)), polygon(box(1, 1, 2, 2)[:-1]), islands]
    shapes += [polygon(box(4, 1, 5, 2)), polygon(box(5.01, 1, 6, 2)), None]
    found = read_boundaries(saved(tmp_path, *shapes, encoding="utf-8-sig"))
    assert found.touching().tolist() == [[0, 1], [0, 2], [0, 3]]
    assert (len(found), found.left_out) == (5, 1)


@pytest.mark.parametrize("arcgis", [False, True])
def test_a_hole_stays_unfilled_and_the_scale_bar_is_true(tmp_path, arcgis):
    outer, hole = box(10, 59, 14, 61), box(11, 59.5, 13, 60.5)
    shape = {"rings": [outer[::-1], hole]} if arcgis else polygon(outer, hole)
    found = read_boundaries(saved(tmp_path, shape))
    with new_plot("A map.", "A map.") as plot:
        maps.fill_shapes(plot.ax, found, [1.0]).set_clim(0, 1)
        maps.frame_map(plot.ax, found.bounds, found.in_degrees)
    canvas = FigureCanvasAgg(plot.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]
    places = plot.ax.transData.transform([(12, 60), (10.5, 60)]).astype(int)
    assert [pixels[y, x, 0] == 255 for x, y in places] == [True, False]
    # At 60 degrees north, a degree of longitude is 55.6 km.
    assert plot.ax.texts[0].get_text() == "50 km"
    assert np.ptp(plot.ax.lines[0].get_xdata()) == pytest.approx(50 / 55.6, rel=1e-3)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([{"type": "Point", "coordinates": [1, 2]}], "has no polygons"),
        ([polygon(box(0, 0, 1, 1)), polygon([[0, 0], [1, "x"], [2, 2]])], "feature 2"),
        ([polygon(box(0, 0, 1, float("nan")))], "feature 1"),
        ([polygon(box(0, 0, 1, 1))] * 3, "more than 10 points"),
    ],
)
def test_a_file_that_is_no_map_is_refused_with_its_cause(tmp_path, monkeypatch, shapes, message):
    monkeypatch.setattr(boundaries, "MAX_POINTS", 10)
    with pytest.raises(InputError, match=message):
        read_boundaries(saved(tmp_path, *shapes))
