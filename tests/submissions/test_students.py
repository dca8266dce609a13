"""Nobody is misgraded. File names and gradebooks are in the forms of Canvas's source."""

import shutil
import zipfile

import pytest

from analysis.submissions.contest import DEFAULT_FILE
from analysis.submissions.grade import grade
from analysis.submissions.students.sections import choose_sections
from tests.submissions.course import TRUTH, entry, gradebook, graded, hand_in

UUID = "0b9e1c3a-7d2f-4e61-9a55-123456789012"


@pytest.mark.parametrize(
    ("cells", "listed", "chosen"),
    [
        (["Lecture 1 and Lab 7", "Lecture 1", "Lecture 1", "Lab 7"], [], "Lecture 1"),
        (["Lecture 1 and Lab 7", "Lecture 1", "Lecture 1", "Lab 7"], ["lab 7"], "Lab 7"),
        (["Lab 7 and Lecture 1", "Lab 8 and Lecture 1"], [], "Lecture 1"),
        (["Lab 1, Lab 2, and Lecture", "Lecture", "Lab 2", "Lecture"], [], "Lecture"),
        (["Honors and Lecture", "Lecture"], [], "Lecture"),
        (["Law and Society", "Law and Order", "Lab 1"], [], "Law and Society"),
        (["Law and Society"] * 4 + ["Law"] * 9, [], "Law and Society"),
        (["Law and Society", "Law"], ["Law and Society"], "Law and Society"),
        (["Lab 7 and Law and Society", "Law and Society"], [], "Law and Society"),
        (["Fall 2026, Section 1", "Fall 2026, Section 2"], [], "Fall 2026, Section 1"),
    ],
)
def test_the_section_that_counts(cells, listed, chosen):
    assert choose_sections(cells, listed)[cells[0]] == chosen


def test_two_sections_are_no_way_to_the_bonus(tmp_path):
    sections = ["Lecture 1"] * 3 + ["Lecture 1 and Lab 7"]
    for number, name in enumerate("abcd", 1):
        hand_in(tmp_path, f"{name}_x_{{}}.csv", number / 10, number)
    last = graded(tmp_path, {"name": [f"{n}, x" for n in "abcd"], "section": sections}).iloc[-1]
    assert last[["section", "sections", "cost_rank", "bonus"]].tolist() == [*sections[2:], 4, 0]


def test_every_form_of_name_in_a_canvas_zip(tmp_path):
    folder = tmp_path / "in"
    hand_in(folder, "doejane_11_101_Doe_Jane_{}.csv", alarms=1)
    hand_in(folder, "roebo_12_102_roe_bo_{}-7.csv", alarms=9)
    hand_in(folder, f"roebo_12_103_roe_bo_{{}}-{UUID}.csv", alarms=2)
    hand_in(folder, "शर्माप्रिया_13_104_sharma_priya_{}.csv", alarms=3)
    (folder / "nu\u0301n\u0303ezjose\u0301_14_105_nunez_jose_1.csv").write_bytes(entry()[1])
    (folder / "núñezjosé_14_106_Núñez_José_2.csv").write_bytes(entry(alarms=4)[2])
    hand_in(folder, "poeal_15_107_lastname_firstname_{}.csv", alarms=5)
    with zipfile.ZipFile(folder / "zipzoe_LATE_16_108_hw.zip", "w") as own:
        for part, content in entry(alarms=6).items():
            own.writestr(f"_output/zip_zoe_{part}.csv", content)
        own.writestr("data/linkage_test.csv", "x\n1\n")
        own.writestr("_output/previous/zip_zoe_2.csv", "linkage\n")
    (folder / "slowsam_LATE_17_109_linkage.pdf").write_bytes(b"%PDF")
    hand_in(folder, "goneguy_99_110_idle_ida_{}.csv", alarms=0)  # Dropped, and misnamed.
    names = ["Doe, Jane", "Roe, Bo", "शर्मा, प्रिया", "Núñez, José", "Poe, Al", "Zip, Zoe"]
    names += ["Slow, Sam", "Idle, Ida"]
    book = gradebook(tmp_path / "book.csv", [(n, at, "A", "") for at, n in enumerate(names, 11)])

    archive = shutil.make_archive(tmp_path / "submissions", "zip", folder)
    rows = grade(archive, TRUTH, book).rows.set_index("id").sort_index()
    assert rows.index.tolist() == [*map(str, range(11, 19)), "99"]
    assert rows["cost"].iloc[:6].tolist() == [1, 2, 3, 4, 5, 6]
    assert rows["accepted_1"].iloc[:6].all() and rows["late"].iloc[5:7].all()
    assert rows.loc[["14", "15"], "student"].tolist() == ["nunez_jose", "poe_al"]
    assert rows.at["17", "problems"] == "File 1: not handed in. File 2: not handed in."
    assert rows.at["18", "problems"] == "Handed in nothing."
    assert rows.at["99", "bonus"] == 0 and "not on the roster" in rows.at["99", "problems"]
    without_roster = grade(archive, TRUTH).rows
    assert len(without_roster) == 8 and "lastname" not in " ".join(without_roster["student"])


