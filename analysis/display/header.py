"""The top of a report's first page, and the account of rows left out."""

from collections.abc import Iterable, Mapping

from analysis.display.text import Prose, callout, listing, paragraphs, prose
from analysis.runtime.report import Report
from analysis.runtime.wording import count
from analysis.tables.filters import describe_filters

# The theme folds the code in HTML, and leaves it out of the PDF, where a page holds this.
WITHOUT_CODE = Prose("::: {.without-code}\n:::")


def header(
    report: Report, *, author: str = "", remedy: str = "", notes: Iterable[str] = ()
) -> Prose:
    """Write the lines under the title, with a banner if the data is simulated.

    Parameters
    ----------
    report : Report
        Gives the input files and the filters.
    author : str
    remedy : str
        Tells the reader of a banner how to use real data.
    notes : iterable of str
        Further lines.

    Returns
    -------
    Prose
    """
    files = [found["file"] for found in report.inputs.values()]
    filters = describe_filters(report.parameters)
    lines = [
        author and prose("**{author}**", author=author),
        files and prose("Data: {files}", files=listing(files, most=6)),
        filters and prose("Only rows where: {filters}", filters=listing(filters)),
        *notes,
    ]
    byline = paragraphs(*lines)
    banner = None
    if report.simulated and not report.is_exercise:
        warning = "This report ran on a simulated sample. Nothing in it describes real crime."
        banner = callout(
            "Simulated data",
            prose("{warning} {remedy}", warning=report.tell(warning), remedy=remedy),
        )
    report.record()
    without_code = report.parameters.get("code") is False and WITHOUT_CODE
    return paragraphs(byline and Prose(f"::: byline\n{byline}\n:::"), banner, without_code)


def left_out(file: str, reasons: Mapping[str, int]) -> Prose:
    """Say which rows of a file weren't used, and why.

    Parameters
    ----------
    file : str
    reasons : mapping
        The number of rows for each reason.

    Returns
    -------
    Prose
    """
    parts = [f"{count(rows, 'row')} ({reason})" for reason, rows in reasons.items() if rows]
    if not parts:
        return prose("No row of {file} was left out.", file=file)
    return prose("Left out of {file}: {parts}.", file=file, parts=listing(parts))
