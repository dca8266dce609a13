"""Execute a document once through papermill, as Quarto would, inline expressions included."""

import asyncio
import json
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode, from_dict
from nbformat.v4.rwbase import split_lines
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine

from analysis.publish.documents import Document
from analysis.publish.messages import kernel_failure
from analysis.publish.notebook import (
    KERNEL,
    Results,
    as_cell,
    as_notebook,
    cell_groups,
    inline_code,
)
from analysis.publish.workspace import Workspace
from analysis.runtime.errors import InputError
from analysis.runtime.qmd import Block

HEADING = re.compile(r"^#{1,2} +(.+?)(?: *\{.*\})?$", re.MULTILINE)


@dataclass(frozen=True)
class Execution:
    """`setup` is Quarto's set-up cell, and `defaults` its resolved `execute` options.

    `progress` receives each heading that is reached, and `counting` each code cell's number.
    """

    document: Document
    setup: str
    defaults: Mapping[str, Any]
    workspace: Workspace
    progress: Callable[[str], None]
    counting: Callable[[int], None]


def execute(execution: Execution) -> Results:
    """Use up the workspace's kernel. A failure raises with the document's line and the error."""
    groups = cell_groups(execution.document)
    cells = [as_cell(blocks, number) for number, blocks in enumerate(groups)]
    for cell in cells:
        cell["metadata"] = {"tags": [], "papermill": {}} | cell["metadata"]
    notebook = from_dict(as_notebook(cells, {"papermill": {}}))
    try:
        done = _QuartoEngine.execute_notebook(
            notebook, KERNEL["name"], progress_bar=False, job=execution
        )
    finally:
        execution.workspace.stop_kernel()
        _close_loop()
    done.metadata.pop("papermill")
    saved = json.loads(json.dumps(split_lines(done)))
    return Results(
        [cell["outputs"] for cell in saved["cells"] if cell["cell_type"] == "code"],
        [value for cell in saved["cells"] for value in cell["metadata"].get("inline", ())],
        saved["metadata"],
    )


def _close_loop() -> None:
    """Jupyter leaves it open, after Ctrl-C with tasks, and collecting those prints tracebacks."""
    if not (loop := ensure_event_loop()).is_running():
        loop.set_exception_handler(lambda *_: None)
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks, timeout=1))
        loop.close()


class _QuartoEngine(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **kwargs: Any) -> Any:
        client = _Client(nb_man)
        client.execution = kwargs["job"]
        return client.execute()


class _Connection(AsyncKernelClient):
    """To a kernel that Jupyter didn't start."""

    process: "subprocess.Popen[bytes]"

    async def is_alive(self) -> bool:
        return self.process.poll() is None

    async def has_answered(self) -> bool:
        """Outputs are lost until their channel is open, which only a message on it proves."""
        while await self.is_alive():
            self.kernel_info()
            with suppress(Empty):
                return bool(await self.get_iopub_msg(timeout=0.2))
        return False


class _Client(PapermillNotebookClient):
    execution: Execution

    @contextmanager
    def setup_kernel(self, **_: Any) -> Iterator[None]:
        workspace = self.execution.workspace
        self.kc = connection = _Connection()
        connection.allow_stdin = False
        connection.process = workspace.start_kernel()
        connection.load_connection_file(str(workspace.connection_file))
        connection.start_channels(stdin=False, hb=False, control=False)
        try:
            if not run_sync(connection.has_answered)():
                log = (workspace.scratch.folder / "kernel.log").read_text("utf-8", "replace")
                raise InputError(f"Python's kernel didn't start. {log.strip()[-300:]}")
            yield
        finally:
            connection.context.destroy(linger=0)

    def papermill_execute_cells(self) -> None:
        self._cells_run, at = 0, self.execution.document.blocks[0]
        try:
            self._set_up()
            for index, blocks in enumerate(cell_groups(self.execution.document)):
                cell, at = self.nb.cells[index], blocks[0]
                if cell.cell_type == "code":
                    self._run_cell(cell, index, at)
                elif cell.cell_type == "markdown":
                    self._evaluate_inline(cell, blocks)
        except DeadKernelError:
            message = f"{at.where()}: Python stopped here, perhaps for lack of memory."
            raise InputError(message) from None

    def _set_up(self) -> None:
        # Without a keyboard, its `%reset` doesn't ask.
        setup = self.kc.execute(self.execution.setup, silent=True, allow_stdin=False)
        if (reply := self.wait_for_reply(setup)["content"])["status"] != "ok":
            raise InputError(f"Quarto's set-up cell failed: {reply['ename']}: {reply['evalue']}")

    def _run_cell(self, cell: NotebookNode, index: int, block: Block) -> None:
        options = {**self.execution.defaults, **block.options}
        cell.execution_count = self._cells_run = self._cells_run + 1
        if options["eval"] is not True:
            return
        self.execution.counting(self._cells_run)
        cell.source = block.body  # Without options, cell magics work.
        self.allow_errors = bool(options["error"])
        try:
            self.execute_cell(cell, index, execution_count=self._cells_run)
        except CellExecutionError as error:
            raise self._failure(block, error.ename, error.evalue) from None
        for output in cell.outputs:
            if output.output_type == "error" and not self.allow_errors:  # While showing a value.
                raise InputError(f"{block.where(1)}: {output.ename}: {output.evalue}")

    def _evaluate_inline(self, cell: NotebookNode, blocks: list[Block]) -> None:
        for block in blocks:
            for heading in HEADING.findall(block.text) if block.kind == "prose" else ():
                self.execution.progress(heading)
        expressions = {str(number): code for number, code in enumerate(inline_code(blocks))}
        if not expressions:
            return
        reply = self.wait_for_reply(self.kc.execute("", silent=True, user_expressions=expressions))
        cell.metadata.inline = []
        for key in expressions:
            result = reply["content"]["user_expressions"][key]
            if result["status"] == "error":
                raise self._failure(blocks[0], result["ename"], result["evalue"])
            cell.metadata.inline.append(result)

    def _failure(self, block: Block, name: str, message: str) -> Exception:
        noted = Path(self.execution.workspace.environment["CASEBRIEF_FAILURE"])
        failure = kernel_failure(noted, self.execution.document, block)
        return failure or InputError(f"{block.where()}: {name}: {message}")
