import json

import pandas as pd
import pytest

from tests.counties.examples import squares
from tests.support import HOSTILE, html_text, pdf_pages, pdf_text, render, squash


def test_with_no_file_it_studies_the_real_panel(tmp_path):
    parameters = {"exclude": "115,185", "formula": "crmrte ~ density + urban", "folds": 5}
    out = render("counties", tmp_path, parameters, "--to", "html")
    figures = json.loads((out / "counties.json").read_text())
    assert (figures["simulated"], figures["n_used"]) == (False, 88 * 7)
    models = {model["name"]: model for model in figures["models"]}
    assert models["your formula"].keys() >= {"adj_r2", "aic", "cv_rmse"}
    assert figures["best"] == min(models, key=lambda name: models[name]["cv_rmse"])
    assert figures["findings"] == ["density"] and figures["years"] == ["81", "87"]
    assert figures["panel"]["fixed_effects"]["urban"] is None

    rows = pd.read_csv(out / "counties_predictions.csv")
    error = ((rows["actual"] - rows["predicted"]) ** 2).mean() ** 0.5
    assert error == pytest.approx(models[figures["best"]]["cv_rmse"])
    text = html_text(out / "counties.html")
    for phrase in (
        "88 areas over 7 years",
        "density (hundreds of people a square mile)",
        "shows cause",
    ):
        assert phrase in text
    assert "Simulated" not in text and "{python}" not in text


def test_another_table_shows_its_hostile_text_as_typed(tmp_path, towns):
    table, target, file = towns(45, len(HOSTILE) - 1), HOSTILE[-1], "@name $x$ #import.csv"
    table = table.rename(
        columns={"rate": target, **{f"x{n}": name for n, name in enumerate(HOSTILE[:-1])}}
    )
    table["town"] += " =1+1 <b>"
    table["town"] = "=" + table["town"]
    table["region"] = [f"{text} side" for text in HOSTILE[:5]] * 9
    pd.concat([table, table.head(1)]).to_csv(tmp_path / file, index=False)
    extra = pd.DataFrame({"town": table["town"], "{{< meta title >}} <i>": table.index % 7 + 0.5})
    extra.to_csv(tmp_path / "#more.csv", index=False)
    features = [
        {
            "properties": {"<u>@id": town},
            "geometry": {"type": "Polygon", "coordinates": [ring.tolist()]},
        }
        for town, [ring] in zip(table["town"], squares(town=table["town"]).shapes, strict=True)
    ]
    (tmp_path / "map.geojson").write_text(json.dumps({"features": features}))
    parameters = {
        "extra": "#more.csv",
        "boundaries": "map.geojson",
        "data": file,
        "target": target,
        "formula": f"`{HOSTILE[0]}` + log(`{HOSTILE[1]}`)",
    }
    out = render("counties", tmp_path, parameters | {"folds": 3})

    page, printed = html_text(out / "counties.html"), pdf_text(out / "counties.pdf")
    for text in (*HOSTILE, file, "=Town 0 =1+1 <b>", f"{HOSTILE[1]} side", "<u>@id", *extra):
        assert text in page and squash(text) in printed
    first = squash(pdf_pages(out / "counties.pdf")[0])
    for text in ("2 clearly go with", f"Target: {target}", "Area: town", "45 rows matched"):
        assert squash(text) in first
    assert "counties.load" not in printed and "counties.load" in page
    assert json.loads((out / "counties.json").read_text())["map"]["areas"] == 45
    assert HOSTILE[0] not in (out / "counties.html").read_text(encoding="utf-8")
    assert "North Carolina" not in page and "one period" in page
    assert pd.read_csv(out / "counties_predictions.csv")["area"].str.startswith("'=").all()
