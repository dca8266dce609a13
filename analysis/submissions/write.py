"""Write a contest's files from a student's predictions."""

import csv
import io
import warnings
from collections.abc import Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.runtime.errors import InputError
from analysis.runtime.outputs import deliver
from analysis.runtime.paths import working_dir
from analysis.runtime.wording import in_words
from analysis.submissions.check.judge import check_content
from analysis.submissions.check.plausibility import MARGIN
from analysis.submissions.contest import (
    DEFAULT_FILE,
    Column,
    Contest,
    ContestSource,
    Part,
    find_contest_file,
    read_contest,
    submission_stem,
)


@dataclass(frozen=True)
class Submission:
    """What `write_submission` wrote. It shows its message at the end of a cell.

    Attributes
    ----------
    message : str
        What was written, with any warning. With no `files`, how to get them.
    files : tuple of str
    rows : int
    links : int
        The rows labelled positive, in a contest with a column of two classes.
    warnings : tuple of str
        Signs that the entry, though well formed, will score very badly.
    """

    message: str
    files: tuple[str, ...] = ()
    rows: int = 0
    links: int = 0
    warnings: tuple[str, ...] = ()

    def _repr_markdown_(self) -> str:
        from analysis.display.text import escape

        return escape(self.message)


def write_submission(
    p: Any,
    last_name: str = "",
    first_name: str = "",
    *,
    test: Sized | None = None,
    threshold: float | None = None,
    out: str | Path | None = None,
    contest: ContestSource = None,
) -> Submission:
    """Write a contest's files, and check them as the grader will.

    Parameters
    ----------
    p : array, DataFrame or mapping
        One prediction for each test row. If the contest wants several columns, give each by
        name. Labels that are left out come from the probabilities, which are kept between 1e-6
        and 1 - 1e-6.
    last_name, first_name : str
        They go into the files' names.
    test : sized, optional
        The test table, to check the number of rows against.
    threshold : float, optional
        A probability above it is labelled positive. By default it follows from the contest's
        costs: 1/9 for crime linkage.
    out : path, optional
        By default the files go beside the running report's pages, or to the current folder.
    contest : path or Contest, optional
        Left out, it is the project's contest.yml, or else the crime linkage contest.

    Returns
    -------
    Submission

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     written = write_submission([0.01, 0.2, 0.03], "Doe", "Jane", out=folder)
    >>> written.files, written.links
    (('doe_jane_1.csv', 'doe_jane_2.csv'), 1)
    """
    from analysis.runtime.report import Report

    report = Report.running
    document = report.document if report else None
    terms = read_contest(contest or find_contest_file(document) or DEFAULT_FILE)
    if report and terms.path != DEFAULT_FILE:
        report.note_input("contest", terms.path)
    simulated = bool(report and report.simulated)
    stem = submission_stem(last_name, first_name, simulated, terms.data_remedy)
    if report and (stem is None or (test is not None and not len(test))):
        needs = [] if stem else ["-P last_name:NAME -P first_name:NAME"]
        needs += ["-P test:FILE"] if test is not None and not len(test) else []
        wanted = {1: "it", 2: "both"}.get(len(terms.parts), "them")
        return Submission(
            report.tell(f"No CSV was written. To get {wanted}, add {' '.join(needs)}.")
        )
    if stem is None:
        raise InputError("write_submission needs last_name and first_name, to name the files.")

    predictions = _all_columns(p, terms, threshold)
    files, alarms = {}, []
    for part in terms.parts:
        name = part.file_name(stem)
        files[name] = _file_content(part, predictions)
        rows = None if test is None else len(test)
        verdict = check_content(files[name], part, terms, rows, warn=True)
        if verdict.faults:
            raise InputError(f"{name} would be refused: {verdict.faults[0]}")
        alarms += [f"Warning: in {name}, {finding}" for finding in verdict.warnings]
    if report and out is None:
        report.write(files)
    else:
        deliver(files, working_dir() / (out or "."))
    for alarm in alarms:
        if report:
            report.tell(alarm)
        else:
            warnings.warn(alarm.removeprefix("Warning: "), stacklevel=2)
    return _describe(tuple(files), predictions, terms, tuple(alarms))


