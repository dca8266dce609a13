"""marks.csv, feedback and canvas.csv, through the command's function but without Quarto."""

import csv
from pathlib import Path

import pandas as pd
import pytest

from analysis.publish import grading
from analysis.runtime.errors import InputError
from analysis.submissions.marking.aliases import new_alias
from tests.submissions.course import IDS, TRUTH, gradebook, hand_in
from tests.support import snapshot

CONTEST = """files:
  - {name: "{last}_{first}_1.csv", scores: [{metric: log_loss, column: p}]}
bonus: {places: 1, points: 0.5}
deduction: 1
problems: {"1a": 4, "2": 6}
"""
BOOK = [
    ("Doe, Jane", 11, "A", ""),
    ("Roe, Bo", 12, "A", "3.00"),
    ("Poe, Al", 13, "A", "7.50"),
    ("Ill, Ida", 14, "A", "EX"),
    ('="=Doe, Jane"', 15, "A", ""),
]


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(grading, "_leaderboards", lambda *_: {})
    Path("contest.yml").write_text(CONTEST)
    TRUTH.to_csv("truth.csv", index=False)
    gradebook(Path("book.csv"), BOOK)
    for number, name in enumerate(
        ["doejane_11_1_doe_jane", "roebo_12_2_roe_bo", "poeal_13_3_poe_al"]
    ):
        hand_in(Path("in"), name + "_{}.csv", 0.1 if number < 2 else 0.2)
    marked = Path("in/roebo_12_2_roe_bo_1.csv")
    marked.write_text(marked.read_text(), "utf-8-sig")

    def run(**options):
        usual = {"roster": Path("book.csv"), "out": Path("out"), "lenient": True}
        return grading.grade_class(
            grading.Grading(Path("in"), Path("truth.csv"), **usual | options)
        )

    return run


def marks(path="out/marks.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False).set_index("id", drop=False)


def type_in(rows, path="out/marks.csv", **saving):
    sheet = marks()
    for user, cells in rows.items():
        sheet.loc[user, ["1a points (of 4)", "2 points (of 6)", "1a comment"]] = cells
    sheet.to_csv(path, index=False, **saving)


def test_from_marks_to_feedback_and_canvas(grade):
    grade()
    alias = marks().at["11", "alias"]
    typed = {
        "11": ["4", "5,5", "<b>Très</b>\nbien"],
        "12": ["0", "6", "=oops"],
        "13": ["2", "", ""],
    }
    type_in(typed | {"14": ["0", "0", ""]}, sep=";")
    notes = grade(marks=Path("out/marks.csv"), assignment="homework 4").notes

    rows = list(csv.reader(Path("out/canvas.csv").read_text("utf-8").splitlines()))
    assert rows[:2] == [[*IDS, "Homework 4 (77)"], ["    Points Possible", *[""] * 4, "10.00"]]
    assert rows[2] == ["Doe, Jane", "11", "0011", "u11", "A", "10"]
    assert [row[-1] for row in rows[3:]] == ["5.5", "7.50", "EX", ""] and rows[-1][0][0] != "="
    assert "yet: 3" in notes[0] and "2 of 5 students" in notes[1] and "Ill, Ida" in notes[2]

    pages = {path.stem: path.read_text() for path in Path("out/feedback").iterdir()}
    assert len(pages) == 5 and "&lt;b&gt;Très&lt;/b&gt;\nbien" in pages["doe_jane_11"]
    assert "total is 5.5 of 10, counting a bonus of 0.5 and a deduction of 1" in pages["roe_bo_12"]
    assert "BOM" in pages["roe_bo_12"] and "not marked yet" in pages["poe_al_13"]
    others = ["doe", "Doe", "identical", "bien", alias]
    assert "total is" not in pages["poe_al_13"] and not any(x in pages["roe_bo_12"] for x in others)

    grade()  # What the earlier marks gave doesn't stay beside newer files.
    assert not Path("out/canvas.csv").exists() and Path("out/previous/canvas.csv").exists()


def test_a_second_run_keeps_what_was_typed_and_adds_late_students(grade):
    grade(roster=None)
    type_in({"11": ["4", "six?", "- good"], "13": ["1", "1", ""]})
    marks().assign(grader="T. A.").to_csv("out/marks.csv", index=False)
    before = marks()
    for path in Path("in").glob("poeal*"):
        path.unlink()
    hand_in(Path("in"), "poeal_LATE_16_4_poe_al_{}.csv")  # A namesake of one who has left.
    Path("contest.yml").write_text(CONTEST.replace('"2": 6', '"2": 6, "3": 1'))
    assert "keeps the rows of poe_al" in grade(roster=None).notes[0]
    after = marks().replace("'- good", "- good")
    assert after.loc[before.index, before.columns].equals(before)
    assert after.at["16", "1a points (of 4)"] == "" and after["alias"].is_unique

    written = Path("out/marks.csv").stat().st_mtime_ns
    grade(roster=None)
    assert Path("out/marks.csv").stat().st_mtime_ns == written
    marks().iloc[:, :4].to_csv("blank.csv", index=False)
    grade(roster=None, marks=Path("blank.csv"))
    assert any("six?" in path.read_text() for path in Path("out/previous").glob("marks-*"))


def test_aliases_last_and_need_the_grader_s_secret(grade):
    grade()
    grade(out=Path("elsewhere"))
    assert marks()["alias"].equals(marks("elsewhere/marks.csv")["alias"])
    TRUTH[::-1].to_csv("truth.csv", index=False)
    grade()
    assert marks()["alias"].equals(marks("elsewhere/marks.csv")["alias"])
    assert len({new_alias("11", bytes([secret]), ()) for secret in range(20)}) == 20


def test_what_is_refused_changes_nothing(grade, tmp_path):
    grade()
    type_in({"11": ["4.5", "1", ""], "12": ["-1", "nan", ""]}, "mine.csv")
    Path("grades.csv").write_bytes(Path("book.csv").read_bytes())
    before = snapshot(tmp_path)
    with pytest.raises(InputError) as refusal:
        grade(marks=Path("mine.csv"))
    line = marks().index.get_loc("11") + 2
    assert f"line {line} ({marks().at['11', 'alias']}, doe_jane), column 1a points" in str(
        refusal.value
    )
    for fault in ("'4.5' is above the 4 possible", "'-1' is below 0", "'nan' is not a number"):
        assert fault in str(refusal.value)
    with pytest.raises(InputError, match="Did you mean Homework 4"):
        grade(assignment="Homework4")
    with pytest.raises(InputError, match="grades.csv is an input"):
        grade(roster=Path("grades.csv"), out=Path())
    assert snapshot(tmp_path) == before
