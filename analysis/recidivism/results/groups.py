"""Error rates and calibration by group. No result here holds a person's score or id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, prose, shorten
from analysis.display.curves import draw_calibration
from analysis.display.recall import recalled
from analysis.recidivism.methods.groups import FEWEST_IN_GROUP, compare_groups, widest_gap
from analysis.recidivism.results.evaluation import Evaluation
from analysis.recidivism.results.features import SETS
from analysis.runtime.errors import InputError

MOST_CURVES, MAX_THRESHOLDS = 5, 5
RATES = {"false_positive": "FPR", "false_negative": "FNR"}


@dataclass(frozen=True, eq=False)
class GroupErrors(Result):
    """`rates` has a row for each group and threshold; `curves` holds each group's calibration."""

    title: str
    rates: pd.DataFrame
    curves: dict[str, dict[str, pd.DataFrame]]

    def figures(self) -> dict[str, Any]:
        """At the middle threshold: everyone's error rates, and the widest gap between groups."""
        thresholds = self.rates["threshold"].unique()
        rates = self.rates[self.rates["threshold"] == thresholds[len(thresholds) // 2]]
        overall = rates.iloc[0][["threshold", *RATES]].to_dict()
        return overall | {"widest_gap": widest_gap(rates.dropna(subset="false_positive"))}

    def summary(self) -> Prose:
        """The errors at the middle threshold, and where false positives differ most."""
        found = self.figures()
        overall = prose(
            "At a threshold of {threshold:g}, the model flags {false_positive:.1%} of those who "
            "were not re-arrested and misses {false_negative:.1%} of those who were.",
            **found,
        )
        if not (gap := found["widest_gap"]):
            advice = "No column has two groups to compare; name one with `-P groups:COLUMN`."
            return Prose(f"{overall} {advice}")
        return prose(
            "{overall} False positives vary most by {column}: from **{lowest[rate]:.1%}** "
            "({lowest[group]}) to **{highest[rate]:.1%}** ({highest[group]}). Among this many "
            "groups, that gap {reading}.",
            overall=overall,
            reading="is more than chance explains" if gap["beyond_chance"] else "could be chance",
            **gap,
        )

    def evidence(self) -> list[Any]:
        """The error rates and, if there are groups to compare, their calibration."""
        calibration = [self.calibration_table(), self.plot()] if len(self.curves) > 1 else []
        return [self.table(), *calibration]

    def table(self) -> Table:
        """Each group's error rates at each threshold."""
        shown = {"Group": self._groups()["label"].to_numpy()}
        for rate, title in RATES.items():
            for threshold, rows in self.rates.groupby("threshold"):
                shown[f"{title} {threshold:g}"] = rows[rate].to_numpy()
        caption = (
            f"{self.title}: error rates at each threshold. FPR is the share of those not "
            "re-arrested who were flagged; FNR, of those re-arrested who were missed."
        )
        return Table(pd.DataFrame(shown), caption, dict.fromkeys(shown, ".1%"))

    def calibration_table(self) -> Table:
        """Each group's predicted and observed re-arrest."""
        groups = self._groups()
        bounds = zip(groups["observed_low"], groups["observed_high"], strict=True)
        frame = groups[["label", "people", "predicted", "observed"]].set_axis(
            ["Group", "People", "Predicted", "Re-arrested"], axis=1
        )
        frame["95% interval"] = [display.interval(low, high, ".1%") for low, high in bounds]
        caption = (
            f"{self.title}: predicted and observed re-arrest. Groups of fewer than "
            f"{FEWEST_IN_GROUP} people are pooled, or else not shown."
        )
        return Table(frame, caption, {"Predicted": ".1%", "Re-arrested": ".1%"})

    def _groups(self) -> pd.DataFrame:
        groups = self.rates[self.rates["threshold"] == self.rates["threshold"].min()]
        return groups.assign(label=groups["column"] + ": " + groups["group"])

    @recalled
    def plot(self) -> Plot:
        """Calibration in each column's largest groups."""
        columns = list(self.curves)[1:] or list(self.curves)
        caption = f"{self.title}: calibration within each column's largest groups."
        alt = "Observed against predicted re-arrest, with a line for each group."
        with display.new_panels(caption, alt, len(columns), row_height=1.9) as plot:
            for ax, column in zip(plot.axes, columns, strict=True):
                curves = self.curves[column]
                largest = sorted(curves, key=lambda group: -curves[group]["rows"].sum())
                shown = [group for group in curves if group in largest[:MOST_CURVES]]
                for index, group in enumerate(shown):
                    draw_calibration(ax, curves[group], **display.series_style(index, marker=True))
                ax.legend(ax.containers, [shorten(group, 20) for group in shown], fontsize=7)
                ax.set_title(shorten(column, 28))
        return plot


def errors_by_group(
    fit: Evaluation | Unavailable, feature_set: str, model: str, thresholds: Sequence[float] = ()
) -> GroupErrors | Unavailable:
    """One model's held-out errors by sex, age and the `groups` given to `load`.

    Parameters
    ----------
    fit : Evaluation or Unavailable
        From `evaluate`.
    feature_set : {"baseline", "self", "neighbour", "final_graph"}
        The features whose probabilities are judged.
    model : str
        The name of one of the models.
    thresholds : sequence of float
        A person is flagged at or above each. If empty, those that flag about a half, a quarter
        and a tenth.

    Returns
    -------
    GroupErrors or Unavailable
    """
    if len(thresholds) > MAX_THRESHOLDS:
        raise InputError(f"The parameter thresholds takes at most {MAX_THRESHOLDS} values.")
    if isinstance(fit, Unavailable):
        return fit
    cohort, p = fit.design.cohort, fit.scores.probabilities[feature_set, model]
    rates, curves = compare_groups(cohort.members, cohort.y, p, thresholds)
    rates.insert(0, "cohort", cohort.name)
    return GroupErrors(f"{cohort.name}, {SETS[feature_set]}, {model}", rates, curves)


def rates_table(*results: GroupErrors | Unavailable) -> pd.DataFrame | None:
    """The rates of those cohorts that were modelled, in one table.

    Parameters
    ----------
    *results : GroupErrors or Unavailable
        From `errors_by_group`.

    Returns
    -------
    pandas.DataFrame or None
        None if no cohort was modelled, so that no file is written.
    """
    tables = [result.rates for result in results if isinstance(result, GroupErrors)]
    return pd.concat(tables, ignore_index=True) if tables else None