def test_a_quiz_s_zip(tmp_path):
    for number, name in enumerate(["doe_jane123", "roe_bo124", "tester_27125"]):
        hand_in(
            tmp_path, f"{name}_question_45_67{number}_lastname_firstname_{{}}.csv", alarms=number
        )
    assert graded(tmp_path)["cost"].tolist() == [0, 1, 2]
    roster = {"name": ["Doe, Jane", "Roe, Bo", "Tester, 27"], "id": [123, 124, 125]}
    assert graded(tmp_path, roster)[["id", "cost_rank"]].to_numpy().tolist() == [
        ["123", 1],
        ["124", 2],
        ["125", 3],
    ]


def test_files_collected_by_hand(tmp_path):
    hand_in(tmp_path, "doe_jane_{}.csv", alarms=9)
    hand_in(tmp_path, f"doe_jane_{{}}-{UUID}.csv", alarms=1)
    hand_in(tmp_path, "Bo Roe/lastname_firstname_{}.csv", alarms=2)
    hand_in(tmp_path, "previous/old_one_{}.csv")
    hand_in(tmp_path, "lastname_firstname_{}.csv")
    for name in ("HW4 Sam Slow.pdf", "syllabus.pdf"):
        (tmp_path / name).write_bytes(b"%PDF")
    roster = tmp_path / "roster.csv"
    roster.write_bytes(
        "last_name,first_name\nDoe,Jane\nRoe,Bo\nSlow,Sam\nSum,Zoë\n".encode("cp1252")
    )
    grades = grade(tmp_path, TRUTH, roster, read={"roster.encoding": "cp1252"})
    rows = grades.rows.set_index("student")
    assert rows["cost_rank"].dropna().to_dict() == {"doe_jane": 1, "roe_bo": 2}
    assert rows.index[rows["problems"] == "Handed in nothing."].tolist() == ["sum_zoe"]
    assert "old_one" not in rows.index and rows.at["lastname_firstname", "bonus"] == 0


def test_lenient_repairs_only_what_has_one_reading(tmp_path):
    terms = tmp_path / "terms.yml"
    terms.write_text(DEFAULT_FILE.read_text().replace("deduction: 0", "deduction: 0.25"))
    clean = entry(alarms=3)
    lines = clean[1].splitlines()
    indexed = [b"%d,%s" % pair for pair in enumerate(lines[1:])]
    classes = {
        "bom": {1: b"\xef\xbb\xbf" + clean[1], 2: clean[2].replace(b"1\n", b"1.0\n")},
        "clean": clean,
        "index": {1: b"\n".join([b",p", *indexed]), 2: clean[2]},
        "short": {1: b"\n".join([b",p", *indexed[:-1]]), 2: clean[2]},
        "shuffled": {1: b"\n".join([b",p", *indexed[::-1]]), 2: clean[2]},
        "swapped": {1: clean[2], 2: clean[1]},
    }
    for name, files in classes.items():
        for part, content in files.items():
            (tmp_path / f"{name}_x_{part}.csv").write_bytes(content)
    strict = graded(tmp_path, contest=terms)
    assert strict["log_loss"].count() == 1 and not strict["deduction"].any()
    rows = graded(tmp_path, contest=terms, lenient=True)
    assert rows["accepted_1"].tolist() == [True, True, True, False, False, True]
    assert rows["log_loss"].nunique() == 1 and set(rows["cost"]) == {3}
    assert rows["deduction"].tolist() == [0.5, 0, 0.25, 0, 0, 0.5]
    assert "BOM" in rows["repairs"][0] and "'1.0' as 1" in rows["repairs"][0]
    assert "index column" in rows["problems"][2]
