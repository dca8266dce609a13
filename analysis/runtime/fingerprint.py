"""Hash values by their content. A value that holds a user's code has no fingerprint."""

import copyreg
import hashlib
import pickle
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, MethodType, SimpleNamespace
from typing import Any

from analysis.runtime.digests import file_digest, files_digest
from analysis.runtime.provenance import NotKeyable, code_digest, is_ours, require_known

__all__ = ["NotKeyable", "file_digest", "files_digest", "fingerprint", "is_keyable"]

PLAIN = {str, int, float, bool, type(None), tuple, list, dict, bytes, bytearray}
UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError)
# Other libraries' functions include readers of files, and `eval`.
PURE_FUNCTIONS = ("sklearn.feature_selection", "sklearn.metrics", "sklearn.preprocessing")


def fingerprint(*values: Any) -> str:
    """Raises `NotKeyable` unless all are data, or objects of ours or of a known library."""
    try:
        return _Hasher({}).digest(values)
    except UNPICKLABLE as error:
        raise NotKeyable(str(error)) from None


def is_keyable(value: Any) -> bool:
    """Whether a cached function that receives this value, such as an estimator, can be recalled."""
    try:
        fingerprint(value)
    except NotKeyable:
        return False
    return True


class _Hasher(pickle.Pickler):
    """Pickles plain containers into a hash, with a description in place of anything else."""

    def __init__(self, classes: dict[type, Any]) -> None:
        self._hash, self._classes = hashlib.sha256(), classes
        super().__init__(SimpleNamespace(write=self._hash.update), protocol=5)
        self.fast = True  # Without the memo, equal values hash alike whatever their identity.

    def digest(self, value: Any) -> str:
        self.dump(value)
        return self._hash.hexdigest()

    def persistent_id(self, value: Any) -> str | None:
        if type(value) in PLAIN:
            return None
        return _Hasher(self._classes).digest(self._describe(value))

    def _describe(self, value: Any) -> Any:
        if isinstance(value, type):
            if value not in self._classes:
                self._classes[value] = _describe_definition(value)
            return self._classes[value]
        if isinstance(value, FunctionType | BuiltinFunctionType):
            return _describe_function(value)
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if type(value) in (set, frozenset):
            return "set", sorted(_Hasher(self._classes).digest(item) for item in value)
        return type(value), _describe_data(value) or _describe_object(value)


def _describe_definition(value: Any) -> Any:
    require_known(value)
    return value.__module__, value.__qualname__, is_ours(value) and code_digest(value.__module__)


def _describe_function(function: Any) -> Any:
    if not is_ours(function) and not str(function.__module__).startswith(PURE_FUNCTIONS):
        raise NotKeyable(f"{function!r} isn't known to be pure")
    closure = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    if "<" not in function.__qualname__:
        return _describe_definition(function)
    code = function.__code__  # A lambda or an inner function, whose name doesn't tell it apart.
    shape = code.co_firstlineno, list(code.co_positions()), function.__kwdefaults__
    return _describe_definition(function), shape, function.__defaults__, closure


def _describe_data(value: Any) -> Any:
    """Arrays and frames by their values, not by how they happen to lie in memory."""
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if numpy and type(value) is numpy.ndarray:
        if value.dtype.hasobject or value.dtype.kind == "T":
            return value.shape, value.tolist()
        content = numpy.ascontiguousarray(value).reshape(-1).view("u1")
        return value.dtype.descr, value.shape, hashlib.sha256(content).hexdigest()
    if numpy and isinstance(value, numpy.ufunc):
        homes = (numpy, sys.modules.get("scipy.special"))
        if not any(getattr(home, value.__name__, None) is value for home in homes):
            raise NotKeyable(f"{value!r} is a user's")
        return [value.__name__, getattr(numpy, value.__name__, None) is value]
    if pandas and isinstance(value, pandas.DataFrame):
        return (
            value.index,
            value.columns,
            value.attrs,
            [column.array for _, column in value.items()],
        )
    if pandas and isinstance(value, pandas.Series):
        return value.index, value.name, value.array
    if pandas and isinstance(value, pandas.arrays.ArrowStringArray):
        content = hashlib.sha256()
        for start in range(0, len(value), 10_000):
            content.update(repr(value[start : start + 10_000].tolist()).encode())
        return "text", content.hexdigest()
    return None


def _describe_object(value: Any) -> Any:
    """What pickle would rebuild it from."""
    # An estimator is seeded by whoever fits it. A splitter would draw from the global generator.
    is_unseeded = getattr(value, "random_state", 0) is None and getattr(value, "shuffle", True)
    if is_unseeded and hasattr(type(value), "get_n_splits"):
        raise NotKeyable(f"{value!r} shuffles without a seed")
    if isinstance(value, pickle.PickleBuffer):
        return [hashlib.sha256(value).hexdigest()]
    reducer = copyreg.dispatch_table.get(type(value))
    recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(recipe, str):  # A singleton, or a compiled function.
        return _describe_function(value) if callable(value) else [recipe]
    builder, *parts = recipe
    return builder.__name__, [list(part) if isinstance(part, Iterator) else part for part in parts]
