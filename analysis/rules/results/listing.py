"""`casebrief rules`: list a file's frequent itemsets and rules."""

import ast
import sys
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from analysis.rules.data.reading import load
from analysis.rules.methods.itemsets import Itemsets, mine
from analysis.rules.methods.rule import Rule
from analysis.rules.methods.thresholds import exact_share
from analysis.runtime.errors import UsageError
from analysis.runtime.paths import existing_input, working_dir
from analysis.runtime.wording import in_words

SLOW_BYTES = 500 * 2**20
# The options that -P sets too, by the names that the report gives them, with their types.
PARAMETERS = {
    **dict.fromkeys(("columns", "where", "read"), "dict[str, str]"),
    **dict.fromkeys(("items", "add"), "list[str]"),
    **dict.fromkeys(("groups", "since", "until"), "str"),
    **dict.fromkeys(("weekend", "baskets"), "bool"),
    "max_length": "int",
}


def list_rules(
    file: Path,
    min_sup: str,
    min_conf: str,
    keep: str,
    csv: Path | None,
    options: Mapping[str, Any],
    assignments: list[str],
) -> None:
    """Print the listing, and on stderr what reading found. `options` are keys of `PARAMETERS`."""
    support, confidence = exact_share("MIN_SUP", min_sup), exact_share("MIN_CONF", min_conf)
    chosen = {name: value for name, value in options.items() if value is not None}
    chosen |= _parse(assignments) if assignments else {}
    found, max_length = existing_input(str(file), "file"), chosen.pop("max_length", None)
    paths = found if isinstance(found, list) else [found]
    if csv:
        csv = working_dir() / csv.expanduser()
        _refuse_overwrite(csv, [*paths, working_dir() / chosen.get("groups", "level")])
    if (size := sum(path.stat().st_size for path in paths)) > SLOW_BYTES:
        print(f"Reading {file.name} ({size / 2**30:.1f} GB)...", file=sys.stderr)
    baskets = load(paths, as_written=True, **chosen)
    itemsets = mine(baskets, support, max_length, keep)
    rules = itemsets.rules(confidence)
    if csv:
        _write_csv(csv, itemsets, rules)
    sys.stdout.writelines(_lines(itemsets, rules, support, confidence, keep))
    sys.stdout.flush()
    if columns := baskets.audit.columns:
        roles = in_words(f"{column} as the {role}" for role, column in columns.items())
        print(f"Note: read {roles}.", file=sys.stderr)
    for reason, rows in baskets.audit.left_out.items():
        print(f"Note: rows left out ({reason}): {rows:,}.", file=sys.stderr)
    for fault, rows in baskets.audit.faults.items():
        print(f"Note: rows with {fault}: {rows:,}.", file=sys.stderr)


def _refuse_overwrite(csv: Path, inputs: list[Path]) -> None:
    """In a folder that is read, it would also be taken for data the next time."""
    for path in filter(Path.exists, inputs):
        if (csv.exists() and csv.samefile(path)) or path.resolve() in csv.resolve().parents:
            raise UsageError(f"--csv would overwrite or add to {path.name}. Choose another name.")


def _parse(assignments: list[str]) -> dict[str, Any]:
    from analysis.runtime.parameters import Parameter, check_values, parse_assignments

    unused = ast.Constant(None)
    declared = {name: Parameter(name, kind, "", "", unused) for name, kind in PARAMETERS.items()}
    return check_values(parse_assignments(assignments), declared, "The rules command")


def _lines(
    itemsets: Itemsets, rules: list[Rule], support: Fraction, confidence: Fraction, keep: str
) -> Iterator[str]:
    total = itemsets.baskets.total

    @cache
    def percent(part: int, whole: int) -> str:
        return f"{round(100 * part / whole, 2)} %"

    title = "Frequent" if keep == "all" else f"{keep.capitalize()} frequent"
    yield f"=={title} itemsets (min_sup={float(100 * support):g}%)\n"
    for items, count in itemsets.counts.items():
        yield f"{list(items)}, {percent(count, total)}\n"
    yield f"\n==High-confidence association rules (min_conf={float(100 * confidence):g}%)\n"
    for left, right, both, left_count, _ in rules:
        shares = f"Conf: {percent(both, left_count)}, Supp: {percent(both, total)}"
        yield f"{list(left)} => [{right!r}]   ({shares})\n"


def _write_csv(path: Path, itemsets: Itemsets, listed: list[Rule]) -> None:
    from analysis.rules.methods.measures import measure, possible_rules
    from analysis.runtime.outputs import csv_bytes, deliver

    # Every rule is tested. They come by falling confidence, so the listed ones are the first.
    columns = measure(itemsets.rules(), itemsets.baskets.total, possible_rules(itemsets))
    cells = (np.asarray(column[: len(listed)], object).tolist() for column in columns.values())
    deliver({path.name: csv_bytes(columns, zip(*cells, strict=True))}, path.parent)
