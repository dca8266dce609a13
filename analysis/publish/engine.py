"""Execute a document once through papermill, as Quarto would, inline expressions included."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode, v4, writes
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine
from papermill.translators import PythonTranslator

from analysis.publish.documents import Document
from analysis.publish.messages import kernel_failure
from analysis.publish.pages import Source
from analysis.publish.watchdog import Scratch
from analysis.runtime.errors import InputError
from analysis.runtime.parameters import INJECTED
from analysis.runtime.qmd import INLINE_CODE, Block

KERNEL = {"name": "python3", "language": "python", "display_name": "Python 3"}
HEADING = re.compile(r"^#{1,2} +(.+?)(?: *\{.*\})?$", re.MULTILINE)
DATA_URI = re.compile(r"base64,[\w+/=]+")


@dataclass(frozen=True)
class Execution:
    """`setup` is Quarto's set-up cell, and `defaults` its resolved `execute` options."""

    document: Document
    setup: str
    defaults: Mapping[str, Any]
    environment: Mapping[str, str]
    scratch: Scratch
    progress: Callable[[str], None]


def with_parameters(document: Document, values: Mapping[str, Any]) -> Document:
    """The document with a hidden cell that sets these values, after its parameters cell."""
    blocks = list(document.blocks)
    at = next((at for at, block in enumerate(blocks) if block.holds_parameters), None)
    if values and at is not None:
        lines = [f"{name} = {PythonTranslator.translate(value)}" for name, value in values.items()]
        # Hidden, because Quarto expands shortcodes even in code.
        lines = ["```{python}", "#| include: false", "#| eval: true", INJECTED, *lines, "```"]
        text = "".join(f"{blocks[at].indent}{line}\n" for line in lines)
        blocks.insert(at + 1, replace(blocks[at], text=text))
    return replace(document, blocks=blocks)


def execute(execution: Execution) -> Source:
    """The executed notebook. A failure raises with the document's line and the error."""
    groups = _cell_groups(execution.document)
    cells = list(map(_as_cell, groups))
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL, "papermill": {}})
    try:
        done = _QuartoEngine.execute_notebook(
            notebook, KERNEL["name"], progress_bar=False, job=execution
        )
    finally:
        # Jupyter leaves each thread's loop open, and collecting one can print a traceback.
        if not (loop := ensure_event_loop()).is_running():
            loop.close()
    shown = {}
    for cell, blocks in zip(done.cells, groups, strict=True):
        for key in ("papermill", "execution"):  # Quarto would copy these onto the page.
            cell.metadata.pop(key, None)
        if not cell.metadata.tags:
            del cell.metadata["tags"]
        for output in cell.get("outputs", ()):
            text = output.get("data", {}).get("text/markdown") or output.get("text", "")
            shown[DATA_URI.sub("", text)] = blocks[0]
    done.metadata.pop("papermill")
    return Source(execution.document, "report.ipynb", writes(done), shown)


def _cell_groups(document: Document) -> list[list[Block]]:
    """The blocks of each cell of the notebook. All text between two code cells is one."""
    groups: list[list[Block]] = []
    for is_text, run in groupby(document.blocks, lambda at: at.kind in ("prose", "listing")):
        blocks = list(run)
        groups += [blocks] if is_text else [[block] for block in blocks]
    return [group for group in groups if any(block.text.strip() for block in group)]


def _as_cell(blocks: list[Block]) -> NotebookNode:
    first, text = blocks[0], "".join(block.text for block in blocks)
    if first.kind == "cell":
        indent = {"md-indent": first.indent} if first.indent else {}
        cell = v4.new_code_cell(first.code.strip("\n"), metadata=indent)
    elif first.kind == "front":
        cell = v4.new_raw_cell(text.strip())
    else:
        cell = v4.new_markdown_cell(text.strip("\n"))
    tags = first.options.get("tags") if first.kind == "cell" else None  # Such as remove-cell.
    cell.metadata.update(tags=tags if isinstance(tags, list) else [], papermill={})
    return cell


