"""Every result of every study keeps the contract, on usual and on tiny data.

A study's tests/NAME/examples.py has `usual()` and `tiny()`, which each return a list of results.
"""

import dataclasses
import importlib
import json
import pkgutil
import re

import pytest

from analysis.display import Plot, Prose, Result, Table, Unavailable
from tests.support import ROOT

STUDIES = sorted(path.parent.name for path in ROOT.glob("tests/*/examples.py"))


def result_classes(study):
    package = importlib.import_module(f"analysis.{study}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            is_result = isinstance(value, type) and issubclass(value, Result)
            if is_result and value.__module__ == module.name and not value.__subclasses__():
                yield value


def check_contract(result):
    name = type(result).__name__
    assert isinstance(result, Result), name
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)

    summary = result.summary()
    assert isinstance(summary, Prose) and summary.strip(), name
    assert not re.search(r"\b(nan|inf|None\\?[.,%])(?!\w)", summary), summary

    table, plot = result.table(), result.plot()
    assert isinstance(table, Table | Unavailable), name
    assert not table or (len(table.frame) and table.caption and table.markdown), name
    assert isinstance(plot, Plot | Unavailable), name
    assert not plot or (plot.caption and plot.alt and plot.axes), name

    figures = result.figures()
    assert isinstance(figures, dict) and figures, name
    json.dumps(figures, default=lambda number: number.tolist())


@pytest.mark.parametrize("size", ["usual", "tiny"])
@pytest.mark.parametrize("study", STUDIES)
def test_the_contract(study, size):
    results = getattr(importlib.import_module(f"tests.{study}.examples"), size)()
    assert results
    for result in results:
        check_contract(result)
    if size == "usual":
        assert not set(result_classes(study)) - {type(result) for result in results}
