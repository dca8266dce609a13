"""A report's parameters: what its parameters cell declares, and checking values against that."""

import ast
import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import yaml

from analysis.runtime.errors import InputError, UsageError, did_you_mean
from analysis.runtime.qmd import Block

INJECTED = "# Injected Parameters"  # The first line of the cell that sets the values passed in.
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
WANTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "list": "a list, such as a,b",
    "dict": "a mapping, given as NAME.KEY:VALUE",
}


@dataclass(frozen=True)
class Parameter:
    """`kind` is the annotation, or else the default's type; `help` is the comment."""

    name: str
    kind: str
    default: str
    help: str
    value_node: ast.expr

    def coerce(self, value: Any) -> Any:
        """The value as the declared type. Text stays as typed: 007 and No are not YAML here."""
        kind = self.kind.removesuffix(" | None")
        if kind != self.kind and (value is None or value == ""):
            return None
        try:
            return _coerce(value, kind)
        except (ValueError, TypeError, KeyError, yaml.YAMLError):
            wanted = WANTED[kind.partition("[")[0]]
            if wanted == "text":
                wanted += f""" (keep it as typed with quotes: -P '{self.name}:"No"')"""
            raise UsageError(f"The parameter {self.name} takes {wanted}, not {value!r}.") from None


def _coerce(value: Any, kind: str) -> Any:
    outer, _, inner = kind.removesuffix("]").partition("[")
    if outer == "list":
        if isinstance(value, str):
            value = as_typed(value) if value.startswith("[") else value.split(",")
            value = [i.strip() if isinstance(i, str) else i for i in value if i != ""]
        items = value if isinstance(value, list | tuple) else [value]
        return [_coerce(item, inner) for item in items]
    if outer == "dict":
        mapping = dict((as_typed(value) or {}) if isinstance(value, str) else value)
        return {str(k): _coerce(v, inner.partition(", ")[2]) for k, v in mapping.items()}
    if outer == "bool":
        return TRUTH[str(value).strip().lower()]
    if outer not in WANTED:
        return value
    if value is None or isinstance(value, bool | list | dict):
        raise TypeError
    if outer == "str":
        return str(value)
    if not math.isfinite(number := float(value)) or (outer == "int" and number % 1):
        raise ValueError
    if outer == "float":
        return number
    return int(value) if str(value).isdigit() else int(number)


def as_typed(text: str | bytes) -> Any:
    """YAML's lists and mappings, with every scalar left as text."""
    return yaml.load(text, Loader=yaml.BaseLoader)


def _kind_of(default: ast.expr) -> str:
    try:
        value = ast.literal_eval(default)
    except (ValueError, TypeError):
        return ""
    if isinstance(value, list) and len({type(item) for item in value}) == 1:
        return f"list[{type(value[0]).__name__}]"
    return "" if isinstance(value, tuple | set) else type(value).__name__


def like_default(name: str, value: Any, default: Any) -> Any:
    """The value as the type of a default that isn't a plain literal, such as `2 * 500`."""
    try:
        return _like(value, default)
    except (ValueError, TypeError, KeyError, yaml.YAMLError):
        wanted = WANTED.get(type(default).__name__, f"a value like {default!r}")
        raise UsageError(f"The parameter {name} takes {wanted}, not {value!r}.") from None


def _like(value: Any, default: Any) -> Any:
    kind = type(default)
    if default is None:
        return value
    if hasattr(default, "dtype"):  # NumPy
        plain = _like(value, default.tolist())
        return sys.modules["numpy"].array(plain) if default.ndim else kind(plain)
    if isinstance(default, list | tuple | set | range):
        first = next(iter(default), None)
        is_mixed = {type(item) for item in default} == {int, float}
        items = [_like(item, 0.0 if is_mixed else first) for item in _coerce(value, "list")]
        return items if kind is range else kind(items)
    if isinstance(default, dict):
        return {key: _like(item, default.get(key)) for key, item in _coerce(value, "dict").items()}
    if kind.__name__ in WANTED:
        return _coerce(value, kind.__name__)
    return getattr(kind, "fromisoformat", kind)(value)


def declared_parameters(blocks: Iterable[Block]) -> dict[str, Parameter]:
    """The assignments in the cell tagged `parameters`."""
    cell = next((block for block in blocks if block.holds_parameters), None)
    if cell is None:
        return {}
    try:
        statements = ast.parse(cell.code).body
    except SyntaxError as error:
        raise InputError(f"{cell.where(error.lineno or 1)}: SyntaxError: {error.msg}") from None
    lines, declared = cell.code.splitlines(), {}
    for statement in statements:
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as default):
                kind = ast.unparse(annotation)
            case ast.Assign([ast.Name(name)], default):
                kind = _kind_of(default)
            case _:
                continue
        earlier = reversed(lines[: statement.lineno - 1])
        above = list(takewhile(lambda line: line.startswith("# "), earlier))
        beside = lines[(default.end_lineno or 1) - 1].encode()[default.end_col_offset :].decode()
        comment = " ".join(line.strip(" #") for line in [*reversed(above), beside]).strip()
        declared[name] = Parameter(name, kind, ast.unparse(default), comment, default)
    return declared


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`name:value` and `name.key:value` texts as a mapping of untyped values."""
    pairs = []
    for assignment in assignments:
        cut = min((at for at in map(assignment.find, ":=") if at > 0), default=0)
        if not cut:
            raise UsageError(f"-P takes name:value, such as -P seed:1, not {assignment!r}.")
        value = assignment[cut + 1 :].strip()
        if len(value) > 1 and value[0] == value[-1] in "\"'" and value[0] not in value[1:-1]:
            value = value[1:-1]
        pairs.append((assignment[:cut].strip(), value))
    return nest(pairs)


def nest(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Gather `name.key` entries under `name`. Later entries win, and mappings merge."""
    values: dict[str, Any] = {}
    for full_name, given in pairs:
        name, dot, key = full_name.partition(".")
        value, before = {key: given} if dot else given, values.get(name)
        both_map = isinstance(value, dict) and isinstance(before, dict)
        values[name] = {**values[name], **value} if both_map else value
    return values


def check_names(names: Iterable[str], declared: Mapping[str, Parameter], report: str) -> None:
    for name in names:
        if name not in declared:
            raise UsageError(
                f"{report} has no parameter {name}.{did_you_mean(name, declared)} "
                f"Its parameters are: {', '.join(declared) or 'none'}."
            )


def check_values(
    values: Mapping[str, Any], declared: Mapping[str, Parameter], report: str
) -> dict[str, Any]:
    """The values as their declared types. A name that isn't declared is an error."""
    check_names(values, declared, report)
    return {name: declared[name].coerce(value) for name, value in values.items()}


def require_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    """Refuse a parameter outside its inclusive limits."""
    if not low <= value <= high:
        limits = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"The parameter {name} is {value:,}; it must be {limits}.")
