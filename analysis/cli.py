"""The `casebrief` command. Arguments are parsed here; each command imports only what it needs."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

import click
from click import argument, option

from analysis.runtime.errors import UsageError, exit_on_mistakes

Words = tuple[str, ...]

assignments_option = option(
    "-P", "--param", "assignments", multiple=True, metavar="NAME:VALUE", help="Set a parameter."
)
to_option = option("--to", default="html,pdf", metavar="FORMATS", help="html, pdf or html,pdf.")
out_option = option("--out", type=Path, default="_output", metavar="DIR", help="Where to write.")
exercise_option = option("--exercise", is_flag=True, help="Leave out the solutions.")


def file_option(name: str, help: str, **settings: Any) -> Any:
    return option(name, type=Path, metavar="FILE", help=help, **settings)


contest_option = file_option("--contest", "Left out: the project's contest.yml, or crime linkage.")


@click.group(context_settings={"max_content_width": 100})
@click.version_option(package_name="casebrief")
def app() -> None:
    """Turn a crime data file into a report: HTML, PDF, JSON and CSV."""


@app.command(add_help_option=False)
@argument("report", required=False)
@assignments_option
@file_option("--params", "YAML for one run, or a table with one run a row.")
@option("--scheduler", metavar="ADDRESS", help="Send that table's runs to a Dask cluster.")
@to_option
@out_option
@exercise_option
@option("--help", "wants_help", is_flag=True, help="Show this, and the report's parameters.")
def render(
    report: str | None,
    assignments: Words,
    params: Path | None,
    scheduler: str | None,
    to: str,
    out: Path,
    exercise: bool,
    wants_help: bool,
) -> None:
    """Run a report, and write its pages, figures and CSVs.

    REPORT is a report's name, or a .qmd or .ipynb file.
    """
    from analysis.publish.catalogue import describe_report, list_reports
    from analysis.publish.documents import Document
    from analysis.runtime.parameters import parse_assignments

    if report is None or wants_help:
        details = describe_report(Document.open(report)) if report else list_reports()
        print(f"{click.get_current_context().get_help()}\n\n{details}" if wants_help else details)
        return
    from analysis.publish.jobs import run_jobs

    values = parse_assignments(assignments)
    run_jobs(Document.open(report), values, params, to.split(","), out, exercise, scheduler)


@app.command()
@argument("report")
@assignments_option
@option("--port", type=click.IntRange(0, 65535), default=0, help="Left out: any free one.")
@option("--no-browser", is_flag=True, help="Only print the address.")
def preview(report: str, assignments: Words, port: int, no_browser: bool) -> None:
    """Show a draft of a report's page, and renew it on each save.

    REPORT is a report's name, or a .qmd or .ipynb file. This writes no files.
    """
    from analysis.publish.documents import Document
    from analysis.publish.preview import drafts
    from analysis.runtime.parameters import parse_assignments

    browse = sys.stdout.isatty() and not no_browser
    drafts.preview(Document.open(report), parse_assignments(assignments), port, browse)


@app.command()
@argument("names", nargs=-1)
def fetch(names: Words) -> None:
    """Download public data and check it.

    NAMES are linkage and model. With none, both are downloaded.
    """
    from analysis.tables.downloads import FETCHERS

    if unknown := set(names) - FETCHERS.keys():
        raise UsageError(f"There is no {min(unknown)} to fetch. Choose from {', '.join(FETCHERS)}.")
    for name in names or FETCHERS:
        print(*FETCHERS[name](), sep="\n")


@app.command()
@argument("files", nargs=-1, required=True, type=Path)
@file_option("--test", "The test file, to count the rows against.")
@contest_option
def check(files: tuple[Path, ...], test: Path | None, contest: Path | None) -> None:
    """Tell whether contest files will be accepted, and how to mend them."""
    from analysis.submissions.check.command import check_files

    text, accepted = check_files(files, test, contest)
    print(text)
    sys.exit(0 if accepted else 1)


@app.command()
@argument("submissions", metavar="DIR", type=Path)
@file_option("--truth", "The test rows' true values.", required=True)
@file_option("--roster", "Names, and perhaps ids and sections; or a Canvas gradebook.")
@contest_option
@option("--lenient", is_flag=True, help="Repair and score a file whose faults have one reading.")
@file_option("--key", "The worked solution, as PDF or HTML, to put first in review/.")
@file_option("--marks", "The filled-in marks.csv. Writes each student's feedback.")
@option("--assignment", metavar="NAME", help="Write canvas.csv, for this column of the gradebook.")
@assignments_option
@to_option
@out_option
def grade(assignments: Words, to: str, **options: Any) -> None:
    """Score a class, gather its answers by problem, and return its marks.

    DIR is a folder or a zip of submissions. This writes grades.csv, marks.csv, review/ and two
    leaderboards.

    -P takes seed, columns.ROLE and read.OPTION, or for one file, read.roster.OPTION,
    read.truth.OPTION and read.marks.OPTION.
    """
    from analysis.publish.grading import Grading, grade_class
    from analysis.runtime.parameters import parse_assignments

    grading = Grading(formats=to.split(","), **options)
    print(grade_class(grading.with_parameters(parse_assignments(assignments))))


# Unknown options pass, so that a negative threshold gets its own message.
@app.command(context_settings={"ignore_unknown_options": True})
@argument("file", type=Path)
@argument("min_sup")
@argument("min_conf")
@file_option("--csv", "Also write the rules with their statistics.")
@option("--max-length", type=int, metavar="N", help="The most items in a set.")
@option("--closed", is_flag=True, help="List only closed itemsets.")
@option("--maximal", is_flag=True, help="List only maximal itemsets.")
@option("--items", multiple=True, metavar="A,B", help="In place of weekday,period,offence,borough.")
@option("--add", multiple=True, metavar="A,B", help="More: month, precinct, level or any column.")
@option("--weekend", is_flag=True, help="Weekend in place of weekday.")
@option("--groups", metavar="FILE", help="A table of offence and group; or level.")
@option("--since", metavar="DATE", help="The first year, month or day.")
@option("--until", metavar="DATE", help="The last year, month or day.")
@option("--baskets", is_flag=True, help="Take every line as a basket.")
@assignments_option
def rules(
    file: Path,
    min_sup: str,
    min_conf: str,
    csv: Path | None,
    closed: bool,
    maximal: bool,
    assignments: Words,
    **options: Any,
) -> None:
    """List frequent itemsets and association rules.

    FILE is a complaints export, or baskets. MIN_SUP and MIN_CONF are shares, such as 0.05.

    -P takes columns.ROLE:NAME (date, time, offence, borough, district, precinct, level),
    where.COLUMN:VALUE and read.OPTION:VALUE (encoding, dates, sheet, ragged).
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads slow the start.
    gc.disable()  # Itemsets are millions of tuples, and no cycles.
    from analysis.rules.results.listing import list_rules

    for name in ("items", "add"):
        listed = [part.strip() for given in options[name] for part in given.split(",")]
        options[name] = listed or None
    keep = "maximal" if maximal else "closed" if closed else "all"
    list_rules(file, min_sup, min_conf, keep, csv, options, list(assignments))
    gc.freeze()  # Spares the collection at exit.


@app.command()
@argument("folder", metavar="DIR", type=Path)
@option("--report", default="linkage", metavar="NAME", help="A report, blank, or a .qmd file.")
@exercise_option
@option("--source", metavar="URL", help="Where to install casebrief from, in place of a copy.")
def new(folder: Path, report: str, exercise: bool, source: str | None) -> None:
    """Start a project of your own from a report."""
    from analysis.publish.project import new_project

    print(new_project(folder, report, exercise, source))


@app.command()
def clean() -> None:
    """Empty the result cache."""
    from analysis.runtime.cache import clear_cache

    print(f"Emptied the result cache ({clear_cache() / 2**20:.1f} MB).")


def main() -> None:
    with exit_on_mistakes():
        app()
