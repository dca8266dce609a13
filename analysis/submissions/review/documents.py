"""One document for each problem, with every student's answer to it."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pikepdf

from analysis.runtime.errors import InputError
from analysis.submissions.review.anonymity import Disguise
from analysis.submissions.review.html_reading import HtmlReport
from analysis.submissions.review.pdf_cutting import add_page
from analysis.submissions.review.reports import (
    Answer,
    Report,
    candidates,
    cut_report,
    read_report,
    title,
)
from analysis.submissions.review.sections import WHOLE_REPORT, usual_problems
from analysis.submissions.review.workers import Workers, start_workers
from analysis.submissions.students.owners import REPORTS
from analysis.submissions.students.student import Student
from analysis.submissions.students.uploads import Upload, opener_of
from analysis.submissions.templates import template

# Wraps some work, to show progress: the results, what is being done, and how many there will be.
Track = Callable[[Iterable[Any], str, int], Iterable[Any]]
KEY = "Key"


@dataclass(frozen=True)
class Review:
    """`files` is the folder review/. `reports` and `flags` have an entry for each student."""

    problems: list[str]
    files: dict[str, Path]
    reports: list[str]
    flags: list[list[str]]


@dataclass(frozen=True)
class Shown:
    """One report in one problem's document."""

    alias: str
    flags: list[str]
    pieces: list[Path]

    def markup(self) -> Iterator[str]:
        return (piece.read_text(encoding="utf-8") for piece in self.pieces)


def review_reports(
    students: Sequence[Student],
    aliases: Sequence[str],
    listed: Sequence[str],
    key: Path | None,
    folder: Path,
    track: Track,
) -> Review:
    """Write the documents into `folder`. With no problems `listed`, the reports' own are taken."""
    if not key and not any(candidates(student.uploads) for student in students):
        return Review([*listed] or [WHOLE_REPORT], {}, [""] * len(students), [[] for _ in students])

    with start_workers() as workers:

        def read(number: int) -> Report:
            student = students[number]
            names = student.written_name, student.name, student.file_name
            disguise = Disguise(aliases[number], names)
            return read_report(student.uploads, disguise, listed, folder / str(number), workers)

        keys = [_read_key(key, listed, folder / KEY, workers)] if key else []
        reading = workers.map(read, range(len(students)))
        reports: list[Report] = [*keys, *track(reading, "Reading reports", len(students))]
        problems = [*listed] or _problems_of(keys) or _problems_of(reports) or [WHOLE_REPORT]
        # A PDF page can be shown in HTML as a picture, but HTML can't go into a PDF.
        has_html = any(isinstance(report.content, HtmlReport) for report in reports)
        suffix = ".html" if has_html else ".pdf"
        cutting = workers.map(lambda each: cut_report(each, problems, suffix, workers), reports)
        cut = list(track(cutting, "Cutting out answers", len(reports)))

    # Aliases give the order, since the order of names would give them away.
    order = sorted(range(len(reports)), key=lambda at: (at >= len(keys), reports[at].alias))
    files = {}
    for problem in track(problems, "Writing review/", len(problems)):
        shown = []
        for at in order:
            answers, flags = cut[at]
            answer = answers[problem]
            shown.append(Shown(reports[at].alias, flags + answer.flags, answer.pieces))
        name = re.sub(r"[^\w.-]+", "-", problem).strip("-.") + suffix
        files[f"review/{name}"] = folder / name
        (_write_html if has_html else _write_pdf)(problem, shown, folder / name)

    sources = [report.upload.source if report.upload else "" for report in reports[len(keys) :]]
    return Review(problems, files, sources, [_all_flags(*each) for each in cut[len(keys) :]])


def _read_key(key: Path, problems: Sequence[str], folder: Path, workers: Workers) -> Report:
    if key.suffix.lower() not in REPORTS:
        raise InputError(f"The key {key.name} must be PDF or HTML. Render it first.")
    upload = Upload(key.name, key.name, opener_of(key))
    report = read_report([upload], Disguise(KEY), problems, folder, workers)
    if report.content is None:
        raise InputError(f"{key.name}: {report.flags[0]}")
    return report


def _problems_of(reports: Sequence[Report]) -> list[str]:
    return usual_problems([report.content.sections for report in reports if report.content])


def _all_flags(answers: dict[str, Answer], flags: list[str]) -> list[str]:
    own = (f"{problem}: {flag}" for problem, answer in answers.items() for flag in answer.flags)
    return [*flags, *own]


def _write_html(problem: str, shown: list[Shown], target: Path) -> None:
    template("review.html").stream(problem=problem, answers=shown).dump(str(target), "utf-8")


def _write_pdf(problem: str, shown: list[Shown], target: Path) -> None:
    with pikepdf.new() as document, ExitStack() as opened:
        bookmarks = []
        for each in shown:
            start = len(document.pages)
            for piece in each.pieces:  # From memory, since a system limits its open files.
                answer = opened.enter_context(pikepdf.open(io.BytesIO(piece.read_bytes())))
                document.pages.extend(answer.pages)
            if len(document.pages) == start:
                add_page(document, [title(each.alias, problem), *each.flags])
            bookmarks.append(
                pikepdf.OutlineItem(each.alias + " (flagged)" * bool(each.flags), start)
            )
        with document.open_outline() as outline:
            outline.root.extend(bookmarks)
        document.Root.PageMode = pikepdf.Name.UseOutlines
        document.Root.PageLayout = pikepdf.Name.OneColumn
        document.docinfo["/Title"] = f"Answers to {problem}"
        document.save(target)
