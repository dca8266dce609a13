"""The running report: its checked parameters, its input files and what it writes."""

import json
import math
import os
import platform
import re
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from analysis.runtime.digests import path_digest
from analysis.runtime.errors import InputError
from analysis.runtime.kernel import prepare
from analysis.runtime.ledger import Ledger
from analysis.runtime.outputs import frame_bytes, refuse_overwrite
from analysis.runtime.parameters import INJECTED, check_values, declared_parameters
from analysis.runtime.paths import data_folders, existing_input, project_root, running_document
from analysis.runtime.qmd import SOURCES, read_blocks
from analysis.runtime.staging import open_stage

LIBRARIES = ("casebrief", "numpy", "pandas", "scikit-learn", "numba", "statsmodels", "pyarrow")
INJECTED_CELL = re.compile(rf"^{INJECTED}\n(.*)", re.MULTILINE | re.DOTALL)
WRITTEN_CSV = re.compile(r"""\.write_csv\(\s*["']([^"'\n]+)["']""")
PLAIN = (str, int, float, list, dict, type(None))
Paths = TypeVar("Paths", bound=Path | list[Path])


class Report:
    """Made once, after the parameters cell: `report = Report(globals())`.

    That checks the parameters' names and types, and converts them in place.
    """

    running: "ClassVar[Report | None]" = None

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.document = running_document()
        if self.document:
            prepare()  # An editor's own Quarto hasn't.
        self.name = self.document.stem if self.document else "report"
        self.is_exercise = bool(os.getenv("CASEBRIEF_EXERCISE"))
        self._passed_in = _injected_names(namespace)
        self.parameters = self._check_parameters(namespace)
        namespace.update(self.parameters)
        self.simulated = False
        self.inputs: dict[str, Any] = {}
        self._figures: dict[str, Any] = {}
        self._notes: list[str] = []
        self._read: dict[Path, str | None] = {}  # None for a file that was looked for in vain.
        self._stage = open_stage()
        self._outputs = [f"{self.name}.{suffix}" for suffix in ("html", "pdf", "json")]
        source = (
            "".join(block.text for block in read_blocks(self.document)) if self.document else ""
        )
        self._outputs += WRITTEN_CSV.findall(source)
        names = [str(self.parameters.get(part) or "") for part in ("last_name", "first_name")]
        self._stage.note(source=source, student=" ".join(names).strip().casefold(), inputs={})
        Report.running = self

    def find_inputs(self, **usual_names: str | None) -> dict[str, Any]:
        """The file for each data parameter; the first is the one that the study can't do without.

        Once the user gives one, no other is defaulted. With none given, and no file of the first
        usual name in a data folder, every path is None and `simulated` is set.
        """
        main, main_name = next(iter(usual_names.items()))
        given = [name for name in usual_names if self.parameters.get(name)]
        if given and main not in given:
            raise InputError(f"{given[0]} was given without {main}. Add -P {main}:FILE.")
        if given:
            return {name: self.find_file(name) for name in usual_names}
        found: dict[str, Any] = dict.fromkeys(usual_names)
        self.simulated = True
        for folder in data_folders(self.document):
            usual = {name: folder / file for name, file in usual_names.items() if file}
            self._note_reading({path: None for path in usual.values() if not path.is_file()})
            if (folder / str(main_name)).is_file():
                present = {name: path for name, path in usual.items() if path.is_file()}
                found |= {name: self.note_input(name, path) for name, path in present.items()}
                self.simulated = False
                break
        return found

    def find_file(self, parameter: str) -> Any:
        """The path of the file or folder that a parameter names, or None if it is empty.

        A list, or several names between commas, gives a list of paths.
        """
        given = self.parameters.get(parameter)
        if not given:
            return None
        typed_in = self.document.parent if self.document else None
        first_in = None if parameter in self._passed_in else typed_in
        names = given if isinstance(given, list | tuple) else [given]
        found = [existing_input(str(name), f"{parameter} file", first_in) for name in names]
        paths = [path for each in found for path in (each if isinstance(each, list) else [each])]
        return self.note_input(parameter, paths if len(paths) > 1 else paths[0])

    def note_input(self, name: str, path: Paths) -> Paths:
        """List a file, a folder or several among the inputs, which no output may replace."""
        paths = path if isinstance(path, list) else [path]
        refuse_overwrite(self._outputs, self._stage.destination, paths)
        digests = {each.absolute(): path_digest(each) for each in paths}
        listed = [{"file": each.name, "sha256": digest} for each, digest in digests.items()]
        self.inputs[name] = listed if isinstance(path, list) else listed[0]
        self._note_reading(digests)
        return path

    def will_write(self, *names: str) -> None:
        """Name outputs ahead of the work, so that one that would replace an input stops it now."""
        self._outputs += names
        refuse_overwrite(names, self._stage.destination, self._read)

    def record(self, **figures: Any) -> None:
        """Add headline figures to the report's JSON file."""
        self._figures.update(figures)
        versions = {"python": platform.python_version()} | {lib: version(lib) for lib in LIBRARIES}
        summary = {"simulated": self.simulated, **self._figures, "notes": self._notes}
        summary |= {"parameters": self.parameters, "inputs": self.inputs, "versions": versions}
        text = json.dumps(_plain(summary), indent=2, ensure_ascii=False, allow_nan=False)
        self.write({f"{self.name}.json": f"{text}\n".encode()})

    def tell(self, note: str) -> str:
        """Keep a sentence for the terminal, where `casebrief render` prints it."""
        self._notes.append(note)
        self._stage.note(notes=self._notes)
        self.record()
        return note

    def write_csv(self, name: str, frame: Any) -> None:
        """Write a DataFrame beside the pages, safe to open in a spreadsheet."""
        self.write({name: frame_bytes(frame)})

    def write(self, files: Mapping[str, bytes], *, editable: bool = False) -> None:
        """Write files beside the pages. In a render, they appear once it has succeeded.

        An `editable` file is one that users change and pass back. If they have, theirs stays.
        """
        if editable:
            ledger = Ledger.read(self._stage.destination)
            files = {name: files[name] for name in files if not ledger.is_input(name, self._read)}
        refuse_overwrite(files, self._stage.destination, self._read)
        for note in self._stage.write(files, self._read):
            print(note, file=sys.stderr)

    def _note_reading(self, digests: Mapping[Path, str | None]) -> None:
        self._read |= digests
        self._stage.note(inputs={str(path): digest for path, digest in self._read.items()})

    def _check_parameters(self, namespace: dict[str, Any]) -> dict[str, Any]:
        if self.document is None or self.document.suffix.lower() not in SOURCES:
            public = (name for name in namespace if name[0] != "_" and name not in ("In", "Out"))
            return {name: namespace[name] for name in public if isinstance(namespace[name], PLAIN)}
        declared = declared_parameters(read_blocks(self.document))
        unknown = self._passed_in - declared.keys()
        if unknown:
            # Quarto passes every value to every document of a project.
            root = project_root(self.document.parent)
            others = [
                path for suffix in SOURCES for path in self.document.parent.glob(f"*{suffix}")
            ]
            for other in others if root else ():
                unknown -= declared_parameters(read_blocks(other)).keys()
        values = {name: namespace.get(name) for name in [*unknown, *declared]}
        return check_values(values, declared, self.name)


def _injected_names(namespace: dict[str, Any]) -> set[str]:
    """The names that papermill assigned, from IPython's history of the cells run so far."""
    cells = filter(None, map(INJECTED_CELL.search, namespace.get("In", ())))
    return {name for cell in cells for name in re.findall(r"^(\w+) = ", cell[1], re.MULTILINE)}


def _plain(value: Any) -> Any:
    """NumPy and pandas values as what JSON holds; NaN and infinity become null."""
    if isinstance(value, str | bool | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if hasattr(value, "items"):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)
