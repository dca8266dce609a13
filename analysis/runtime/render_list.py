"""Which files a Quarto project renders, by the patterns under its `render` key."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from analysis.runtime.qmd import SOURCES

NEVER_SEARCHED = ("venv", "env", "renv", "node_modules")
WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_listed(path: Path, root: Path, patterns: Sequence[str] | None) -> bool:
    """Any other file is rendered on its own, and no script of the project runs after it."""
    relative = path.relative_to(root)
    if any(part[0] in "._" for part in relative.parts):
        return False
    if not patterns:
        return path.stem != "README"
    matching = [pattern for pattern in patterns if _matches(relative.as_posix(), pattern)]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _matches(name: str, pattern: str) -> bool:
    """As in Quarto, a wildcard or an exclusion matches in any subfolder, unless it is anchored."""
    is_loose = re.search(r"^!|[*?]", pattern) and not re.match(r"!?\.?/", pattern)
    pieces = re.split(r"(\*\*/?|[*?])", re.sub(r"^!?(\.?/)?", "", pattern).rstrip("/"))
    body = "".join(WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
    return bool(re.fullmatch(f"{WILDCARDS['**/'] if is_loose else ''}{body}(?:/.*)?", name))


def listed_files(folder: Path, root: Path, patterns: Sequence[str] | None) -> list[Path]:
    """Those in and below a folder of the project."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if name[0] not in "._" and name not in NEVER_SEARCHED
        ]
        found += [Path(parent, name) for name in names if name.endswith((*SOURCES, ".md", ".Rmd"))]
    return sorted(path for path in found if is_listed(path, root, patterns))
