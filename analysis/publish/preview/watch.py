"""Notice that a file has changed, by looking: that works for any editor and on any drive."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from threading import Event, Thread

from analysis.publish.replay import stamps
from analysis.runtime.digests import file_digest

PAUSE = 0.05
TYPED = (".qmd", ".ipynb", ".md", ".py", ".yml", ".yaml")


class Watch:
    """Files, each as it was when it was first added. A folder counts by the names in it."""

    def __init__(self) -> None:
        self._versions: dict[Path, object] = {}

    def add(self, paths: Iterable[Path]) -> None:
        self._versions = _versions(paths) | self._versions

    def has_changed(self) -> bool:
        return _versions(self._versions) != self._versions

    def wait(self) -> None:
        """Until something has changed, and the editor has finished writing it."""
        seen = self._versions
        while True:
            time.sleep(PAUSE)
            now = _versions(self._versions)
            if now == seen != self._versions:
                return
            seen = now


@contextmanager
def repeating(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` now and then, in a thread, until the block ends."""
    done = Event()

    def repeat() -> None:
        while not done.wait(4 * PAUSE):
            check()

    thread = Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _versions(paths: Iterable[Path]) -> dict[Path, object]:
    return {path: _version(path, stamp) for path, stamp in stamps(paths).items()}


@lru_cache(4096)
def _version(path: Path, stamp: object) -> object:
    """Typed files go by content, since a cell may write the same module on every run."""
    with suppress(OSError):
        if path.is_dir():
            return sorted(each.name for each in path.glob("[!._]*[!~]"))
        if path.suffix in TYPED:
            return file_digest(path)
    return stamp
