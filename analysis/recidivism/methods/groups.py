"""Error rates and calibration in the groups of a cohort that are large enough to report on."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.metrics import calibration, share_interval
from analysis.recidivism.data.records import GROUP_PREFIX

FEWEST_IN_GROUP, MOST_GROUPS, USUAL_QUANTILES = 20, 12, (0.5, 0.75, 0.9)
AGE_GROUPS = {"under 18": 17, "18 to 24": 24, "25 to 34": 34, "35 to 44": 44, "45 or over": np.inf}


def compare_groups(
    members: pd.DataFrame, y: Array, p: Array, thresholds: Sequence[float]
) -> tuple[pd.DataFrame, dict[str, dict[str, pd.DataFrame]]]:
    """The rates of each group at each threshold, and its calibration, by column and group."""
    cuts = np.unique(thresholds if len(thresholds) else np.quantile(p, USUAL_QUANTILES).round(2))
    rates = []
    curves: dict[str, dict[str, pd.DataFrame]] = {}
    for column, group, rows in _subgroups(members):
        bins = min(4, rows.sum() // (2 * FEWEST_IN_GROUP)) or 1
        curves.setdefault(column, {})[group] = calibration(y[rows], p[rows], bins)
        rates += [
            {"column": column, "group": group, "threshold": cut}
            | {"people": rows.sum(), "predicted": p[rows].mean()}
            | share("observed", y[rows])
            | share("false_positive", p[rows & (y == 0)] >= cut)
            | share("false_negative", p[rows & (y == 1)] < cut)
            for cut in cuts
        ]
    return pd.DataFrame(rates), curves


def share(name: str, hits: Array) -> dict[str, float]:
    """The share of hits and its 95% interval, under `name`, `name_low` and `name_high`."""
    found = (hits.mean(), *share_interval(hits.sum(), len(hits))) if len(hits) else (np.nan,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), map(float, found), strict=True))


def _subgroups(members: pd.DataFrame) -> Iterator[tuple[str, str, Array]]:
    """Each column's name, a group in it and that group's rows. Small groups are pooled or left."""
    yield "All", "everyone", np.ones(len(members), bool)
    for name, column in _columns(members):
        codes = column.cat.codes.to_numpy()
        sizes = np.bincount(codes[codes >= 0])
        largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
        shown = np.sort(largest[sizes[largest] >= FEWEST_IN_GROUP])
        groups = [(column.cat.categories[code], codes == code) for code in shown]
        groups += [("(the rest)", ~np.isin(codes, [*shown, -1])), ("(missing)", codes < 0)]
        yield from ((name, label, rows) for label, rows in groups if rows.sum() >= FEWEST_IN_GROUP)


def _columns(members: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    if "sex" in members:
        yield "Sex", members["sex"]
    if "age" in members:
        yield "Age", pd.cut(members["age"], [0, *AGE_GROUPS.values()], labels=[*AGE_GROUPS])
    for name in members.columns:
        if name.startswith(GROUP_PREFIX):
            own = name.removeprefix(GROUP_PREFIX)
            yield f"{own} (column)" if own in ("All", "Sex", "Age") else own, members[name]