class _QuartoEngine(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **kwargs: Any) -> Any:
        execution: Execution = kwargs["job"]
        socket = execution.scratch.folder / "k"
        # Socket files keep the kernel private and need no free port, but their paths are short.
        local = os.name == "posix" and len(bytes(socket)) < 95
        # With no kernel folders to search, "python3" is this very interpreter.
        manager = AsyncKernelManager(
            kernel_name=kernel_name,
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(execution.scratch.folder / "kernel.json"),
            **({"transport": "ipc", "ip": str(socket)} if local else {}),
        )
        client = _Client(nb_man, km=manager, startup_timeout=300, shutdown_kernel="immediate")
        client.execution = execution
        with (execution.scratch.folder / "kernel.log").open("wb") as log:
            launch = {"cwd": str(execution.document.path.parent), "stdout": log, "stderr": log}
            return client.execute(env=dict(execution.environment), cleanup_kc=True, **launch)


class _Client(PapermillNotebookClient):
    execution: Execution

    def papermill_execute_cells(self) -> None:
        self.execution.scratch.watch(self.km.provisioner.pid)
        self._cells_run = 0
        # Without a keyboard, its `%reset` doesn't ask.
        setup = self.kc.execute(self.execution.setup, silent=True, allow_stdin=False)
        if (reply := self.wait_for_reply(setup)["content"])["status"] != "ok":
            raise InputError(f"Quarto's set-up cell failed: {reply['ename']}: {reply['evalue']}")
        for index, blocks in enumerate(_cell_groups(self.execution.document)):
            cell = self.nb.cells[index]
            try:
                if cell.cell_type == "code":
                    self._run_cell(cell, index, blocks[0])
                elif cell.cell_type == "markdown":
                    self._evaluate_inline(cell, blocks)
            except DeadKernelError:
                message = f"{blocks[0].where()}: Python stopped here, perhaps for lack of memory."
                raise InputError(message) from None

    def _run_cell(self, cell: NotebookNode, index: int, block: Block) -> None:
        options = {**self.execution.defaults, **block.options}
        cell.execution_count = self._cells_run = self._cells_run + 1
        if options["eval"] is not True:
            return
        source, cell.source = cell.source, block.body  # Without options, cell magics work.
        self.allow_errors = bool(options["error"])
        try:
            self.execute_cell(cell, index, execution_count=self._cells_run)
        except CellExecutionError as error:
            raise self._failure(block, error.ename, error.evalue) from None
        cell.source = source
        for output in cell.outputs:
            if output.output_type == "error" and not self.allow_errors:  # While showing a value.
                raise InputError(f"{block.where(1)}: {output.ename}: {output.evalue}")

    def _evaluate_inline(self, cell: NotebookNode, blocks: list[Block]) -> None:
        for block in blocks:
            for heading in HEADING.findall(block.text) if block.kind == "prose" else ():
                self.execution.progress(heading)
        found = (code.strip() for code in INLINE_CODE.findall(cell.source))
        expressions = {str(number): code for number, code in enumerate(found)}
        if not expressions:
            return
        reply = self.wait_for_reply(self.kc.execute("", silent=True, user_expressions=expressions))
        cell.metadata.user_expressions = []
        for key, expression in expressions.items():
            result = reply["content"]["user_expressions"][key]
            if result["status"] == "error":
                raise self._failure(blocks[0], result["ename"], result["evalue"])
            cell.metadata.user_expressions.append({"expression": expression, "result": result})

    def _failure(self, block: Block, name: str, message: str) -> Exception:
        noted = Path(self.execution.environment["CASEBRIEF_FAILURE"])
        failure = kernel_failure(noted, self.execution.document, block)
        return failure or InputError(f"{block.where()}: {name}: {message}")
