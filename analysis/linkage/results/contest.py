"""Problem 4: compare candidates on the same folds, and pick one for the contest."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.display import DARK_GREY, Plot, Prose, Result, Table, listing, new_plot, prose
from analysis.display.curves import draw_calibration
from analysis.display.recall import recalled
from analysis.linkage.methods.contest import OutOfFold, cross_validate
from analysis.linkage.results.pairs import Pairs
from analysis.models.holdout import fit_and_predict
from analysis.runtime.errors import InputError, did_you_mean
from analysis.submissions.contest import MISS_COST, THRESHOLD


@dataclass(frozen=True, eq=False)
class Contest(Result):
    """Cross-validated candidates, from `compare`, and the one that is entered."""

    data: Pairs
    candidates: dict[str, Any]
    out_of_fold: OutOfFold
    seed: int
    overruled: str | None = None

    @property
    def probabilities(self) -> dict[str, np.ndarray]:
        """Each training row's probability from the first fold that held it out, by candidate."""
        return {name: self.out_of_fold.first_predictions(name) for name in self.candidates}

    @property
    def best(self) -> str:
        """The candidate with the least cross-validated log-loss; the earlier one in a tie."""
        return self.out_of_fold.losses.mean().idxmin()

    @property
    def pick(self) -> str:
        """The candidate that is entered."""
        return self.overruled or self.best

    def choose(self, name: str | None) -> Self:
        """Overrule the pick; None keeps the rule."""
        if name is not None and name not in self.candidates:
            raise InputError(
                f"There is no candidate {name}.{did_you_mean(name, self.candidates)} "
                f"The candidates are: {', '.join(self.candidates)}."
            )
        return replace(self, overruled=name)

    def predict(self) -> np.ndarray:
        """The test rows' probabilities, from the pick refitted on all the training rows."""
        data = self.data
        if data.test.empty:
            return np.empty(0)
        return fit_and_predict(self.candidates[self.pick], data.X, data.y, data.test, self.seed)

    def figures(self) -> dict[str, Any]:
        """The pick and its mistakes, and every candidate's log-loss and cost."""
        scores = self.out_of_fold.against(self.pick)[["log_loss", "cost"]].to_dict("index")
        alarms, misses = self.out_of_fold.mistakes(self.pick)
        return {
            "pick": self.pick,
            **scores[self.pick],
            "standard_error": self.out_of_fold.losses[self.pick].sem(),
            "false_positives": round(alarms),
            "false_negatives": round(misses),
            "rows_scored": len(self.out_of_fold.losses),
            "candidates": scores,
        }

    def summary(self) -> Prose:
        """The entry, and the candidates that the data can't tell from it."""
        scores, figures = self.out_of_fold.against(self.pick), self.figures()
        partial = (
            f" The folds hold out {figures['rows_scored']:,} of the {len(self.data.y):,} rows."
        )
        return prose(
            "The entry is **{pick}**, with a cross-validated log-loss of **{log_loss:.4f}** "
            "(standard error {standard_error:.4f}). The rule is to take the least log-loss{rule}. "
            "Candidates within two paired standard errors of the entry: {close}.{partial}",
            **figures,
            rule="" if self.pick == self.best else f", which is {self.best}; it was overruled",
            close=listing(scores.index[scores["gap"].abs() <= 2 * scores["gap_error"]]),
            partial=Prose(partial if figures["rows_scored"] < len(self.data.y) else ""),
        )

    def cost_summary(self) -> Prose:
        """What the entry's labels cost."""
        return prose(
            "Calling a pair linked when its probability is above 1/{odds} gives a cross-validated "
            "cost of **{cost}**, from {false_positives} false positives and "
            "{false_negatives} false negatives. Calling no pair linked would cost "
            "{idle:,.0f}.",
            **self.figures(),
            odds=1 + MISS_COST,
            idle=MISS_COST * self.out_of_fold.mistakes(self.pick, 1)[1],
        )

    def table(self) -> Table:
        """Every candidate's scores, best first."""
        formats = {"Log-loss": ".5f", "Gap": "+.5f", "SE of gap": ".5f"}
        formats |= {"Cost": ",.0f", "SE of cost gap": ",.0f"}
        scores = self.out_of_fold.against(self.pick).sort_values("log_loss", kind="stable")
        caption = (
            "Out-of-fold scores. A gap is a candidate's score less the entry's, and its standard "
            "error (SE) is paired row by row."
        )
        return Table(
            scores.reset_index().set_axis(["Candidate", *formats], axis=1), caption, formats
        )

    def plot(self) -> Plot:
        """The pick's calibration."""
        return _plot_calibration(self.out_of_fold.calibration(self.pick))

    def cost_plot(self) -> Plot:
        """The pick's cost at each threshold."""
        thresholds = np.linspace(0.01, 0.6, 119)
        alarms, misses = self.out_of_fold.mistakes(self.pick, thresholds)
        return _plot_costs(thresholds, alarms + MISS_COST * misses)


@recalled
def _plot_calibration(bins: pd.DataFrame) -> Plot:
    caption = (
        "Calibration of the entry, out of fold, with 95% intervals. Each point holds an equal "
        "number of expected links; a calibrated model lies on the diagonal."
    )
    alt = "Observed share of links against predicted probability."
    with new_plot(caption, alt, height=2.1) as plot:
        draw_calibration(plot.ax, bins)
        plot.ax.set_box_aspect(0.8)
    return plot


@recalled
def _plot_costs(thresholds: np.ndarray, costs: np.ndarray) -> Plot:
    caption = "The entry's out-of-fold cost at each threshold."
    with new_plot(caption, "A curve of cost against threshold.", height=1.9) as plot:
        plot.ax.plot(thresholds, costs)
        label = f"Threshold used: 1/{1 + MISS_COST}"
        plot.ax.axvline(THRESHOLD, color=DARK_GREY, linewidth=0.8, linestyle="--", label=label)
        plot.ax.set(xlabel="Threshold", ylabel=f"FP + {MISS_COST} FN")
        plot.ax.legend(loc="upper right")
    return plot


def compare(
    candidates: Mapping[str, Any], data: Pairs, folds: Any, seed: int = 0, *, groups: Any = None
) -> Contest:
    """Cross-validate classifiers on the same folds. Each gets its own copy of the data.

    Parameters
    ----------
    candidates : mapping
        scikit-learn classifiers or pipelines with `predict_proba`, by name.
    data : Pairs
        From `load`.
    folds : array, int, splitter or iterable of splits
        Each training row's fold, or anything that scikit-learn takes as `cv`. A row that is held
        out several times counts once, with its mean score; one never held out is not scored.
    seed : int
        Stands in for each `random_state` that a candidate or the splitter leaves unset.
    groups : array, optional
        Each training row's group, for a splitter such as `GroupKFold`.

    Returns
    -------
    Contest

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from analysis import linkage
    >>> from analysis.models import Forest
    >>> data = linkage.load(*linkage.simulate(rows=2000))
    >>> contest = linkage.compare({"constant": DummyClassifier(), "forest": Forest(50)}, data, 5)
    >>> contest.pick, contest.predict().shape
    ('forest', (1000,))
    """
    out_of_fold = cross_validate(candidates, data, folds, seed, groups)
    return Contest(data, dict(candidates), out_of_fold, seed)
