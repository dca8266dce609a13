import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from analysis.linkage import find_data, simulate
from analysis.runtime.errors import InputError
from analysis.runtime.report import Report
from tests.support import (
    ROOT,
    copy_checkout,
    flags,
    html_text,
    pdf_pages,
    pdf_text,
    render,
    run,
    snapshot,
    squash,
)

JANE = {"last_name": "Doe", "first_name": "Jane"}
QUICK = {"repeats": 3, "trees": 20}


@pytest.fixture(scope="module")
def homework(tmp_path_factory, real_data):
    return render("linkage", tmp_path_factory.mktemp("homework"), JANE, CASEBRIEF_DATA=real_data)


def test_the_main_job_writes_its_five_files(homework):
    names = {"linkage.html", "linkage.pdf", "linkage.json", "doe_jane_1.csv", "doe_jane_2.csv"}
    assert {file.name for file in homework.glob("[!.]*")} == names
    p, labels = (pd.read_csv(homework / f"doe_jane_{n}.csv") for n in (1, 2))
    assert (list(p), list(labels), len(p)) == (["p"], ["linkage"], 32_455)
    assert p["p"].between(0, 1, inclusive="neither").all()
    assert labels["linkage"].dtype.kind == "i" and labels["linkage"].eq(p["p"] > 1 / 9).all()


def test_the_figures_agree_with_r_and_the_entry_reaches_its_targets(homework):
    figures = json.loads((homework / "linkage.json").read_text())
    assert figures["simulated"] is False
    assert figures["inputs"]["train"]["sha256"].startswith("acc52f22")
    expected = {"linear": 0.922, "logistic": 0.935, "forest": 1.0}
    assert figures["train_auc"] == pytest.approx(expected, abs=0.002)
    for areas in figures["holdout_auc"].values():
        assert len(areas) == 25 and np.mean(areas) == pytest.approx(0.93, abs=0.02)
    assert figures["contest"]["log_loss"] <= 0.0379 and figures["contest"]["cost"] <= 1720
    assert figures["forest"]["relies_most_on"] == [["spatial"], ["temporal"]]
    assert figures["contest"]["candidates"]["constant"]["cost"] == 4008


def test_the_pdf_has_the_name_and_the_last_line_of_every_solution(homework):
    first_page = pdf_pages(homework / "linkage.pdf")[0]
    assert "Jane Doe" in first_page and "Simulated" not in first_page
    source = (ROOT / "reports" / "linkage.qmd").read_text()
    endings = re.findall(r"(.+)\n:::\n", source)
    assert len(endings) == source.count('title="Solution"') == 8
    text = pdf_text(homework / "linkage.pdf").replace("’", "'")
    for ending in endings:
        assert squash(ending.partition("`")[0]) in text
    assert "{python}" not in text and "np.float" not in text
    assert "path's last point" in html_text(homework / "linkage.html").replace("’", "'")


def test_quarto_render_gives_the_same_files(homework, real_data, tmp_path):
    arguments = "render", "reports/linkage.qmd", *flags(**JANE)
    run("quarto", *arguments, cwd=copy_checkout(tmp_path), CASEBRIEF_DATA=real_data)
    out = tmp_path / "_output" / "reports"
    for name in ("doe_jane_1.csv", "doe_jane_2.csv"):
        assert (out / name).read_bytes() == (homework / name).read_bytes()
    assert pdf_text(out / "linkage.pdf") == pdf_text(homework / "linkage.pdf")
    assert html_text(out / "linkage.html") == html_text(homework / "linkage.html")


def test_without_data_the_sample_is_marked_and_the_text_follows_the_values(tmp_path):
    out = render("linkage", tmp_path, QUICK | {"holdout": 321})
    assert sorted(file.name for file in out.glob("*.csv")) == ["sample_1.csv", "sample_2.csv"]
    assert "Simulated data" in pdf_pages(out / "linkage.pdf")[0]
    text = html_text(out / "linkage.html")
    assert "following 3 times" in text and "Hold out 321" in text and "and 20 trees" in text

    before = snapshot(out)
    done = run("casebrief", "render", "linkage", *flags(holdout=6001), cwd=tmp_path, status=1)
    assert "holdout is 6,001" in done.stderr
    assert snapshot(out) == before


def test_train_alone_gives_the_report_and_says_how_to_get_the_files(tmp_path):
    simulate(1, rows=2000)[0].to_csv(tmp_path / "mine.csv", index=False)
    out = render("linkage", tmp_path, QUICK | {"train": "mine.csv"}, "--to", "html")
    assert sorted(file.name for file in out.glob("[!.]*")) == ["linkage.html", "linkage.json"]
    advice = "To get both, add -P last_name:NAME -P first_name:NAME -P test:FILE"
    assert advice in html_text(out / "linkage.html")


@pytest.mark.parametrize("train", ["", "sample_linkage_train.csv"])
def test_simulated_pairs_take_no_name(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate(1, rows=100)[0].to_csv("sample_linkage_train.csv", index=False)
    with pytest.raises(InputError, match="simulated.*casebrief fetch linkage"):
        find_data(Report(JANE | {"train": train}))


def test_the_entry_beats_plain_logistic_regression_on_other_data():
    from analysis.models import AdditiveLogistic, PenalizedLogistic

    X, unseen = simulate(5, rows=10_000)[0], simulate(6, rows=30_000)[0]
    y, truth = X.pop("y"), unseen.pop("y")
    ours, plain = (
        log_loss(truth, model.fit(X, y).predict_proba(unseen))
        for model in (AdditiveLogistic(), PenalizedLogistic(random_state=0))
    )
    assert ours < 0.9 * plain
