"""Run work on untrusted files in other processes, so that a crash or a hang costs one file."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib.externals import loky

Job = TypeVar("Job")

MOST_WORKERS, SECONDS, MEMORY = 4, 60, 1 << 30


class Failed(Exception):
    """The message ends the sentence "It can't be read: ..."."""


class Workers:
    """Each thread of `map` has a process of its own, which `call` runs a function in."""

    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self._threads = threads
        self._processes: dict[int, Any] = {}

    def map(self, work: Callable[[Job], Any], jobs: Iterable[Job]) -> Iterator[Any]:
        return self._threads.map(work, jobs)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Raises `Failed` whatever goes wrong."""
        thread = threading.get_ident()
        if thread not in self._processes:
            self._processes[thread] = loky.ProcessPoolExecutor(1, initializer=_limit_memory)
        try:
            return self._processes[thread].submit(function, *arguments).result(SECONDS)
        except (TimeoutError, MemoryError, loky.BrokenProcessPool) as error:
            self._processes.pop(thread).shutdown(kill_workers=True)
            slow = isinstance(error, TimeoutError)
            raise Failed(
                f"it takes over {SECONDS} s" if slow else "it crashes the reader"
            ) from None
        except Exception as error:
            raise Failed(str(error).rstrip(".")[:150] or type(error).__name__) from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in list(self._processes.values()):
            process.shutdown(kill_workers=True)


@contextmanager
def start_workers() -> Iterator[Workers]:
    with ThreadPoolExecutor(min(loky.cpu_count(), MOST_WORKERS)) as threads:
        workers = Workers(threads)
        try:
            yield workers
        finally:
            workers.close()


def _limit_memory() -> None:
    """A small PDF can inflate to any size. Only Linux enforces such a limit."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard == resource.RLIM_INFINITY or hard > MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, hard))
