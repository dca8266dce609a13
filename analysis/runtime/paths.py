"""Where things are: the user's folder, the data folder, the cache and the shipped files."""

import os
from pathlib import Path

from analysis.runtime.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the reports inside the package; a checkout holds them beside it.
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent


def working_dir() -> Path:
    """Where the user stands. Cells run in the document's folder, so that isn't the current one."""
    return Path(os.getenv("CASEBRIEF_CWD") or os.getenv("QUARTO_PROJECT_ROOT") or ".").resolve()


def running_document() -> Path | None:
    """The document being rendered; None in Jupyter or a script."""
    if source := os.getenv("CASEBRIEF_SOURCE"):  # Quarto may be working on a copy.
        return Path(source)
    folder, name = os.getenv("QUARTO_DOCUMENT_PATH"), os.getenv("QUARTO_DOCUMENT_FILE")
    if not name:
        return None
    # Quarto's folder may be relative to where it started; cells run inside that folder.
    return Path(folder if folder and Path(folder).is_absolute() else ".", name).resolve()


def project_root(folder: Path) -> Path | None:
    """The nearest folder, from this one upward, that holds a Quarto project."""
    return next((at for at in (folder, *folder.parents) if (at / "_quarto.yml").is_file()), None)


def data_folders(document: Path | None = None) -> list[Path]:
    """Where to look for a file of the usual name, in order. Downloads go to the first."""
    here = working_dir()
    if chosen := os.getenv("CASEBRIEF_DATA"):
        folder = here / Path(chosen).expanduser()
        if not folder.is_dir():
            raise InputError(
                f"CASEBRIEF_DATA is {chosen}, which is not a folder (looked from {here}). "
                "Create it, or correct or unset the variable."
            )
        return [folder]
    roots = [project_root(here), here, document and project_root(document.parent)]
    return [root / "data" for root in dict.fromkeys(roots) if root]


def existing_file(given: str | Path, role: str = "file") -> Path:
    """A path that the user gave, which must name a file."""
    path = working_dir() / Path(given).expanduser()
    if not path.is_file():
        fault = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"The {role} {given} {fault} (looked from {working_dir()}).")
    return path


def existing_input(given: str, role: str, first_in: Path | None = None) -> Path | list[Path]:
    """The file or folder that the user named, or a list if they named several between commas."""
    bases = [base for base in (first_in, working_dir()) if base]

    def find(name: str) -> Path | None:
        paths = (base / Path(name).expanduser() for base in bases)
        return next((path for path in paths if os.path.exists(path)), None)  # noqa: PTH110

    if whole := find(given):
        return whole
    found = {name: find(name) for name in map(str.strip, given.split(",")) if name}
    paths = [path for path in found.values() if path]
    if not paths or len(paths) < len(found):
        missing = next(name for name in found if not found[name]) if paths else given
        raise InputError(f"The {role} {missing} does not exist (looked from {working_dir()}).")
    return paths if len(paths) > 1 else paths[0]


def cache_dir(part: str) -> Path:
    """A folder in the user's cache, which only they can read. $CASEBRIEF_CACHE moves results."""
    from platformdirs import user_cache_path

    chosen = os.getenv("CASEBRIEF_CACHE") if part == "results" else None
    root = working_dir() / chosen if chosen else user_cache_path("casebrief", appauthor=False)
    for folder in (root, root / part):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return root / part
