"""Start a project of one's own, which installs on any machine that it is copied to."""

import json
import re
import shlex
from importlib.metadata import distribution
from pathlib import Path

from analysis.publish.documents import REPORTS, Document
from analysis.publish.exercise import as_exercise, with_own_images
from analysis.publish.wheel import own_wheel
from analysis.runtime.errors import InputError, UsageError
from analysis.runtime.paths import SHIPPED, working_dir
from analysis.submissions.contest import DEFAULT_FILE, find_contest_file

BLANK = Path(__file__).with_name("blank") / "blank.qmd"
PYPROJECT = """\
[project]
name = "{name}"
version = "0"
requires-python = ">=3.11"
# Never just "casebrief": that name on PyPI is not ours.
dependencies = [{requirement}]

[tool.uv]
compile-bytecode = true
"""
CARRIED = '\n[tool.uv.sources]\ncasebrief = {{ path = "{wheel}" }}\n'
IGNORED = ".venv/\n_output/\n/data/\n__pycache__/\n/.quarto/\n**/*.quarto_ipynb\n"
REMOTE = re.compile(r"(git\+)?(https?|ssh)://[^\s\"\\]+")


def new_project(
    folder: Path, report: str = "linkage", exercise: bool = False, source: str | None = None
) -> str:
    """Write the project, and return the next commands. No existing file is touched."""
    document, root = Document.open(BLANK if report == "blank" else report), working_dir() / folder
    main = document.path.with_suffix(".qmd").name
    text, images = with_own_images(as_exercise(document) if exercise else document)
    config = (SHIPPED / "_quarto.yml").read_text(encoding="utf-8")
    config = re.sub(r'.*"!reports/.*\n', "", config).replace("reports/", "")
    files = {main: text.encode(), "_quarto.yml": config.encode()}
    files |= _companions(document, images) | _installation(root, source, exercise)
    if taken := [each for each in files if (root / each).exists() or (root / each).is_symlink()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    if not (root / ".gitignore").exists():
        files[".gitignore"] = IGNORED.encode()
    for each, content in files.items():
        (root / each).parent.mkdir(parents=True, exist_ok=True)
        with (root / each).open("xb") as file:
            file.write(content)

    commands = [f"cd {shlex.quote(str(folder))}", f"uv run quarto render {shlex.quote(main)}"]
    if document.name == "linkage":
        commands[1:1] = ["uv run casebrief fetch linkage"]
        commands[-1] += " -P last_name:YOURS -P first_name:YOURS"
    return "\n  ".join([f"Made {folder}. Next (`pip install uv` if you lack it):", *commands])


def _companions(document: Document, images: dict[str, Path]) -> dict[str, bytes]:
    """The theme, the contest and the images that the text shows. Data may hold the truth."""
    paths = {f"theme/{path.name}": path for path in (REPORTS / "theme").iterdir() if path.is_file()}
    paths |= images
    is_linkage = document.path == REPORTS / "linkage.qmd"
    if contest := DEFAULT_FILE if is_linkage else find_contest_file(document.path):
        paths["contest.yml"] = contest
    return {name: path.read_bytes() for name, path in paths.items()}


def _installation(root: Path, source: str | None, exercise: bool) -> dict[str, bytes]:
    """What uv and pip need: an address that anyone can reach, or else a copy of this casebrief."""
    if source and not REMOTE.fullmatch(source):
        raise UsageError(
            f"--source takes an address that students can reach, not {source!r}: https://... for a "
            "wheel or an archive, or git+https://... Leave it out to put a copy in the project."
        )
    name = re.sub(r"[^a-z0-9]+", "-", f"{root.resolve().name}-report".lower()).strip("-")
    files, carried = {}, ""
    if url := source or _remote_origin():
        is_repository = re.fullmatch(
            r"\w+://.*\.git(@.*)?|https://git(hub|lab)\.com(/[^/]+){2}/?", url
        )
        requirement = for_pip = f"casebrief @ {'git+' * bool(is_repository)}{url}"
    else:
        # The shipped reports are worked solutions, and a checkout may hold an instructor's own.
        wheel = own_wheel(lambda path: not (exercise and path.suffix in (".qmd", ".png")))
        path = f"vendor/{wheel.name}"
        requirement, for_pip = f"casebrief=={wheel.version}", f"./{path}"
        files[path], carried = wheel.content, CARRIED.format(wheel=path)
    settings = PYPROJECT.format(name=name, requirement=json.dumps(requirement)) + carried
    return files | {
        "pyproject.toml": settings.encode(),
        "requirements.txt": f"{for_pip}\n".encode(),
    }


def _remote_origin() -> str | None:
    """Where this was installed from, as its installer recorded it (PEP 610), unless from here."""
    origin = json.loads(distribution("casebrief").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if not url.startswith("https://"):
        return None
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if subdirectory := origin.get("subdirectory"):
        url += f"#subdirectory={subdirectory}"
    return url
