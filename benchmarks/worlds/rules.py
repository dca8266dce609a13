"""Exports whose columns are independent, with the flaws of real records, and planted rules."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from analysis import rules

from . import Trial

OFFENCES = ["THEFT", "ASSAULT", "DAMAGE", "BURGLARY", "FRAUD", "GRAFFITI"]
Flaw = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def export(random: np.random.Generator, rows: int = 2000, days: int = 730) -> pd.DataFrame:
    minutes = pd.to_timedelta(random.integers(0, days * 1440, rows), "min")
    columns = {
        "date": pd.Timestamp("2020-02-02") + minutes,
        "offence": random.choice(OFFENCES, rows, p=[0.35, 0.25, 0.15, 0.12, 0.08, 0.05]),
        "borough": random.choice(["NORTH", "SOUTH", "EAST", "WEST"], rows, p=[0.4, 0.3, 0.2, 0.1]),
    }
    return pd.DataFrame(columns)


def clean(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    return table


def pasted_twice(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    return pd.concat([table, table])


def pasted_twice_without_times(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    return pd.concat([table, table]).assign(date=lambda rows: rows["date"].dt.normalize())


def one_large_event(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    return table.iloc[[*range(len(table)), *[0] * 29]]


def many_small_events(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    copies = np.where(random.random(len(table)) < 0.1, random.integers(2, 5, len(table)), 1)
    return table.loc[table.index.repeat(copies)]


def one_sunday(table: pd.DataFrame, random: np.random.Generator, days: int) -> pd.DataFrame:
    """The first day is a Sunday, with a spree all over town."""
    return pd.concat([export(random, 600, days), export(random, 40, 1).assign(offence="GRAFFITI")])


def one_month(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return pd.concat([table, export(random, 60, 27).assign(offence="GRAFFITI")])


def found_in_the_morning(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Burglaries happen at any time, and are known only to lie between two 08:30s."""
    start = (table["date"] - pd.Timedelta("8.5h")).dt.normalize() + pd.Timedelta("8.5h")
    start += pd.to_timedelta(random.integers(-60, 60, len(table)), "min")
    is_burglary = table["offence"] == "BURGLARY"
    end = (start + pd.Timedelta("23h")).where(is_burglary)
    return table.assign(date=start.where(is_burglary, table["date"]), end_date=end)


def discover(table: pd.DataFrame, **options: object) -> object:
    return rules.discover(rules.mine(rules.load(table, **options), 0.001, 3), 0.05, 0.05)


def any_rule(flaw: Flaw, seed: int, **options: object) -> bool:
    random = np.random.default_rng(seed)
    return len(discover(flaw(export(random), random), **options).kept) > 0


def planted(seed: int, flaw: Flaw) -> float:
    """A fifth of the graffiti moves to Sundays, and a fifth of the fraud to the west."""
    random = np.random.default_rng(seed)
    table = export(random, 4000)
    chosen = random.random(len(table)) < 0.2
    since_sunday = pd.to_timedelta((table["date"].dt.day_of_week + 1) % 7, "D")
    table.loc[chosen & (table["offence"] == "GRAFFITI"), "date"] -= since_sunday
    table.loc[chosen & (table["offence"] == "FRAUD"), "borough"] = "WEST"
    found = [set(rule.items) for rule in discover(flaw(table, random)).kept["rule"]]
    return np.mean([{"GRAFFITI", "SUNDAY"} in found, {"FRAUD", "WEST"} in found])


def parts_differ(seed: int, later_share: float) -> bool:
    random = np.random.default_rng(seed)
    table = export(random, 4000, days=690)
    share = np.where(table["date"].dt.year == 2020, 0.4, later_share)
    table.loc[(random.random(len(table)) < share) & (table["offence"] == "FRAUD"), "borough"] = (
        "WEST"
    )
    found = discover(many_small_events(table, random), by="year")
    return bool(rules.compare_parts(found).figures()["differing"])


def any_excess(seed: int) -> bool:
    random = np.random.default_rng(seed)
    baskets = rules.load(many_small_events(export(random), random))
    return bool(rules.place_periods(baskets).figures()["strongest"])


def false_rule(world: str, flaw: Flaw, **options: object) -> Trial:
    run = partial(any_rule, flaw, **options)
    return Trial("A rule holds", world, "Any false rule", run, 200, quick_runs=4, at_most=0.05)


TRIALS = [
    false_rule("Independent columns", clean),
    false_rule("Pasted twice, with no ids", pasted_twice),
    false_rule("Pasted twice, with no ids or times", pasted_twice_without_times),
    false_rule("One event has 30 rows", one_large_event),
    false_rule("A tenth of events have 2 to 4 rows", many_small_events),
    false_rule("One Sunday's spree in five days", partial(one_sunday, days=5)),
    false_rule("One Sunday's spree in eight weeks", partial(one_sunday, days=56)),
    false_rule("One month's spree in two years", one_month, add=["month"]),
    false_rule("Burglaries known only within a day", found_in_the_morning),
    Trial(
        "A rule holds",
        "Two real rules",
        "Share found",
        partial(planted, flaw=clean),
        50,
        4,
        at_least=0.8,
    ),
    Trial(
        "A rule holds",
        "Two real rules, pasted twice",
        "Share found",
        partial(planted, flaw=pasted_twice),
        runs=50,
        at_least=0.7,
    ),
    Trial(
        "A place has an excess",
        "No effect, repeated rows",
        "Any false",
        any_excess,
        200,
        at_most=0.05,
    ),
    Trial(
        "A rule differs by year",
        "It is the same in both",
        "Any false",
        partial(parts_differ, later_share=0.4),
        runs=100,
        at_most=0.05,
    ),
    Trial(
        "A rule differs by year",
        "It ends",
        "Found",
        partial(parts_differ, later_share=0),
        runs=30,
        quick_runs=2,
        at_least=0.8,
    ),
]
