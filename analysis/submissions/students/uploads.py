"""The files that a class handed in, and what their names say. A zip is never unpacked to disk."""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from analysis.runtime.errors import InputError
from analysis.runtime.ledger import PREVIOUS
from analysis.submissions.check.layout import MAX_BYTES
from analysis.submissions.contest import Contest

Opener = Callable[[], IO[bytes]]

MAX_FILES, MAX_IN_STUDENTS_ZIP = 50_000, 2000
UTF8_NAMES = 0x800  # A zip member's flag.
# The forms are those of Canvas's ContentZipper and QuizSubmissionZipper. Anonymous grading leaves
# out the name, and a name keeps its combining marks, which \w doesn't match.
SUBMITTER = r"(?:(?P<who>[^\s.]*?)_)??(?P<late>LATE_|late_)?(?P<user>anon_[A-Za-z0-9]+|\d+)"
CANVAS_FORMS = [
    re.compile(r"(?P<who>[-\w]*?)(?P<user>\d+)_question_\d+_(?P<file>\d+)_(?P<name>.+)"),
    re.compile(rf"{SUBMITTER}_(?P<file>\d+)_(?P<name>.+)"),
    re.compile(rf"{SUBMITTER}_(?P<name>(?:text|link)\.html)"),
]
# To a name that it has seen, Canvas adds -1 to -7, and from then on a UUID. A browser adds (1).
COPY_MARK = re.compile(
    r"(.+?)(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-(\d{1,9})| ?\((\d{1,9})\))"
)
AFTER_THE_NUMBERED = 8
OWN_FILES = re.compile(r"(grades|marks|canvas)\.csv|leaderboard(-posted)?\.\w+")
LITTER_FOLDERS = ("__MACOSX", PREVIOUS, "site-packages")


class Unreadable(Exception):
    """A file, or a member of a zip, whose bytes can't be had."""


@dataclass(frozen=True)
class Upload:
    """`name` is the file's name as its student gave it. A larger `version` is later."""

    source: str
    name: str
    open: Opener
    user_id: str = ""
    canvas_name: str = ""
    late: bool = False
    version: tuple[int, ...] = ()

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def folders(self) -> list[PurePosixPath]:
        """The folders and zips around it, from the nearest outward. The top is only the nearest."""
        parents = list(PurePosixPath(self.source).parents)
        return parents[:-1] or parents

    def read(self) -> bytes:
        """At most one byte past the limit, whatever a zip claims about the size."""
        try:
            with self.open() as file:
                return file.read(MAX_BYTES + 1)
        except Exception as error:  # Each of a zip's compressions has errors of its own.
            raise Unreadable(f"it can't be read ({error})") from None


@contextmanager
def open_uploads(
    source: Path, contest: Contest, ignore: Collection[Path] = ()
) -> Iterator[list[Upload]]:
    """The files in a folder, at any depth, or in a zip, and those in each student's own zip."""
    if source.is_dir():
        paths = (path for path in source.rglob("*") if path.is_file())
        files = (
            (path.relative_to(source).as_posix(), opener_of(path))
            for path in paths
            if path.resolve() not in ignore
        )
        yield _uploads(files, contest)
        return
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, zipfile.BadZipFile):
        fault = "is neither a folder nor a whole zip file" if source.exists() else "does not exist"
        raise InputError(f"{source} {fault}.") from None
    with archive:
        members = _members(archive)
        yield _uploads(((name, partial(archive.open, each)) for name, each in members), contest)


def opener_of(path: Path) -> Opener:
    return lambda: path.open("rb")


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & UTF8_NAMES:
            with suppress(UnicodeError):  # Many archivers write UTF-8 and don't say so.
                name = name.encode("cp437").decode()
        if name and not member.is_dir():
            yield name.replace("\\", "/").lstrip("/"), member


def _uploads(files: Iterable[tuple[str, Opener]], contest: Contest) -> list[Upload]:
    listed = list(islice(files, MAX_FILES + 1))
    _refuse_too_many(len(listed))
    # An earlier grading's pages may lie among the submissions.
    graded = [name.removesuffix("leaderboard.json") for name, _ in listed]
    graded = [folder for folder in graded if not folder or folder.endswith("/")]
    own_pages = tuple(folder + pages for folder in graded for pages in ("review/", "feedback/"))
    uploads: list[Upload] = []
    for source, opener in listed:
        if not _is_litter(source) and not source.startswith(own_pages):
            upload = _parse(source, opener, contest)
            uploads += _unzipped(upload, contest) if upload.suffix == ".zip" else [upload]
            _refuse_too_many(len(uploads))
    return sorted(uploads, key=lambda each: each.source)


def _refuse_too_many(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"There are more than {MAX_FILES:,} files, the most that are graded.")


def _is_litter(source: str) -> bool:
    """What archivers, editors and an earlier grading leave lying about."""
    parts = PurePosixPath(source).parts
    hidden = any(part in LITTER_FOLDERS or re.match(r"\.[^.]|~\$", part) for part in parts)
    return hidden or not parts or bool(OWN_FILES.fullmatch(parts[-1]))


def _parse(source: str, opener: Opener, contest: Contest) -> Upload:
    source = source.encode(errors="replace").decode()  # A name need not be valid text.
    whole = PurePosixPath(source).name[-400:]
    found = next(filter(None, (form.fullmatch(whole) for form in CANVAS_FORMS)), None)
    canvas = found.groupdict("") if found else {"name": whole}
    name, copies = _without_copy_marks(canvas["name"], contest)
    return Upload(
        source,
        name,
        opener,
        user_id=canvas.get("user", ""),
        canvas_name=canvas.get("who", ""),
        late=bool(canvas.get("late")),
        version=(int(canvas.get("file", 0)), *copies),
    )


def _without_copy_marks(name: str, contest: Contest) -> tuple[str, tuple[int, ...]]:
    """The barest form of a name, unless the contest's own names end like a mark."""
    stem, suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix
    forms: list[tuple[str, tuple[int, ...]]] = [(name, ())]
    while marked := COPY_MARK.fullmatch(stem):
        stem, number = marked[1], int(marked[2] or marked[3] or AFTER_THE_NUMBERED)
        forms.insert(0, (stem + suffix, (number, *forms[0][1])))
    return next((form for form in forms if contest.part_named(form[0])), forms[0])


def _unzipped(outer: Upload, contest: Contest) -> list[Upload]:
    """The members of a student's zip, as that student's. A zip that won't open stays as it is."""

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        return zipfile.ZipFile(io.BytesIO(outer.read())).open(member)

    try:
        with zipfile.ZipFile(io.BytesIO(outer.read())) as archive:
            members = [(name, each) for name, each in _members(archive) if not _is_litter(name)]
    except (Unreadable, zipfile.BadZipFile, ValueError, NotImplementedError):
        return [outer]
    if not 0 < len(members) <= MAX_IN_STUDENTS_ZIP:
        return [outer]
    uploads = []
    for name, member in members:
        inner = _parse(f"{outer.source}/{name}", partial(open_member, member), contest)
        inner = replace(inner, version=(*outer.version, 0, *inner.version))
        if outer.user_id:  # Only Canvas's own prefix says whose it is.
            whose = {"user_id": outer.user_id, "canvas_name": outer.canvas_name, "late": outer.late}
            inner = replace(inner, **whose)  # type: ignore[arg-type]
        uploads.append(inner)
    return uploads
