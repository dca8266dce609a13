"""Keep the compiled HTML theme between renders. Quarto would compile it for each page.

It keeps no result of a style sheet with an `@import`, and Bootstrap has many. So Sass is called
through a script that answers a known input from a folder, and that folder is cached, together with
Quarto's notes on the same input. Both go by content: a changed theme is simply compiled.
"""

import os
import platform
import re
from pathlib import Path

from analysis.publish.mirror import Project
from analysis.publish.toolchain import find_quarto
from analysis.runtime.cache import keep, look_up
from analysis.runtime.digests import file_digest
from analysis.runtime.fingerprint import fingerprint

FOLDERS = (".quarto/project-cache", ".styles")
LOADS_FILES = re.compile(r"@(import|use|forward)\b|load-css")
SASS = """#!/bin/sh
known="$CASEBRIEF_STYLES/$(cksum < "$1" | tr ' ' -)"
if cmp -s "$1" "$known.scss"; then exec cp "$known.css" "$2"; fi
"$CASEBRIEF_SASS" "$@" && cp "$2" "$known.css" && cp "$1" "$known.scss"
"""


class Styles:
    """Puts what is known of a project's theme into a `copy` of it. Quarto needs the `variables`."""

    def __init__(self, project: Project, copy: Path) -> None:
        self._copy, self._key = copy, styles_key(project)
        self._known: dict[str, bytes] = (look_up(self._key) if self._key else None) or {}
        for folder in FOLDERS:
            (copy / folder).mkdir(parents=True, exist_ok=True)
        for name, content in self._known.items():
            (copy / name).write_bytes(content)
        script, sass = copy / ".sass", _sass()
        script.write_text(SASS, encoding="utf-8")
        script.chmod(0o700)
        can_run = self._key and sass and os.name == "posix" and os.access(script, os.X_OK)
        variables = {"QUARTO_DART_SASS": script, "CASEBRIEF_SASS": sass}
        variables["CASEBRIEF_STYLES"] = copy / FOLDERS[-1]
        self.variables = {name: str(path) for name, path in variables.items() if can_run}

    def save(self) -> None:
        """Call once Quarto has succeeded."""
        paths = [path for folder in FOLDERS for path in (self._copy / folder).iterdir()]
        files = {path.relative_to(self._copy).as_posix(): path for path in paths if path.is_file()}
        if self._key and files.keys() - self._known.keys():
            keep(self._key, {name: path.read_bytes() for name, path in files.items()})


def styles_key(project: Project) -> str | None:
    """None if a style sheet of the user's loads another, which Sass's input wouldn't show."""
    sheets = [path for path in project.resources() if path.suffix in (".scss", ".sass")]
    if any(LOADS_FILES.search(path.read_text("utf-8", "replace")) for path in sheets):
        return None
    layers = [project.options, project.document.front_matter]
    chosen = [repr(options.get(name)) for options in layers for name in ("format", "theme")]
    return fingerprint("styles", find_quarto().version, chosen, [*map(file_digest, sheets)])


def _sass() -> Path | None:
    quarto = find_quarto()
    processor = "x86_64" if platform.machine() == "x86_64" else "aarch64"
    bundled = Path(quarto.program).resolve().parent / "tools" / processor / "dart-sass" / "sass"
    program = Path(quarto.environment.get("QUARTO_DART_SASS") or bundled)
    return program if program.is_file() else None
