import json

import numpy as np
import pandas as pd

from analysis.rules import simulate
from tests.support import HOSTILE, html_text, pdf_text, render, squash


def test_the_report_on_the_new_york_sample(real_data, tmp_path):
    data = real_data / "complaints" / "nypd_sample.csv"
    out = render("rules", tmp_path, {"data": data}, "--to", "html")
    figures, table = json.loads((out / "rules.json").read_text()), pd.read_csv(out / "rules.csv")
    assert (figures["rows"], figures["rules"]) == (10_000, len(table))
    assert figures["later_years"]["years"] == list(range(2006, 2018))
    assert table["lift_low"].is_monotonic_decreasing and table["q_value"].max() <= 0.05
    text = html_text(out / "rules.html")
    assert "The strongest is INTOXICATED & IMPAIRED DRIVING ⇒ NIGHT" in text
    assert "dated 1906-11-20 to 2017-12-31" in text and "BORO_NM as the borough" in text
    assert "Figure 6:" in text and "Simulated" not in text


def test_hostile_text_shows_as_typed(tmp_path):
    frame = simulate(rows=1500)
    chosen = np.arange(len(frame)) % len(HOSTILE)
    frame["offence"], frame["borough"] = np.array(HOSTILE)[chosen], [f"$z{n}$" for n in chosen]
    frame["<b>@x"] = "#a"
    frame.to_csv(tmp_path / "@$x$.csv", index=False)
    parameters = {
        "data": "@$x$.csv",
        "top": 9,
        "by": "offence",
        "add": "<b>@x",
        "where.<b>@x": "#a",
    }
    out = render("rules", tmp_path, parameters)
    page, printed = html_text(out / "rules.html"), pdf_text(out / "rules.pdf")
    for text in [*HOSTILE, "@$x$.csv", "<b>@x is #a"]:
        assert text in page and squash(text) in printed
    assert "<script>alert" not in (out / "rules.html").read_text(encoding="utf-8")
    sides = pd.read_csv(out / "rules.csv")[["left", "right"]].stack()
    assert "'=1+1" in set(sides) and not sides.str.startswith(("=", "@")).any()
