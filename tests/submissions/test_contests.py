"""Other contests than crime linkage, scored against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from analysis.runtime.errors import InputError
from analysis.submissions import read_contest, write_submission
from analysis.submissions.check import check_file
from analysis.submissions.check.command import check_files
from analysis.submissions.grade import grade
from analysis.submissions.grade.page import leaderboard_page

INTERVALS = (
    "{metric: mae, column: median, truth: price}, "
    "{metric: coverage, column: [lower, upper], truth: price, level: 0.8}"
)


def contest(folder, scores, more="bonus: {places: 1, points: 2}"):
    path = folder / "contest.yml"
    path.write_text(f'files:\n  - name: "{{last}}_{{first}}.csv"\n    scores: [{scores}]\n{more}')
    return path


def test_house_prices_by_every_numeric_metric(real_data, tmp_path):
    houses = pd.read_csv(real_data / "housing" / "realestate-train.csv")
    price, line = houses["price"], 0.115 * houses["SqFeet"]
    squared = "".join(f", {{metric: {m}, column: median, truth: price}}" for m in ("mse", "rmse"))
    terms = contest(tmp_path, INTERVALS + squared)
    for name, width in {"Apt": 60, "Wide": 900}.items():
        columns = {"upper": line + width, "lower": line - width, "median": line + width / 60}
        write_submission(pd.DataFrame(columns), name, "X", out=tmp_path / "in", contest=terms)
    assert (tmp_path / "in" / "apt_x.csv").read_text().startswith("median,lower,upper\n")

    grades = grade(tmp_path / "in", houses, contest=terms)
    apt, wide = grades.rows.to_dict("records")
    assert apt["mae"] == pytest.approx(metrics.mean_absolute_error(price, line + 1))
    assert apt["mse"] == pytest.approx(metrics.mean_squared_error(price, line + 1))
    assert apt["rmse"] == pytest.approx(metrics.root_mean_squared_error(price, line + 1))
    assert apt["coverage"] == price.between(line - 60, line + 60).mean()
    # The interval score is the two bounds' pinball losses, scaled.
    pinballs = [
        metrics.mean_pinball_loss(price, line + w, alpha=a) for w, a in [(-60, 0.1), (60, 0.9)]
    ]
    assert apt["interval_score"] == pytest.approx(10 * sum(pinballs))
    assert (wide["coverage"], wide["coverage_rank"], apt["bonus"]) == (1, 2, 2)
    assert [*grades.boards["mse"].baselines.values()] == pytest.approx([price.var(ddof=0)])
    entries = grades.boards["rmse"].entries
    assert entries["value"].between(entries["low"], entries["high"]).all()
    page = leaderboard_page(grades, lenient=False).lower()
    assert "interval score" in page and "link" not in page and "log" not in page.split("![")[0]


def test_classes_by_every_metric(tmp_path):
    random = np.random.default_rng(0)
    chance = random.beta(2, 3, 600)
    y = random.random(600) < chance
    scores = (
        "{metric: log_loss, column: p_hat, classes: [No, Yes]}, "
        "{metric: auc, column: p_hat, classes: [No, Yes]}, "
        "{metric: accuracy, column: call, classes: [No, Yes]}, "
        "{metric: cost, column: call, classes: [No, Yes], false_positive: 2, false_negative: 0.5}"
    )
    terms = contest(tmp_path, scores)
    write_submission(chance, "Good", "X", out=tmp_path / "in", contest=terms)
    write_submission(random.random(600), "Bad", "X", out=tmp_path / "in", contest=terms)
    grades = grade(tmp_path / "in", pd.DataFrame({"y": np.where(y, "Yes", "No")}), contest=terms)
    good = grades.rows.iloc[1]
    _, alarms, misses, _ = metrics.confusion_matrix(y, chance > 0.5).ravel()
    assert good[["log_loss", "auc", "accuracy", "cost"]].tolist() == pytest.approx(
        [
            metrics.log_loss(y, chance),
            metrics.roc_auc_score(y, chance),
            metrics.accuracy_score(y, chance > 0.5),
            2 * alarms + misses / 2,
        ]
    )
    assert good[["auc_rank", "accuracy_rank"]].tolist() == [1, 1]
    board = grades.boards["auc"]
    draws = (random.integers(600, size=600) for _ in range(400))
    resampled = np.quantile([metrics.roc_auc_score(y[d], chance[d]) for d in draws], [0.025, 0.975])
    assert board.entries.iloc[0][["low", "high"]].tolist() == pytest.approx(resampled, abs=0.012)
    assert board.entries["clear"].iloc[0] and board.figures()["best"] == good["auc"]


def test_a_project_s_contest_is_found_and_gives_the_messages(tmp_path, monkeypatch):
    contest(tmp_path, "{metric: mse, column: yhat}", "test: test.csv")
    (tmp_path / "test.csv").write_text("x\n1\n2\n3\n")
    monkeypatch.chdir(tmp_path)
    assert write_submission([-1.5, 2e5], "Doe", "Jane").files == ("doe_jane.csv",)
    (tmp_path / "doe_jane_1.csv").write_text("p\n$5\ninf\n2\n")
    text, accepted = check_files(sorted(tmp_path.glob("doe*")))
    said = ["test file has 3", "lastname_firstname.csv", "exactly yhat", "currency", "too large"]
    assert not accepted and all(each in text for each in said) and "link" not in text


@pytest.mark.parametrize(
    ("content", "fault", "repaired"),
    [
        ("median,lower,upper\n2,1,3\n5,6,4\n", "line 3: lower is above upper", False),
        ("median,lower,upper\n2,1,3\n5,,6\n", "line 3: the value '' in lower is missing", False),
        ("median,lower,upper\n2,1,3\n5,4,1,006\n", "line 3: there are more than 3 cells", False),
        ("median,lower,upper\n2,1\n5,4,6,7\n", "more than 3 cells", False),
        ("median,lower\n2,1\n5,4\n", "the header is 'median,lower'", False),
        ("a,b,c\n2,1,3\n5,4,6\n", "the header is", False),
        (",median,lower,upper\n1,2,1,3\n0,5,4,6\n", "row index", False),
        ("lower,Median,upper\n1,2,3\n4,5,6\n", "the header is", True),
        ('"";"median";"lower";"upper"\n"1";2,0;1;3\n"2";5;4;6\n', "semicolons", True),
    ],
)
def test_several_columns(content, fault, repaired, tmp_path):
    verdict = check_file("a_b.csv", content.encode(), 2, contest=contest(tmp_path, INTERVALS))
    assert fault in str(verdict.faults[0]) and verdict.repairable == repaired
    if repaired:
        assert [list(each) for each in verdict.columns.values()] == [[2, 5], [1, 4], [3, 6]]


@pytest.mark.parametrize(
    ("scores", "more", "message"),
    [
        ("{metric: mse, column: a}", "bonsu: 1", "unknown key, bonsu. Did you mean bonus"),
        ("{metric: mse, column: a, level: 0.8}", "", "unknown key, level"),
        ("{metric: logloss, column: a}", "", "Did you mean log_loss"),
        ("{metric: coverage, column: [a, b], level: 80}", "", "between 0 and 1"),
        ("{metric: coverage, column: a, level: 0.8}", "", "two names"),
        ("{metric: cost, column: a}", "", "needs `false_positive` and `false_negative`"),
        ("{metric: mse, column: a}, {metric: mse, column: b}", "", "its own `name`"),
        ("{metric: mse, column: a}", "problems: {1a: two}", "problem 1a must be a number"),
        ("{metric: mse, column: a}", "problems: {1: 1, 1: 2}", "the key 1 stands twice"),
        ("{metric: mse, column: a}", "problems: [", "isn't valid YAML"),
    ],
)
def test_a_wrong_contest_file_names_its_fault(scores, more, message, tmp_path):
    with pytest.raises(InputError, match=f"^contest.yml.*{message}"):
        read_contest(contest(tmp_path, scores, more))
