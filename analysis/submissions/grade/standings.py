"""One score's places, with what a paired bootstrap says about them."""

import numpy as np
import pandas as pd

from analysis.submissions.contest import Score
from analysis.submissions.grade.metrics import METRICS

TAILS = [0.025, 0.975]


def standings(score: Score, grades: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    """The ranked students, by section and place. `totals` has a column for each sample."""
    metric, place = METRICS[score.metric], f"{score.name}_rank"
    ranked = grades.dropna(subset=place).sort_values(["section", place], kind="stable")
    entries = ranked[["section", "student"]].assign(
        place=ranked[place], value=ranked[score.ranked_by].astype(float)
    )
    if score.metric == "coverage":
        entries["coverage"] = ranked[score.name]
    samples = pd.DataFrame(metric.finish(totals.loc[ranked.index].to_numpy(float)), ranked.index)
    entries[["low", "high"]] = np.quantile(samples, TAILS, axis=1).T

    losses = -samples if metric.higher_is_better else samples
    by_section = losses.groupby(ranked["section"])
    places = by_section.rank(method="min")
    entries[["best", "worst"]] = np.quantile(places, TAILS, axis=1, method="nearest").T
    leads = by_section.shift(-1) - losses
    is_last = ~ranked["section"].duplicated(keep="last")
    tied = entries["place"] == entries["place"].shift(-1, fill_value=0)
    clear = (np.quantile(leads.fillna(0), TAILS[0], axis=1) > 0) & ~tied
    entries["clear"] = clear.astype("boolean").mask(is_last)
    return entries
