"""The homework report's opening: its files, its settings and the student's name."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis import display
from analysis.linkage.data.simulate import simulate
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report
from analysis.submissions.contest import SAMPLE, submission_stem


class Files(NamedTuple):
    train: Path | pd.DataFrame
    test: Path | pd.DataFrame | None


INPUTS = Inputs(
    files={"train": "linkage_train.csv", "test": "linkage_test.csv"},
    sample=lambda given: Files(*simulate(given.get("seed", 0)))._asdict(),
    limits={"repeats": (1, 1000), "trees": (1, 20_000)},
)


def find_data(report: Report) -> Files:
    """The user's files, the data folder's, or a simulated sample. Checks the settings too.

    Parameters
    ----------
    report : Report
        The running report.

    Returns
    -------
    train, test : path or DataFrame
        A named tuple. `test` is None if only `train` was given.
    """
    files, given = Files(**INPUTS.find(report)), report.parameters
    if isinstance(files.train, Path) and files.train.name == f"{SAMPLE}_linkage_train.csv":
        report.simulated = True  # The series report set it from its own sample.
    submission_stem(given.get("last_name", ""), given.get("first_name", ""), report.simulated)
    return files


def header(report: Report) -> display.Prose:
    """The student's name and the files' names, under a banner if the data is simulated.

    Parameters
    ----------
    report : Report
        The running report, after `find_data`.
    """
    names = (report.parameters.get(part, "") for part in ("first_name", "last_name"))
    remedy = display.prose("For the real data, run `casebrief fetch linkage` and render again.")
    return display.header(report, author=" ".join(names).strip(), remedy=remedy)
