"""Leave no process and no scratch folder behind, even when this process is killed outright.

A helper process reads what to watch from a pipe. The pipe closes when we end, however we end.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

LEAST_FREE = 20 << 20  # A render needs more bytes than these.
# Ctrl-C reaches every process of the terminal, so the watchdog must not be one of them.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}


@dataclass(frozen=True)
class Scratch:
    """A private folder, and the processes that work in it."""

    folder: Path
    _pipe: IO[str]

    @property
    def variables(self) -> dict[str, str]:
        """These make a process keep its temporary files here, and its cache if it has no other."""
        variables = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.folder))
        cache = Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache")
        places = (cache / "quarto", cache, cache.parent)
        nearest = next((place for place in places if place.exists()), cache)
        if sys.platform == "linux" and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            variables["XDG_CACHE_HOME"] = str(self.folder / "cache")  # Quarto fails without one.
        return variables

    def watch(self, pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            print(json.dumps([pid, psutil.Process(pid).create_time()]), file=self._pipe, flush=True)

    def start(self, command: list[str], **options: Any) -> "subprocess.Popen[Any]":
        process = subprocess.Popen(command, **options)
        self.watch(process.pid)
        return process


@contextmanager
def scratch() -> Iterator[Scratch]:
    folder = tempfile.mkdtemp(prefix="casebrief-")
    command = [sys.executable, "-P", __file__, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, **APART) as dog:
        assert dog.stdin
        try:
            yield Scratch(Path(folder).resolve(), dog.stdin)
        except Exception as error:
            _blame_a_full_disk(Path(folder), error)
            raise


def _blame_a_full_disk(folder: Path, error: Exception) -> None:
    """Quarto and the kernel fail in many ways when they can't write, and seldom say why."""
    if (free := shutil.disk_usage(folder).free) < LEAST_FREE:
        variable = "TEMP" if os.name == "nt" else "TMPDIR"
        raise OSError(
            f"The temporary folder {folder.parent} is full ({free >> 20} MB are free). Make room, "
            f"or set {variable} to another folder.\nWhat failed: {str(error)[:300]}"
        ) from None


def _clean_up_after_parent(folder: str) -> None:
    victims = []
    for pid, started in [json.loads(line) for line in sys.stdin]:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if abs(process.create_time() - started) < 1:  # Else the id has been reused.
                process.suspend()
                victims += [process, *process.children(recursive=True)]
    for victim in victims:
        with suppress(psutil.Error):
            victim.kill()
    psutil.wait_procs(victims, timeout=0.3)
    for _ in range(50):  # Windows keeps a file until whoever had it open is quite gone.
        shutil.rmtree(folder, ignore_errors=True)
        if not Path(folder).exists():
            break
        time.sleep(0.1)


if __name__ == "__main__":
    _clean_up_after_parent(sys.argv[1])
