import json

import numpy as np
import pandas as pd
import pytest

from analysis import series
from analysis.runtime.errors import InputError
from analysis.runtime.report import Report
from tests.support import HOSTILE, html_text, pdf_pages, pdf_text, render, squash


def test_without_data_the_sample_is_marked_and_no_file_can_pass_for_real(tmp_path):
    out = render("series", tmp_path, {"homework": "true", "top": 3}, "--to", "html")
    samples = {f"sample_{name}" for name in ("linkage_train", "linkage_test", "truth")}
    names = {"pairs", "candidates", "series", "links", *samples}
    assert {file.stem for file in out.glob("*.csv")} == names
    text, figures = html_text(out / "series.html"), json.loads((out / "series.json").read_text())
    assert "Simulated data" in text and "leads, not proof" in text and "None" not in text
    found = figures["validation"]["additive splines"]["links_found"]
    assert figures["simulated"] and f"{found:.0%} of links at 5% false positives" in text
    pairs, candidates = (pd.read_csv(out / f"{name}.csv") for name in ("pairs", "candidates"))
    assert "Tested forward in time" in text and "Lead 5:" in text and "Series 1" in text
    assert list(pairs)[:5] == ["crime_1", "crime_2", "y", "weight", "spatial"]
    assert pairs["crime_1"].str.startswith("SIM").all()
    assert len(candidates) == 3 * (figures["crimes"] - figures["solved"])


def write_square(path, west, south):
    ring = [
        [west + east, south + north]
        for east, north in np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) / 10
    ]
    feature = {
        "type": "Feature",
        "properties": {},
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))


def test_another_citys_boundaries_are_refused(messy, tmp_path):
    write_square(tmp_path / "paris.geojson", 2.3, 48.8)
    report = Report({"boundaries": str(tmp_path / "paris.geojson")})
    with pytest.raises(InputError, match="No crime lies within paris.geojson"):
        series.load_boundaries(report, messy.crimes)


def test_hostile_text_shows_as_typed(tmp_path):
    crimes, offenders = series.simulate(3, 250)
    marks = {name: f"{HOSTILE[n % len(HOSTILE)]} {n}" for n, name in enumerate(crimes["crimeID"])}
    crimes["crimeID"], offenders["crimeID"] = (t["crimeID"].map(marks) for t in (crimes, offenders))
    offenders["offenderID"] = "=$x$ " + offenders["offenderID"]
    crimes = crimes.assign(**dict.fromkeys(HOSTILE, crimes["MO1"]))
    crimes["lon"], crimes["lat"] = crimes.pop("X") / 8e4 - 74, crimes.pop("Y") / 1e5 + 40
    crimes["offence"] = "</script>{{< env HOME >}}```"
    crimes.to_csv(tmp_path / "@name $x$.csv", index=False)
    offenders.to_csv(tmp_path / "#import.csv", index=False)
    write_square(tmp_path / "city.geojson", -73.9, 40.1)
    files = {"crimes": "@name $x$.csv", "offenders": "#import.csv", "boundaries": "city.geojson"}
    out = render("series", tmp_path, files | {"mo": ",".join(HOSTILE), "sheets": 1})

    page, printed = html_text(out / "series.html"), pdf_text(out / "series.pdf")
    candidates = pd.read_csv(out / "candidates.csv")
    lead = candidates.loc[candidates["probability"].idxmax(), ["crime", "offenders"]].str.lstrip(
        "'"
    )
    for text in [*HOSTILE, *files.values(), *lead]:
        assert text in page and squash(text) in printed
    assert "<script>alert" not in (out / "series.html").read_text(encoding="utf-8")
    first_page = squash(pdf_pages(out / "series.pdf")[0])
    for words in ("250 crimes, dated 202", "lat as the latitude", "likely than not", "Hot spots"):
        assert squash(words) in first_page
    assert "make_pairs" not in printed and "ITable" not in printed
    features = json.loads((out / "series.geojson").read_text())["features"]
    assert features and all(each["properties"]["crime"] in marks.values() for each in features)
    for file in out.glob("*.csv"):
        cells = pd.read_csv(file, header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith(("=", "@")).any()
