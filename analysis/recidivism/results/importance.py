"""What the models rely on: the fall in held-out AUC when one feature is shuffled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, prose
from analysis.display.recall import recalled
from analysis.recidivism.methods.scores import HONEST, nested
from analysis.recidivism.results.evaluation import Evaluation, NotModelled
from analysis.recidivism.results.features import LABELS, SETS


@dataclass(frozen=True, eq=False)
class Importance(Result):
    """`falls` has the columns set, model, feature, fall and error (its standard error)."""

    cohort_name: str
    falls: pd.DataFrame

    def figures(self) -> dict[str, Any]:
        """Each fall in AUC, by feature set, model and feature."""
        fits = self.falls.groupby(["set", "model"])
        return nested({key: dict(rows[["feature", "fall"]].values) for key, rows in fits})

    def summary(self) -> Prose:
        """The feature that each model relies on most."""
        own = self.falls[self.falls["set"] == "self"]
        tops = own.loc[own.groupby("model", sort=False)["fall"].idxmax()]
        phrase = "**{feature}** ({fall:.3f}, standard error {error:.3f}) for the {model} model"
        each = display.listing(prose(phrase, **top) for top in tops.to_dict("records"))
        return prose("In SELF, the feature whose shuffling costs most AUC is {}.", each)

    def evidence(self) -> list[Any]:
        """The plot."""
        return [self.plot()]

    def table(self) -> Table:
        """Each fall, with its standard error over the folds."""
        names = ["Features", "Model", "Feature", "Fall in AUC", "Standard error"]
        frame = self.falls.replace({"set": SETS}).set_axis(names, axis=1)
        return Table(frame, "Permutation importance.", dict.fromkeys(names[3:], ".4f"))

    @recalled
    def plot(self) -> Plot:
        """The falls in SELF and in NEIGHBOUR."""
        caption = (
            f"{self.cohort_name}: permutation importance on the held-out folds. Whiskers are two "
            "standard errors over the folds."
        )
        alt = "The fall in AUC for each feature and model, in SELF and in NEIGHBOUR."
        with display.new_plot(caption, alt, columns=len(HONEST), height=2.9) as plot:
            for ax, name in zip(plot.axes, HONEST, strict=True):
                falls = self.falls[self.falls["set"] == name]
                order = falls.groupby("feature")["fall"].mean().sort_values().index
                for index, (model, rows) in enumerate(falls.groupby("model", sort=False)):
                    places = order.get_indexer(rows["feature"]) + 0.12 - 0.24 * index
                    style = display.series_style(index, marker=True) | {"linestyle": "none"}
                    ax.errorbar(rows["fall"], places, xerr=2 * rows["error"], label=model, **style)
                ax.axvline(0, color=display.GREY, linewidth=0.7)
                ax.set_yticks(np.arange(len(order)), order)
                ax.locator_params(axis="x", nbins=4)
                ax.set(title=SETS[name], xlabel="Fall in AUC")
            plot.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4)
        return plot


def importance(fit: Evaluation | Unavailable) -> Importance | Unavailable:
    """The fall in held-out AUC when one feature is shuffled.

    Parameters
    ----------
    fit : Evaluation or Unavailable
        From `evaluate`.

    Returns
    -------
    Importance or Unavailable
    """
    if isinstance(fit, Unavailable):
        return fit
    if fit.auc_falls.empty:
        return NotModelled("no fold holds both outcomes", "Importance")
    falls = fit.auc_falls.reset_index(names=["set", "model", "feature"])
    return Importance(fit.design.cohort.name, falls.replace({"feature": LABELS}))
