import os
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from analysis.display import fonts
from analysis.submissions.check.values import python_floats
from analysis.submissions.grade import grade
from analysis.submissions.grade.entries import arrow_floats
from analysis.submissions.grade.page import LARGE_CLASS, leaderboard_page
from tests.submissions.course import TRUTH, Y, graded, hand_in, probabilities
from tests.support import HOSTILE, html_text, pdf_text, run, squash


def test_scores_places_and_the_bonus(tmp_path):
    entries = {
        "a": (0.1, 0),
        "b": (0.2, 9),
        "c": (0.3, 1),
        "d": (0.3, 8),
        "e": (0.4, 2),
        "f": (0.5, 3),
    }
    for name, entry in entries.items():
        hand_in(tmp_path, f"{name}_x_{{}}.csv", *entry)
    rows = graded(tmp_path)
    expected = [log_loss(Y, probabilities(doubt)) for doubt, _ in entries.values()]
    assert rows["log_loss"].tolist() == pytest.approx(expected)
    assert rows["cost"].tolist() == [0, 9, 1, 8, 2, 3]
    assert rows["log_loss_rank"].tolist() == [1, 2, 3, 3, 5, 6]
    # a and c place twice, and f, fourth by cost, gains nothing from that.
    assert rows["bonus"].tolist() == [0.5, 0.5, 0.5, 0.5, 0.5, 0]
    assert rows["same_probabilities_as"].tolist() == ["", "", "d_x", "c_x", "", ""]


def test_canvas_names_and_the_latest_submission(tmp_path):
    hand_in(tmp_path, "doejane_LATE_12345_678901_doe_jane_{}-2.csv", 0.1, 1)
    hand_in(tmp_path, "doejane_12345_99_doe_jane_{}-10.csv", 0.2, 2)
    hand_in(tmp_path, "doejane_777_5_doe_jane_{}.csv", 0.3, 3)
    hand_in(tmp_path, "LATE_anon_aB3xZ_6_poe_al_{}.csv", 0.31, 4)
    for copy, alarms in {" (10)": 5, " (2)": 6, "": 7}.items():
        hand_in(tmp_path, f"roe_bo_{{}}{copy}.csv", alarms / 100, alarms)
    os.utime(tmp_path / "roe_bo_2 (10).csv", (0, 0))
    (tmp_path / "doejane_12345_678902_linkage.pdf").write_bytes(b"%PDF")
    (tmp_path / "__MACOSX").mkdir()
    (tmp_path / "__MACOSX" / "._x_y_1.csv").write_bytes(b"\0")
    rows = graded(tmp_path)
    assert rows[["student", "id", "cost", "late", "problems"]].to_numpy().tolist() == [
        ["doe_jane", "12345", 1, True, ""],
        ["doe_jane", "777", 3, False, ""],
        ["poe_al", "anon_aB3xZ", 4, True, ""],
        ["roe_bo", "", 5, False, ""],
    ]


def test_a_broken_file_says_why_and_stops_nothing(tmp_path):
    hand_in(tmp_path, "good_one_{}.csv")
    hand_in(tmp_path, "bad_one_{}.csv")
    (tmp_path / "bad_one_1.csv").write_text("p\nNA\n")
    (tmp_path / "half_done_2.xlsx").write_bytes(b"PK\3\4")
    rows = graded(tmp_path).set_index("student")
    assert rows["accepted_1"].to_dict() == {"bad_one": False, "good_one": True, "half_done": False}
    assert "line 2: the value 'NA' is missing" in rows.at["bad_one", "problems"]
    assert rows.at["bad_one", "cost"] == 0 and np.isnan(rows.at["bad_one", "log_loss"])
    assert "workbook" in rows.at["half_done", "problems"]


@pytest.mark.parametrize(
    "names",
    [
        {"Name": ["O'Brien, Al", "De la Cruz, Bo", "Null, Cy", "Gone, Di"]},
        {"student": ["Al O'Brien", "Bo De la Cruz", "Cy Q Null", "Di Gone"]},
        {
            "First name": ["Al", "Bo", "Cy", "Di"],
            "Last name": ["O'Brien", "De la Cruz", "Null", "Gone"],
        },
    ],
)
def test_a_roster_gives_sections_and_lists_who_is_missing(names, tmp_path):
    for number, name in enumerate(["obrien_al", "delacruz_bo", "null_cy", "stray_ed"], 1):
        hand_in(tmp_path, f"{name}_{{}}.csv", number / 10, number)
    rows = graded(tmp_path, names | {"Section": ["001", "002", "001", "002"]}).set_index("student")
    assert rows["cost_rank"].dropna().to_dict() == {"obrien_al": 1, "delacruz_bo": 1, "null_cy": 2}
    assert rows.at["gone_di", "problems"] == "Handed in nothing."
    assert "not on the roster" in rows.at["stray_ed", "problems"]
    assert rows["bonus"].sum() == 1.5


