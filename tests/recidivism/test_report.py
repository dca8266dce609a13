import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from analysis import recidivism
from analysis.models import Forest
from tests.support import HOSTILE, html_text, pdf_pages, pdf_text, render, squash


def test_the_burglaries_run_with_a_short_horizon_and_name_nobody(real_data, tmp_path):
    file = real_data / "cooffending" / "burglaries.csv"
    out = render("recidivism", tmp_path, {"data": file, "horizon_days": 60}, "--to", "html")
    figures = json.loads((out / "recidivism.json").read_text())

    rows = pd.read_csv(file)
    firsts = rows[rows["date"] == rows.groupby("offender_id")["date"].transform("min")]
    shared = firsts["crime_id"].isin(rows.loc[rows.duplicated("crime_id"), "crime_id"])
    followed = firsts[shared & (firsts["date"] <= "2020-05-01")]
    assert figures["cohort_size"] == followed["offender_id"].nunique()
    assert list(figures["auc"]) == ["baseline", "self", "neighbour", "final_graph"]
    cohort = recidivism.follow(recidivism.load(file), 1, 60)
    models = {
        "logistic": LogisticRegression(C=0.1, max_iter=1000),
        "forest": Forest(100, min_samples_split=100),
    }
    held_out = recidivism.evaluate(recidivism.build_features(cohort), models, seed=2024).scores
    later = rows.merge(followed[["offender_id", "date"]], on="offender_id", suffixes=["", "_first"])
    waits = (pd.to_datetime(later["date"]) - pd.to_datetime(later["date_first"])).dt.days
    again = later.loc[waits.between(1, 60), "offender_id"]
    outcomes = cohort.records.ids[cohort.members["person"]].isin(again)
    for (name, model), probabilities in held_out.probabilities.items():
        assert figures["auc"][name][model] == pytest.approx(roc_auc_score(outcomes, probabilities))

    text = html_text(out / "recidivism.html")
    assert "Arrest is not offending" in text and "too small to model" in text
    assert "Neither clearly beats a coin" in text
    assert "Simulated" not in text
    assert not any("OID#" in file.read_text() for file in out.iterdir())


def test_hostile_text_shows_as_typed(tmp_path):
    table, header = recidivism.simulate(people=6000), "$x$ <b>@y #z"
    table[header] = np.array(HOSTILE)[table["NoUnique"] % len(HOSTILE)]
    table.to_csv(tmp_path / "@a $b$.csv", index=False)
    parameters = {"data": "@a $b$.csv", "groups": header, "trees": 10, "folds": 2}
    out = render("recidivism", tmp_path, parameters)
    page, pdf = html_text(out / "recidivism.html"), pdf_text(out / "recidivism.pdf")
    for text in [*HOSTILE, header, "@a $b$.csv"]:
        assert text in page and squash(text) in pdf
    opening = squash(pdf_pages(out / "recidivism.pdf")[0])
    for text in ["After a first arrest,", "dated 2003-01", "NoUnique as the person", "Figure 1"]:
        assert squash(text) in opening
    assert "LogisticRegression" in page and "LogisticRegression" not in pdf
    assert "{python}" not in page and "np.float" not in page
    groups = pd.read_csv(out / "recidivism_groups.csv")["group"]
    assert groups.str.endswith("=1+1").any() and not groups.str.startswith(("=", "@")).any()
