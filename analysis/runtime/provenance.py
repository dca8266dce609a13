"""Whose code a class or a function is, and which version of it is loaded."""

import hashlib
import os
import sys
import sysconfig
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from analysis.runtime import IMPORTED_AT
from analysis.runtime.paths import PACKAGE

# Their objects do what their state says. Anything else may read a file or a global.
LIBRARIES = {"numpy", "scipy", "pandas", "pyarrow", "sklearn", "statsmodels", "networkx", "numba"}
LIBRARIES |= {"catboost", "imblearn", "lightgbm", "xgboost", "dateutil", "pytz"}
STANDARD = {"abc", "builtins", "collections", "copyreg", "dataclasses", "datetime", "decimal"}
STANDARD |= {"enum", "fractions", "functools", "pathlib", "re", "types", "typing", "zoneinfo"}
SHARED = {"incidents", "text", "models", "tables", "runtime"}
COMPUTING = {"data", "methods"}
HEAP_TYPE = 1 << 9  # The flag of a class that wasn't compiled into Python or a library.
HOMES = (sysconfig.get_path("stdlib") + os.sep, f"{PACKAGE}{os.sep}")


class NotKeyable(Exception):
    """A result might depend on more than a key can hold."""


def is_ours(definition: Any) -> bool:
    return _package_of(definition) == PACKAGE.name


def require_known(definition: Any) -> None:
    """Refuse a class or a function that a user wrote, or changed a method of."""
    package = _package_of(definition)
    if not _is_known_package(package):
        raise NotKeyable(f"{definition!r} is neither ours nor a known library's")
    if package != PACKAGE.name and isinstance(definition, type) and not _has_its_name(definition):
        raise NotKeyable(f"{definition!r} was made at run time")
    for function in _functions_in(definition):
        home = function.__globals__.get("__name__", "").partition(".")[0]
        is_generated = function.__code__.co_filename.startswith("<") and home != "__main__"
        if not (is_generated or home in sys.stdlib_module_names or _is_known_package(home)):
            raise NotKeyable(f"{definition!r} runs code from {home}")


def _has_its_name(kind: type) -> bool:
    found: Any = sys.modules.get(kind.__module__)
    for name in kind.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is kind or not kind.__flags__ & HEAP_TYPE


def _package_of(definition: Any) -> str:
    return str(getattr(definition, "__module__", "")).partition(".")[0]


def _functions_in(definition: Any) -> Iterator[FunctionType]:
    owners = getattr(definition, "__mro__", ())
    for member in [definition, *(each for owner in owners for each in vars(owner).values())]:
        if isinstance(member, staticmethod | classmethod):
            member = member.__func__
        elif isinstance(member, property):
            member = member.fget
        if isinstance(member, FunctionType):
            yield member


@cache
def _is_known_package(name: str) -> bool:
    if name in LIBRARIES:  # A local copy or a checkout has no version to be keyed on.
        file = getattr(sys.modules.get(name), "__file__", None)
        return file is not None and any(Path(file).parents[1].glob("*.dist-info"))
    return name == PACKAGE.name or name.lstrip("_") in STANDARD


def is_users_file(file: str) -> bool:
    """Whether a source file is neither installed nor ours."""
    is_installed = file.startswith(HOMES) or "site-packages" in file or "dist-packages" in file
    return not is_installed and Path(file).is_file()


def users_modules() -> list[Path]:
    return [Path(file).absolute() for file in {*_module_files().values()} if is_users_file(file)]


def library_modules() -> list[str]:
    """The names of the loaded modules that aren't the user's."""
    return [name for name, file in _module_files().items() if not is_users_file(file)]


def _module_files() -> dict[str, str]:
    modules = {name: each for name, each in sys.modules.copy().items() if type(each) is ModuleType}
    return {name: file for name in modules if (file := vars(modules[name]).get("__file__"))}


def code_digest(module: str = "") -> str:
    """The version of all that one of our modules can import; for any other, of everything."""
    package, part, room, *_ = [*module.split("."), "", ""]
    if package != PACKAGE.name:
        part = room = ""
    files, digest = _sources(part, part in SHARED or room in COMPUTING)
    _require_untouched(files)
    return digest + _installed_digest()


@cache
def _sources(part: str, only_computes: bool) -> tuple[list[Path], str]:
    """A study's methods can't import its results or `display`, so those don't count for them."""
    if not part:
        places = [""]
    elif part in SHARED:
        places = [*SHARED]
    elif only_computes:
        places = [*SHARED, "submissions", *(f"{part}/{room}" for room in COMPUTING)]
    else:
        places = [*SHARED, "submissions", "display", part]
    found = {file for place in places for file in (PACKAGE / place).rglob("*.py")}
    found |= {file for place in places if (file := PACKAGE / f"{place}.py").is_file()}
    digest = hashlib.sha256()
    for file in sorted(found):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
        digest.update(os.fsencode(file.relative_to(PACKAGE)))
    return sorted(found), digest.hexdigest()


@cache
def _installed() -> list[Path]:
    return [each for folder in sys.path for each in sorted(Path(folder).glob("*.dist-info"))]


def _installed_digest() -> str:
    _require_untouched(_installed())
    names = [sys.version, *(each.name for each in _installed())]
    return hashlib.sha256(os.fsencode("\n".join(names))).hexdigest()


def _require_untouched(paths: list[Path]) -> None:
    """In a kernel that outlives an edit or an upgrade, the disk doesn't tell what is loaded."""
    now = time.time()
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            raise NotKeyable(f"{path} is gone") from None
        if any(IMPORTED_AT < moment <= now for moment in (status.st_mtime, status.st_ctime)):
            raise NotKeyable(f"{path} changed after Python had started")
