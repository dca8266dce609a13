from datetime import date
from pathlib import Path

import numpy as np
import pytest

from analysis.runtime.errors import UsageError
from analysis.runtime.parameters import (
    check_values,
    declared_parameters,
    like_default,
    parse_assignments,
)
from analysis.runtime.qmd import Block

CELL = """```{python}
#| tags: [parameters]
name = ""  # Who.
seed = 1
# Above,
# on two lines.
share = 0.5
quotes = False
limit: int | None = None
exclude: list[str] = []
columns: dict[str, str] = {}
```
"""
DECLARED = declared_parameters([Block("cell", CELL, Path("x.qmd"), 1)])


def parse(*assignments):
    return check_values(parse_assignments(assignments), DECLARED, "x")


@pytest.mark.parametrize(
    ("assignments", "expected"),
    [
        (["name:No"], {"name": "No"}),
        (["name:007"], {"name": "007"}),
        (["name:O'Brien: Jr"], {"name": "O'Brien: Jr"}),
        (['name:"No"'], {"name": "No"}),
        (["seed=007", "share:1", "quotes:TRUE"], {"seed": 7, "share": 1.0, "quotes": True}),
        (["limit:1e3"], {"limit": 1000}),
        (["limit:"], {"limit": None}),
        (["exclude:115, 007"], {"exclude": ["115", "007"]}),
        (["exclude:[115, 007]"], {"exclude": ["115", "007"]}),
        (["exclude:"], {"exclude": []}),
        (["columns.a:No", "columns.b.c:1"], {"columns": {"a": "No", "b.c": "1"}}),
        (["columns:{a: No}"], {"columns": {"a": "No"}}),
    ],
)
def test_values_take_their_declared_type(assignments, expected):
    assert parse(*assignments) == expected


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("sead:1", "Did you mean seed"),
        ("seed:1.5", "whole number"),
        ("share:nan", "a number"),
        ("quotes:maybe", "true or false"),
        ("columns:date", "NAME.KEY:VALUE"),
        ("name.first:x", "takes text"),
        ("seed", "name:value"),
    ],
)
def test_mistakes_are_named(assignment, message):
    with pytest.raises(UsageError, match=message):
        parse(assignment)


def test_comments_are_the_help():
    assert [DECLARED[name].help for name in ("name", "seed", "share")] == [
        "Who.",
        "",
        "Above, on two lines.",
    ]


@pytest.mark.parametrize(
    ("default", "typed", "expected"),
    [
        (2 * 500, "3", 3),
        (1 / 3, "1", 1.0),
        (1 > 2, "yes", True),
        ("a" * 2, "007", "007"),
        ((1, 2.5), "3,4.5", (3.0, 4.5)),
        (range(3), "[4, 5]", [4, 5]),
        (Path("a"), "b", Path("b")),
        (date(2020, 1, 1), "2021-02-03", date(2021, 2, 3)),
        (np.sqrt(2), "3", np.float64(3)),
        (np.linspace(0, 1), "1,2", np.array([1.0, 2.0])),
        ({"a": 1 + 1}, {"a": "5"}, {"a": 5}),
    ],
)
def test_a_computed_default_keeps_its_type(default, typed, expected):
    assert repr(like_default("x", typed, default)) == repr(expected)


def test_a_value_unlike_its_computed_default_is_refused():
    with pytest.raises(UsageError, match="n takes a whole number, not 'many'"):
        like_default("n", "many", 2 * 500)
