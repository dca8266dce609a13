"""The top of a report's first page, and the account of rows left out."""

from collections.abc import Iterable, Mapping

from analysis.display.text import Prose, callout, count, listing, paragraphs, prose
from analysis.runtime.report import Report
from analysis.tables.filters import describe_filters

# The theme folds the code in HTML, and leaves it out of the PDF, where a page holds this.
WITHOUT_CODE = Prose("::: {.without-code}\n:::")


def header(
    report: Report, *, author: str = "", remedy: str = "", notes: Iterable[str] = ()
) -> Prose:
    """The author, the input files and the filters, under a banner if the data is simulated.

    `remedy` tells the reader how to use real data. `notes` are further lines under the title.
    """
    files = [found["file"] for found in report.inputs.values()]
    filters = describe_filters(report.parameters)
    lines = [
        author and prose("**{}**", author),
        files and prose("Data: {}", listing(files)),
        filters and prose("Only rows where: {}", listing(filters)),
        *notes,
    ]
    byline = paragraphs(*lines)
    banner = None
    if report.simulated and not report.is_exercise:
        warning = "This report ran on a simulated sample. Nothing in it describes real crime."
        banner = callout("Simulated data", prose("{} {}", report.tell(warning), remedy))
    report.record()
    without_code = report.parameters.get("code") is False and WITHOUT_CODE
    return paragraphs(byline and Prose(f"::: byline\n{byline}\n:::"), banner, without_code)


def left_out(file: str, reasons: Mapping[str, int]) -> Prose:
    """One sentence on the rows of a file that weren't used, and why."""
    parts = [f"{count(rows, 'row')} ({reason})" for reason, rows in reasons.items() if rows]
    if not parts:
        return prose("No row of {} was left out.", file)
    return prose("Left out of {}: {}.", file, listing(parts))