def test_namesakes_are_told_apart_by_id(tmp_path):
    hand_in(tmp_path, "doejane_1_5_doe_jane_{}.csv", 0.1)
    hand_in(tmp_path, "doejane_2_6_doe_jane_{}.csv", 0.2)
    rows = graded(tmp_path, {"name": ["Doe, Jane"] * 3, "id": [2, 1, 3], "section": list("BAC")})
    assert rows[["id", "section", "accepted_1"]].to_numpy().tolist() == [
        ["1", "A", True],
        ["2", "B", True],
        ["3", "C", False],
    ]


def test_the_bootstrap_separates_real_gaps_from_noise(tmp_path):
    random = np.random.default_rng(0)
    hand_in(tmp_path, "best_x_{}.csv", 0.01)
    for name in "ab":
        hand_in(tmp_path, f"{name}_x_{{}}.csv", random.uniform(0.1, 0.5, len(Y)))
    board = grade(tmp_path, TRUTH).boards["log_loss"].entries
    assert board["clear"].tolist() == [True, False, pd.NA]
    losses = -np.log1p(-random.uniform(0.1, 0.5, 100_000))
    width = 2 * 1.96 * losses.std() / np.sqrt(len(Y))
    assert (board["high"] - board["low"]).iloc[1] == pytest.approx(width, rel=0.2)


def test_the_pages_survive_a_class_with_no_good_file_and_names_with_no_font(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_system_fonts", list)
    (tmp_path / "李_1.csv").write_text("p\n偉\n", encoding="utf-8")
    grades = grade(tmp_path, TRUTH)
    shown = leaderboard_page(grades, lenient=False)
    assert "674E" in shown and "李" not in shown and "偉" not in shown
    assert grades.rows["student"].tolist() == ["李"] and grades.rows["bonus"].tolist() == [0]
    for board in grades.boards.values():
        assert board.summary().startswith("No entry could be ranked") and not board.plot()


def test_both_float_parsers_follow_one_rule():
    random = np.random.default_rng(0)

    def parsed(parse, cell):
        try:
            return parse([cell]).tolist()
        except ValueError:
            return None

    for _ in range(3000):
        cell = "".join(random.choice(list("00159.eE+- "), random.integers(0, 6))).encode()
        assert parsed(arrow_floats, cell) == parsed(python_floats, cell), cell


def test_the_command_grades_a_hostile_zip(tmp_path):
    hand_in(tmp_path, "doe_jane_{}.csv")
    with zipfile.ZipFile(tmp_path / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "doe_jane_1.csv", "../../doe_jane_1.csv")
        archive.write(tmp_path / "doe_jane_2.csv", "in/doe_jane_2.csv")
        archive.writestr("big_one_1.csv", b"0" * 60 * 2**20)
        archive.writestr("=1+1.csv", "p")
    TRUTH.to_csv(tmp_path / "truth.csv", index=False)
    roster = {"name": ["Doe, Jane", "=Жук"], "section": [" ".join(HOSTILE), "=2"]}
    absent = pd.DataFrame({"name": [f"Absent, No{each}" for each in range(LARGE_CLASS)]})
    pd.concat([pd.DataFrame(roster), absent]).to_csv(tmp_path / "roster.csv", index=False)
    options = "--truth", "truth.csv", "--roster", "roster.csv", "--out", "marks"
    run("casebrief", "grade", "class.zip", *options, cwd=tmp_path)

    rows = pd.read_csv(tmp_path / "marks" / "grades.csv", dtype=str).fillna("").set_index("student")
    assert rows.at["doe_jane", "bonus"] == "0.5" and "50 MB" in rows.at["big_one", "problems"]
    assert "'=1+1" in rows.index and not rows.stack().str.startswith("=").any()
    assert not (tmp_path.parent.parent / "doe_jane_1.csv").exists()
    pages = (
        html_text(tmp_path / "marks/leaderboard.html"),
        pdf_text(tmp_path / "marks/leaderboard.pdf"),
    )
    assert all(squash(" ".join(HOSTILE)) in squash(page) for page in pages)
