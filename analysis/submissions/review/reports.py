"""Choose and read each student's report, and cut it into answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from analysis.runtime.wording import in_words
from analysis.submissions.check.layout import MAX_BYTES
from analysis.submissions.review.anonymity import Disguise
from analysis.submissions.review.html_reading import HtmlReport, read_html
from analysis.submissions.review.pdf_cutting import Cut, cut_pdf
from analysis.submissions.review.pdf_reading import PdfReport, read_pdf
from analysis.submissions.review.sections import (
    BANNER,
    WHOLE_REPORT,
    enclosing,
    flags_in,
    split,
    usual_problems,
)
from analysis.submissions.review.workers import Failed, Workers
from analysis.submissions.students.owners import REPORTS
from analysis.submissions.students.uploads import Unreadable, Upload

MOST_TRIED = 6  # of one student's reports
NO_REPORT = "No report was handed in."
UNREADABLE = "The report can't be read"


@dataclass(frozen=True)
class Report:
    """One student's report, or the key. Without `content`, `flags` say why there is none."""

    alias: str
    folder: Path
    upload: Upload | None = None
    content: PdfReport | HtmlReport | None = None
    flags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    """`pieces` are the files that show it. `flags` concern this problem alone."""

    pieces: list[Path]
    flags: list[str]


def candidates(uploads: Sequence[Upload]) -> list[Upload]:
    """The files that may be a student's report: PDFs first, and of them the latest."""
    reports = [each for each in uploads if each.suffix in REPORTS and each.name != "link.html"]
    return sorted(reports, key=lambda each: (each.suffix == ".pdf", each.version), reverse=True)


def read_report(
    uploads: Sequence[Upload],
    disguise: Disguise,
    problems: Sequence[str],
    folder: Path,
    workers: Workers,
) -> Report:
    """Of several files, the first that has every problem, or else the one that has most."""
    folder.mkdir()
    possible, read, faults = candidates(uploads), [], []
    for number, upload in enumerate(possible[:MOST_TRIED]):
        try:
            content = _read(upload, disguise, folder / str(number), workers)
        except (Failed, Unreadable) as error:
            faults.append(f"{UNREADABLE} as {upload.suffix[1:].upper()}: {error}.")
            continue
        found = (
            split(content.sections, problems) if problems else usual_problems([content.sections])
        )
        read.append((len(found), upload, content))
        if found and len(found) >= len(problems):
            break
    if not read:
        tried = possible[0] if possible else None
        return Report(disguise.alias, folder, tried, flags=faults[:1] or [NO_REPORT])

    _, upload, content = max(read, key=lambda each: each[0])
    flags = list(content.flags)
    if any(BANNER.search(section.text) for section in content.sections):
        flags.append("The report ran on simulated data.")
    stem = Path(upload.name).stem
    if others := [each.name for each in possible if Path(each.name).stem != stem]:
        flags.append(f"Also handed in, and not shown: {disguise.hide(in_words(others, most=3))}.")
    return Report(disguise.alias, folder, upload, content, flags)


def _read(
    upload: Upload, disguise: Disguise, folder: Path, workers: Workers
) -> PdfReport | HtmlReport:
    content = upload.read()
    if len(content) > MAX_BYTES:
        raise Failed(f"it is larger than {MAX_BYTES // 2**20} MB")
    if upload.suffix == ".pdf":
        return workers.call(read_pdf, content, disguise)
    return workers.call(read_html, content, disguise, folder)


def cut_report(
    report: Report, problems: Sequence[str], suffix: str, workers: Workers
) -> tuple[dict[str, Answer], list[str]]:
    """Each problem's answer, for a document with this suffix, and the flags of the whole report."""
    nothing = {problem: Answer([], []) for problem in problems}
    if report.content is None or report.upload is None:
        return nothing, report.flags
    sections = report.content.sections
    found = split(sections, problems)
    chosen = {problem: found.get(problem) or enclosing(sections, problem) for problem in problems}
    texts = {problem: "\n".join(sections[at].text for at in own) for problem, own in chosen.items()}

    flags = list(report.flags)
    if not found and list(problems) != [WHOLE_REPORT]:
        flags.append("The report can't be split by problem, so more than the answer is shown.")
    elsewhere = set(range(len(sections))).difference(*found.values())
    outside = flags_in("\n".join(sections[at].text for at in sorted(elsewhere)))
    flags += [f"{flag[:-1]} outside the problems." if found else flag for flag in outside]
    missing = ["No heading was found for this problem, so more is shown."] * bool(found)
    own_flags = {each: flags_in(texts[each]) if each in found else missing for each in problems}

    if isinstance(report.content, HtmlReport):
        pieces = {each: [report.content.pieces[at] for at in own] for each, own in chosen.items()}
    else:
        pieces = {
            each: [report.folder / f"answer-{at}{suffix}"] for at, each in enumerate(problems)
        }
        cuts = [
            Cut(
                [strip for at in own for strip in report.content.strips[at]],
                title(report.alias, problem),
                flags + own_flags[problem],
                texts[problem],
                pieces[problem][0],
            )
            for problem, own in chosen.items()
        ]
        try:
            workers.call(cut_pdf, report.upload.read(), report.content, cuts)
        except (Failed, Unreadable) as error:
            return nothing, [f"{UNREADABLE} as PDF: {error}."]
    return {problem: Answer(pieces[problem], own_flags[problem]) for problem in problems}, flags


def title(alias: str, problem: str) -> str:
    return f"{alias}: {problem}"
