"""What one `casebrief render` call comes to: a render, an exercise sheet or a batch of them."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from analysis.publish.documents import Document
from analysis.publish.exercise import render_exercise
from analysis.publish.render import check_call, render
from analysis.runtime.errors import InputError, UsageError
from analysis.runtime.parameters import as_typed, nest
from analysis.runtime.paths import existing_file, working_dir


def run_jobs(
    document: Document,
    values: Mapping[str, Any],
    params: Path | None,
    formats: Sequence[str],
    out: Path,
    exercise: bool,
    scheduler: str | None = None,
) -> None:
    """Do the work and print what was written. `values` override those in the `params` file."""
    check_call(formats, working_dir() / out)
    namesake = working_dir() / document.path.name
    if namesake.is_file() and not namesake.samefile(document.path):
        note = f"This renders {document.path}. To render your own, name it: {namesake.name}"
        print(note, file=sys.stderr)
    inputs = [existing_file(params)] if params else []
    run = partial(render_exercise if exercise else render, document, formats=formats, inputs=inputs)
    if params and params.suffix.lower() not in (".yml", ".yaml"):
        from analysis.publish.batch import run_batch

        run_batch(document, run, existing_file(params), values, out, (formats, exercise), scheduler)
    elif scheduler:
        raise UsageError("--scheduler shares out a batch. Give --params a table of runs.")
    else:
        saved = _read_yaml(existing_file(params)) if params else {}
        print(run(nest([*saved.items(), *values.items()]), out=out))


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = as_typed(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} isn't valid YAML. {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path.name} should hold lines of `name: value`. A batch is a table.")
    return values
