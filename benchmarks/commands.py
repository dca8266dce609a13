"""The commands that aren't reports, and grading beside a plain pandas loop.

With the arguments `pdf`, `html` or both, it times 500 students with such reports instead.
"""

import sys
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from timing import SCRIPTS, run, show_ratios, timed

from analysis.submissions import write_submission
from analysis.submissions.grade import grade

CASEBRIEF, ROWS = SCRIPTS / "casebrief", 32_455


def hand_in(folder: Path, students: int, rows: int) -> np.ndarray:
    """Writes truth.csv and a class's files, and returns the labels."""
    random = np.random.default_rng(0)
    chance = random.beta(0.1, 5, rows)
    y = (random.random(rows) < chance).astype(int)
    pd.DataFrame({"y": y}).to_csv(folder / "truth.csv", index=False)
    for number in range(students):
        p = chance ** random.uniform(0.8, 1.2, rows)
        write_submission(p, f"student{number}", "x", out=folder / "class")
    return y


def with_pandas(folder: Path, y: np.ndarray) -> list[tuple[float, int]]:
    """Scores only: no checks, ranks or bootstrap."""
    scores = []
    for file in folder.glob("*_1.csv"):
        labels = pd.read_csv(str(file).replace("_1.csv", "_2.csv"))["linkage"]
        cost = (labels > y).sum() + 8 * (labels < y).sum()
        scores.append((log_loss(y, pd.read_csv(file)["p"]), cost))
    return scores


def time_grading(students: int, folder: Path) -> None:
    y = hand_in(folder, students, ROWS)
    ours = timed(lambda: grade(folder / "class", folder / "truth.csv")).wall
    peer = timed(lambda: with_pandas(folder / "class", y)).wall
    show_ratios(f"Grading {students} students", ours, {"pandas, scores only": peer})
    whole = run(CASEBRIEF, "grade", "class", "--truth", "truth.csv", cwd=folder)
    print(f"casebrief grade, {students} students, with its pages: {whole}")


def time_marking(students: int, folder: Path, formats: tuple[str, ...] = ("pdf",)) -> None:
    """The whole job: a Canvas zip with each student's report and files, marks and a gradebook."""
    hand_in(folder, students, ROWS)
    run(CASEBRIEF, "render", "linkage", "-P", "trees:50", "--out", "key", cwd=folder)
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        for number in range(students):
            report = folder / "key" / f"linkage.{formats[number % len(formats)]}"
            for file in [*folder.glob(f"class/student{number}_*"), report]:
                archive.write(file, f"student{number}x_{1000 + number}_1_{file.name}")
    book = {"Student": [f"Student{number}, X" for number in range(students)]}
    book |= {"ID": range(1000, 1000 + students), "SIS Login ID": "", "Section": "A", "HW (1)": ""}
    pd.DataFrame(book).to_csv(folder / "book.csv", index=False)
    pd.DataFrame({"student": ["student0_x"], "2 points": 1}).to_csv(folder / "m.csv", index=False)
    options = ["--roster=book.csv", "--key=key/linkage.pdf", "--marks=m.csv", "--assignment=HW"]
    took = run(CASEBRIEF, "grade", "class.zip", "--truth", "truth.csv", *options, cwd=folder)
    kinds = " and ".join(formats)
    print(f"casebrief grade, {students} with {kinds} reports: {took} ({took.cpu:.0f} CPU s)")


def time_check(rows: int, folder: Path) -> None:
    hand_in(folder, 1, rows)
    files = sorted(folder.glob("class/*.csv"))
    took = run(CASEBRIEF, "check", *files, "--test", folder / "truth.csv", repeats=5)
    print(f"casebrief check, two files of {rows:,} rows: {took}")


def time_the_rest(_: int, folder: Path) -> None:
    for words in (["--help"], ["render", "linkage", "--help"], ["clean"]):
        took = run(CASEBRIEF, *words, repeats=5, CASEBRIEF_CACHE=folder)
        print(f"casebrief {' '.join(words)}: {took.wall:.2f} s")
    print(f"casebrief new: {run(CASEBRIEF, 'new', 'mine', cwd=folder).wall:.2f} s")
    sheet = run(CASEBRIEF, "render", "linkage", "--exercise", cwd=folder)
    print(f"casebrief render linkage --exercise: {sheet}")


if __name__ == "__main__":
    plan = {time_the_rest: [0], time_check: [3000, ROWS, 10 * ROWS], time_grading: [5, 50, 500]}
    if formats := tuple(sys.argv[1:]):
        plan = {partial(time_marking, formats=formats): [500]}
    for task, sizes in plan.items():
        for size in sizes:
            with TemporaryDirectory() as scratch:
                task(size, Path(scratch))