def _describe(
    files: tuple[str, ...],
    predictions: dict[str, list[Any]],
    terms: Contest,
    alarms: tuple[str, ...],
) -> Submission:
    rows, links = len(next(iter(predictions.values()))), 0
    each = " each" * (len(files) > 1)
    sentences = [f"Wrote {in_words(files)}, with {rows:,} rows{each}. The format passes the check."]
    for column in _columns(terms):
        if column.kind == "label" and len(column.score.classes) == 2:
            positive = column.score.classes[1]
            links = predictions[column.name].count(positive)
            sentences.append(f"The column {column.name} is {positive} in {links:,} of them.")
    return Submission(" ".join([*sentences, *alarms]), files, rows, links, alarms)


def _columns(contest: Contest) -> list[Column]:
    return list({each.name: each for part in contest.parts for each in part.columns}.values())


def _all_columns(p: Any, contest: Contest, threshold: float | None) -> dict[str, list[Any]]:
    """Every column of the contest's files, as plain values."""
    columns = _columns(contest)
    chances = [each for each in columns if each.kind == "probability"]
    derivable = {
        each.name: chance.name
        for each in columns
        for chance in chances
        if each.kind == "label" and each.score.truth == chance.score.truth
    }
    needed = [each.name for each in columns if each.name not in derivable]
    given = _by_name(p, needed)
    values = {each.name: _checked(given[each.name], each) for each in columns if each.name in given}
    for column in columns:
        if column.name not in values:
            cut = column.score.threshold if threshold is None else threshold
            source = values[derivable[column.name]]
            values[column.name] = [column.score.classes[int(chance > cut)] for chance in source]
    if len(set(map(len, values.values()))) > 1:
        lengths = in_words(f"{name} has {len(each):,}" for name, each in values.items())
        raise InputError(f"The columns need one value for each test row, but {lengths}.")
    return values


def _by_name(p: Any, needed: list[str]) -> Any:
    import numpy as np

    is_table = hasattr(p, "columns") or isinstance(p, dict)
    if is_table and all(name in p for name in needed):
        return {name: p[name] for name in p}
    # Only unnamed columns are taken by their order: names that differ may be in any.
    if len(needed) == 1 and not isinstance(p, dict):
        return {needed[0]: p}
    if not is_table and np.shape(p)[1:] == (len(needed),):
        return dict(zip(needed, np.transpose(p), strict=True))
    raise InputError(f"Give a DataFrame or a dict with the columns {in_words(needed)}.")


def _checked(given: Any, column: Column) -> list[Any]:
    import numpy as np

    name, is_chance = column.name, column.kind == "probability"
    try:
        values = np.asarray(given, dtype=object if column.kind == "label" else float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from None
    if values.shape[1:] not in ((), (1,)) or values.ndim == 0:
        example = "predict_proba(X)[:, 1]" if is_chance else "predict(X)"
        raise InputError(
            f"{name} has the shape {values.shape}. Give one {column.kind} for each test row, "
            f"such as {example}."
        )
    values = values.ravel()
    if column.kind == "label":
        return [_as_class(value, column.score.classes) for value in values.tolist()]
    allowed = (values >= 0) & (values <= 1) if is_chance else np.isfinite(values)
    if (outside := np.flatnonzero(~allowed)).size:
        wanted = "a probability from 0 to 1" if is_chance else "a finite number"
        raise InputError(f"{name}[{outside[0]}] is {values[outside[0]]}, not {wanted}.")
    return (values.clip(MARGIN, 1 - MARGIN) if is_chance else values).tolist()


def _as_class(value: Any, classes: tuple[str, ...]) -> str:
    """True and 1.0 both mean the class 1."""
    text = str(value)
    return (
        text if text in classes else {"True": "1", "False": "0"}.get(text, text.removesuffix(".0"))
    )


def _file_content(part: Part, predictions: dict[str, list[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(part.header)
    writer.writerows(zip(*(predictions[name] for name in part.header), strict=True))
    return text.getvalue().encode()
