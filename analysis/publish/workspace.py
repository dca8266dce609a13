"""The private folder, environment and kernel process of one execution."""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from analysis.publish.toolchain import find_quarto, kernel_variables
from analysis.publish.watchdog import Scratch
from analysis.runtime.paths import PACKAGE
from analysis.runtime.staging import Stage

CHANNELS = ("shell", "iopub", "stdin", "control", "hb")


class Workspace:
    """The cells' files wait in its `stage`. They are meant for `out`; with none, for nobody."""

    def __init__(
        self, source: Path, parent: Scratch, out: Path | None, variables: Mapping[str, str]
    ) -> None:
        folder = Path(tempfile.mkdtemp(prefix="", dir=parent.folder))
        self.source, self.scratch = source, replace(parent, folder=folder)
        self.stage = Stage(folder / "stage", out or folder / "out")
        self.connection_file = folder / "kernel.json"
        self.kernel: subprocess.Popen[bytes] | None = None
        self.environment = {
            **find_quarto().environment,
            **self.scratch.variables,
            **kernel_variables(folder),
            "CASEBRIEF_STAGE": str(self.stage.folder),
            "CASEBRIEF_OUT": str(self.stage.destination),
            "CASEBRIEF_SOURCE": str(source),
            **variables,
        }

    def start_kernel(self) -> "subprocess.Popen[bytes]":
        """Only once, and without waiting for it: it loads while we import Jupyter's client."""
        if self.kernel is None:
            _write_connection(self.connection_file)
            command = [sys.executable, str(PACKAGE / "runtime" / "kernel_main.py")]
            command += ["-f", str(self.connection_file), "--HistoryManager.hist_file=:memory:"]
            # With this variable, the kernel leaves Ctrl-C and its connection file to us.
            parent = {"JPY_PARENT_PID": str(os.getpid())} if os.name == "posix" else {}
            with (self.scratch.folder / "kernel.log").open("wb") as log:
                self.kernel = self.scratch.start(
                    command,
                    cwd=self.source.parent,
                    env=self.environment | parent,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        return self.kernel

    def stop_kernel(self) -> None:
        if self.kernel:
            stop(self.kernel)
            if sys.platform != "win32":
                with suppress(OSError):  # The workers of a kernel that has crashed.
                    os.killpg(self.kernel.pid, signal.SIGKILL)


def stop(process: "subprocess.Popen[Any]") -> None:
    """End a process and all that it started."""
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        process.kill()
    process.wait()


def _write_connection(file: Path) -> None:
    socket, key = file.with_name("k"), secrets.token_hex()
    # Socket files keep the kernel private and need no free port, but their paths are short.
    if os.name == "posix" and len(bytes(socket)) < 95:
        ports = {f"{name}_port": number for number, name in enumerate(CHANNELS, 1)}
        address = {"transport": "ipc", "ip": str(socket), "signature_scheme": "hmac-sha256"}
        file.write_text(json.dumps({**address, **ports, "key": key}), encoding="utf-8")
    else:
        from jupyter_client.connect import write_connection_file

        write_connection_file(str(file), ip="127.0.0.1", key=key.encode())
