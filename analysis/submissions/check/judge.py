"""Every fault in one file's name and content."""

import csv
import operator

from analysis.runtime.wording import in_words
from analysis.submissions.check.findings import Finding, Verdict
from analysis.submissions.check.layout import Cells, any_cells, plain_cells, text_lines
from analysis.submissions.check.plausibility import warnings_about
from analysis.submissions.check.values import FloatParser, diagnose, parse, python_floats
from analysis.submissions.contest import SAMPLE, Contest, ContestSource, Part, read_contest
from analysis.submissions.contest.names import PLACEHOLDER


def check_file(
    name: str, content: bytes, rows: int | None, *, contest: ContestSource = None
) -> Verdict:
    r"""Find every fault in a file's name and content, and warn of an entry that looks ruinous.

    Parameters
    ----------
    name : str
        The file's name, which says which of the contest's files it is.
    content : bytes
    rows : int or None
        The test file's number of rows, if known.
    contest : path or Contest, optional
        Left out, it is the project's contest.yml, or else the crime linkage contest.

    Returns
    -------
    Verdict

    Examples
    --------
    >>> print(*check_file("doe_jane_2.csv", b"linkage\n0\n1.0\n", 2).faults)
    line 3: the value '1.0' is not an integer. Write 1 and 0: astype(int), or as.integer() in R.
    """
    terms = read_contest(contest)
    part = terms.part_meant(name) or terms.part_headed(content) or terms.parts[0]
    verdict = check_content(content, part, terms, rows, warn=True)
    verdict.faults[:0] = name_faults(name, part, terms)
    if part.student_in(name) == PLACEHOLDER:
        remedy = f"Put your own name in place of {PLACEHOLDER}"
        verdict.warnings.append(Finding("the file has nobody's name", remedy))
    return verdict


def name_faults(name: str, part: Part, contest: Contest) -> list[Finding]:
    """What is wrong with the name of a file that is taken for `part`."""
    if name.lower() in (each.file_name(SAMPLE).lower() for each in contest.parts):
        problem = "this file comes from the simulated sample and is not for submission"
        return [Finding(problem, f"{contest.data_remedy}, and render again with your name")]
    if contest.part_named(name) == part:
        return []
    remedy = f"Use {in_words((each.file_name() for each in contest.parts), 'or')}"
    return [Finding("the file's name is wrong", remedy, repair=f"took it for {part.file_name()}")]


def check_content(
    content: bytes,
    part: Part,
    contest: Contest,
    rows: int | None,
    floats: FloatParser = python_floats,
    warn: bool = False,
) -> Verdict:
    """Every fault in the content of one of a contest's files."""
    verdict = Verdict()
    lines = text_lines(content, verdict)
    if not lines:
        return verdict
    cells = plain_cells(lines, part)
    values = _parse_columns(cells, floats) if cells else [None]
    if cells is None or None in values:
        try:
            cells = any_cells(lines, part, contest, rows, verdict)
        except csv.Error:
            verdict.fault("a line is far too long", "Write one test row on each line")
            return verdict
        values = _parse_columns(cells, floats)

    columns = {}
    for column, texts, numbers in zip(cells.part.columns, cells.columns, values, strict=True):
        if numbers is None:
            numbers = diagnose(texts, cells.first_line, column, verdict, named=len(values) > 1)
        if numbers is not None:
            columns[column.name] = numbers
            verdict.warnings += warnings_about(numbers, column, cells.first_line) if warn else []

    for score in cells.part.scores:
        if score.metric == "coverage" and columns.keys() >= set(score.columns):
            lower, upper = score.columns
            crossed = map(operator.gt, columns[lower], columns[upper])
            if at := [line for line, wrong in enumerate(crossed, cells.first_line) if wrong]:
                verdict.fault(f"{lower} is above {upper}", "Sort each row's two bounds", at)
    _count_rows(len(cells.columns[0]), rows, verdict)
    verdict.columns = columns if verdict.repairable else None
    return verdict


def _parse_columns(cells: Cells, floats: FloatParser) -> list:
    pairs = zip(cells.columns, cells.part.columns, strict=True)
    return [parse(texts, column, floats) for texts, column in pairs]


def _count_rows(found: int, rows: int | None, verdict: Verdict) -> None:
    if found != rows and (rows is not None or not found):
        counted = "is 1 row" if found == 1 else f"are {found:,} rows"
        expected = f", and the test file has {rows:,}" if rows else ""
        verdict.fault(f"there {counted}{expected}", "Write one row for each test row, in its order")
