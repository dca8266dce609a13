"""What `casebrief check` tells a student about their files."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from analysis.runtime.errors import InputError
from analysis.runtime.paths import data_folders, existing_file
from analysis.submissions.check.judge import check_file
from analysis.submissions.check.layout import MAX_BYTES
from analysis.submissions.contest import Contest, ContestSource, read_contest
from analysis.tables.layout import find_layout
from analysis.tables.options import ReadOptions


def count_test_rows(test: Path | None, contest: Contest) -> int | None:
    """The rows of the given test file, or of the contest's; None if there is neither."""
    if test is None and contest.test:
        usual = (folder / contest.test for folder in [*data_folders(), contest.path.parent])
        test = next((path for path in usual if path.is_file()), None)
    if test is None:
        return None
    layout = find_layout(existing_file(test, "test file"), ReadOptions())
    return sum(1 for _ in layout.rows(Counter()))


def check_files(
    files: Iterable[Path], test: Path | None = None, contest: ContestSource = None
) -> tuple[str, bool]:
    """Every file's faults and warnings as text, and whether all the files will be accepted."""
    terms = read_contest(contest)
    rows, lines, accepted = count_test_rows(test, terms), [], True
    for given in files:
        try:
            with existing_file(given).open("rb") as file:
                verdict = check_file(given.name, file.read(MAX_BYTES + 1), rows, contest=terms)
        except InputError as error:
            lines.append(str(error))
            accepted = False
            continue
        passes = "will be accepted" if rows else "has the right format"
        lines.append(f"{given} {passes if verdict.accepted else 'will NOT be accepted'}.")
        lines += [f"  Fault: {fault}" for fault in verdict.faults]
        lines += [f"  Warning: {warning}" for warning in verdict.warnings]
        accepted &= verdict.accepted
    if rows is None:
        remedies = [terms.data_remedy] * bool(terms.test) + ["Add --test FILE"]
        remedy = ", or ".join(remedies).replace("or Add", "or add")
        lines.append(f"The rows were not counted, because no test file was found. {remedy}.")
    return "\n".join(lines), accepted
