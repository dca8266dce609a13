"""What our commands add to a document's kernel, whether we run it or Quarto does.

Inline values print as their text, a computed default keeps its type, and the kernel notes where a
failure lies and which of the user's modules are loaded.
"""

import json
import os
import re
import sys
import traceback
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from analysis.runtime import rich_output
from analysis.runtime.digests import path_digest
from analysis.runtime.errors import CasebriefError
from analysis.runtime.parameters import INJECTED, declared_parameters, like_default
from analysis.runtime.paths import project_root, running_document
from analysis.runtime.provenance import is_users_file, library_modules, users_modules
from analysis.runtime.qmd import read_blocks
from analysis.runtime.staging import private_stage

THIS_MODULE = f"__import__({__name__!r}, fromlist=['_'])"  # `%reset` would delete a name for it.
NUMBER = re.compile(r"-?\d+(,\d{3})*(\.\d+)?(e[+-]?\d+)?")
PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
RICH = ("_repr_markdown_", "_repr_html_", "_repr_latex_", "_repr_mimebundle_")

_defaults: dict[str, Any] = {}


def prepare() -> None:
    """Call before the first cell. It does nothing outside a kernel, or a second time."""
    shell = _shell()
    if shell is None or _keep_types in shell.input_transformers_post:
        return
    rich_output.install()
    shell.input_transformers_post.append(_keep_types)
    watcher = _Watcher(shell)
    shell.user_expressions = watcher.evaluate_inline
    shell.events.register("pre_run_cell", watcher.before_cell)
    shell.events.register("post_run_cell", watcher.after_cell)
    if source := os.getenv("CASEBRIEF_SOURCE"):
        os.environ.update(_whereabouts(Path(source)))


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _whereabouts(document: Path) -> dict[str, str]:
    """What Quarto would tell the cells if it worked on the document itself, and not on a copy."""
    root = str(project_root(document.parent) or document.parent)
    return {
        "QUARTO_PROJECT_DIR": root,
        "QUARTO_PROJECT_ROOT": root,
        "QUARTO_DOCUMENT_PATH": str(document.parent),
        "QUARTO_DOCUMENT_FILE": document.name,
    }


class _Text:
    def __init__(self, text: str) -> None:
        self.text = text

    def _repr_markdown_(self) -> str:
        if NUMBER.fullmatch(self.text):  # Unescaped, a number also works inside mathematics.
            return self.text
        # Quarto prints an expression's source if its value is empty.
        return PUNCTUATION.sub(r"\\\g<0>", re.sub(r"\s*[\r\n]\s*", " ", self.text)) or "[]{}"


def as_text(value: Any) -> Any:
    """An inline value as `print` shows it, unless it knows how to show itself."""
    if any(hasattr(type(value), method) for method in RICH):
        return value
    numpy = sys.modules.get("numpy")
    with numpy.printoptions(legacy="1.25") if numpy else nullcontext():  # For numbers in a list.
        return _Text(str(value))


def _keep_types(lines: list[str]) -> list[str]:
    if not lines or lines[0].strip() != INJECTED:
        return lines
    _defaults.update(_shell().user_ns)
    return [*lines, f"\n{THIS_MODULE}.restore_types(globals())\n"]


def restore_types(namespace: dict[str, Any]) -> None:
    """Give each value that was passed in the type of its default, where only running it tells."""
    document = running_document()
    declared = declared_parameters(read_blocks(document)) if document else {}
    for name in declared.keys() & _defaults.keys():
        if not declared[name].kind and namespace[name] is not _defaults[name]:
            namespace[name] = like_default(name, namespace[name], _defaults[name])
    _defaults.clear()


class _Watcher:
    def __init__(self, shell: Any) -> None:
        self._shell, self._evaluate = shell, shell.user_expressions
        self._running, self._loaded = "", 0
        self._cells: dict[str, str] = {}
        self._modules: dict[str, str | None] = {}

    def before_cell(self, cell: Any) -> None:
        self._running = cell.raw_cell

    def after_cell(self, result: Any) -> None:
        if result is not None:
            self._cells[f"In[{result.execution_count}]"] = self._running
            if error := result.error_before_exec or result.error_in_exec:
                self._note_failure(error)
        if len(sys.modules) != self._loaded:
            self._loaded = len(sys.modules)
            self._note_modules()

    def _note_modules(self) -> None:
        stage = private_stage()
        if stage and (new := {*map(str, users_modules())} - self._modules.keys()):
            self._modules |= {file: path_digest(Path(file)) for file in new}
            stage.note(modules=self._modules)
        if listed := os.getenv("CASEBRIEF_LIBRARIES"):  # For a preview's next kernel.
            Path(listed).write_text("\n".join(library_modules()), encoding="utf-8")

    def evaluate_inline(self, expressions: Mapping[str, str]) -> dict[str, Any]:
        wrapped = {key: f"{THIS_MODULE}.as_text(({code}\n))" for key, code in expressions.items()}
        results: dict[str, Any] = self._evaluate(wrapped)
        for key, result in reversed(results.items()):
            if result["status"] == "error":
                _note(name=result["ename"], message=result["evalue"], inline=expressions[key])
        return results

    def _note_failure(self, error: BaseException) -> None:
        """The innermost line of a cell, and of a user's module if the error arose below that."""
        places = [(at.filename, at.lineno or 1) for at in traceback.extract_tb(error.__traceback__)]
        message = str(error)
        if isinstance(error, SyntaxError):
            places, message = [*places, (error.filename or "", error.lineno or 1)], error.msg
        code, line, below = self._running, 1, ""
        for file, number in places:
            label = self._shell.compile.format_code_name(file)
            if label and label[1] in self._cells:
                code, line, below = self._cells[label[1]], number, ""
            elif is_users_file(file):
                below = f"{Path(file).name}, line {number}"
        place = {"code": code, "line": line, "below": below}
        _note(
            name=type(error).__name__,
            message=message,
            **place,
            ours=isinstance(error, CasebriefError),
        )


def _note(**failure: Any) -> None:
    if file := os.getenv("CASEBRIEF_FAILURE"):
        failure["document"] = str(running_document() or "")
        Path(file).write_text(json.dumps(failure), encoding="utf-8")
