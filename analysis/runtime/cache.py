"""The result cache. It holds only what is a pure function of its key."""

import hashlib
import logging
import os
import pickle
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import wraps
from pathlib import Path
from types import CodeType
from typing import Any, ParamSpec, TypeVar

from filelock import FileLock

from analysis.runtime.digests import path_digest
from analysis.runtime.fingerprint import UNPICKLABLE, fingerprint
from analysis.runtime.paths import cache_dir
from analysis.runtime.provenance import NotKeyable, code_digest, is_ours

P = ParamSpec("P")
T = TypeVar("T")

SIZE_LIMIT = 2 * 2**30
NOTEBOOKS = "notebooks"  # Quarto's own cache, for a document that it executes.
CHECKSUM_SIZE = hashlib.sha256().digest_size


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Keep a function's results on disk, on the promise that its arguments decide them.

    The key is the arguments' content, the function's own code, and the versions of casebrief and
    of what is installed. Globals, your other functions and files that it opens are not in the key,
    so pass them in: a `Path` argument counts by its content. A call whose arguments hold your own
    function or class is computed each time, as is one whose result can't be stored.

    Parameters
    ----------
    function : callable
        Must change neither its arguments nor anything else.

    Returns
    -------
    callable
        The same function, with a memory.
    """

    @wraps(function)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            key = _key(function, args, kwargs)
        except (NotKeyable, OSError) as reason:
            logging.getLogger(__name__).debug("%s is not cached: %s", function, reason)
            key = None
        if key is None:
            return function(*args, **kwargs)
        return remember(key, lambda: function(*args, **kwargs), function.__module__)

    return recall


def remember(key: str, compute: Callable[[], T], module: str) -> T:
    """The result stored under this key, or else one that the module's code computes and stores."""
    entry = None
    with ExitStack() as held:
        with suppress(OSError):
            entry = cache_dir("results") / f"{key}.result"
            # A second run that wants this result waits for the first, and then reads it.
            held.enter_context(FileLock(entry.with_suffix(".lock")))
        if entry and (found := _load(entry)):
            return found[0]
        result = compute()
        with suppress(OSError, NotKeyable, *UNPICKLABLE):
            code_digest(module)  # It may have imported an edited file meanwhile.
            if entry:
                _store(entry, result)
        return result


def look_up(key: str) -> Any:
    """What `keep` stored under this key, or None."""
    with suppress(OSError):
        if found := _load(cache_dir("results") / f"{key}.result"):
            return found[0]
    return None


def keep(key: str, value: Any) -> None:
    """Store a value in place of the key's earlier one, if the cache can be written."""
    with suppress(OSError):
        _store(cache_dir("results") / f"{key}.result", value)


def _key(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    sklearn = sys.modules.get("sklearn")
    # Of scikit-learn's settings, this one changes what a pipeline's steps receive.
    output = sklearn.get_config()["transform_output"] if sklearn else "default"
    if is_ours(function):
        return fingerprint(function, args, kwargs, output)
    if not hasattr(function, "__code__"):
        raise NotKeyable(f"{function!r} isn't a plain function")
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    given = [*args, *kwargs.values(), *(function.__defaults__ or ()), *enclosed]
    given += [*(function.__kwdefaults__ or {}).values(), getattr(function, "__self__", None)]
    files = [path_digest(value) for value in given if isinstance(value, Path)]
    home = str(Path.cwd()), function.__module__, function.__qualname__
    return fingerprint(home, _own_code(function.__code__), [*kwargs], given, files, code_digest())


def _own_code(code: CodeType) -> Any:
    """Compiled code without its line numbers, so that moving a function keeps its results."""
    constants = [_own_code(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_exceptiontable
    return code.co_code, constants, code.co_names, code.co_varnames, shape


def _load(entry: Path) -> tuple[Any] | None:
    with suppress(OSError, AttributeError, ImportError):
        stored = memoryview(entry.read_bytes())
        if stored[:CHECKSUM_SIZE] == _checksum(entry, stored[CHECKSUM_SIZE:]):
            with suppress(OSError):
                os.utime(entry)
            return (pickle.loads(stored[CHECKSUM_SIZE:]),)
    return None


def _store(entry: Path, result: Any) -> None:
    """A write that is cut short fails its checksum, so it needs no temporary file."""
    content = pickle.dumps(result, protocol=5)
    if len(content) < SIZE_LIMIT:
        _evict(beyond=SIZE_LIMIT - len(content) - CHECKSUM_SIZE)
        with entry.open("wb") as file:
            file.writelines([_checksum(entry, content), content])


def _checksum(entry: Path, content: bytes | memoryview) -> bytes:
    checksum = hashlib.sha256(entry.name.encode())
    checksum.update(content)
    return checksum.digest()


def _evict(beyond: int) -> int:
    """Delete the least recently used entries `beyond` some bytes. Returns the bytes freed."""
    entries = []
    for entry in cache_dir("results").glob("*.result"):
        with suppress(FileNotFoundError):
            status = entry.stat()
            entries.append((status.st_mtime, status.st_size, entry))
    total, freed = sum(size for _, size, _ in entries), 0
    for _, size, entry in sorted(entries):
        if total - freed > beyond:
            entry.unlink(missing_ok=True)
            entry.with_suffix(".lock").unlink(missing_ok=True)
            freed += size
    return freed


def clear_cache() -> int:
    """Empty the result cache. Returns the bytes freed."""
    notebooks = cache_dir("results") / NOTEBOOKS
    freed = sum(file.stat().st_size for file in notebooks.rglob("*") if file.is_file())
    shutil.rmtree(notebooks, ignore_errors=True)
    return freed + _evict(beyond=-1)
