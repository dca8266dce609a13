"""How much worse the predictions get when each predictor is dropped."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.counties.methods.importance import cost_of_dropping
from analysis.counties.methods.ladder import YOURS
from analysis.counties.results.drawing import name_rows
from analysis.counties.results.ladder import Ladder
from analysis.display import Plot, Prose, Result, Table, listing, new_plot, percent, prose
from analysis.display.recall import recalled

MOST_SHOWN = 24


@dataclass(frozen=True, eq=False)
class Importance(Result):
    """What each predictor adds to one model's predictions.

    Attributes
    ----------
    model : str
        The model's name.
    error : float
        Its cross-validated RMSE.
    changes : DataFrame
        The rise in RMSE without each predictor, its standard error, and whether it is clear.
    """

    model: str
    error: float
    changes: pd.DataFrame

    def summary(self) -> Prose:
        """The predictors that the model clearly needs."""
        clear = self.changes["change"][self.changes["clear"]]
        if clear.empty:
            return prose(
                "No one predictor is clearly needed by the model “{model}”: what dropping any of "
                "them costs is within what chance gives among so many.",
                model=self.model,
            )
        rises = (f"{name} ({percent(rise / self.error, 0)})" for name, rise in clear.items())
        return prose(
            "The error of the model “{model}” rises by more than chance explains without {rises}.",
            model=self.model,
            rises=listing(rises, "or", most=6),
        )

    def table(self) -> Table:
        """Each predictor's rise in error."""
        frame = self.changes[["change", "se"]].head(MOST_SHOWN).reset_index()
        frame.columns = pd.Index(["Without", "Change in RMSE", "Standard error"])
        return Table(frame, "The change in cross-validated RMSE without a predictor.")

    @recalled
    def plot(self) -> Plot:
        """Each predictor's rise in error."""
        shown = self.changes.head(MOST_SHOWN)
        which = "each predictor" if len(shown) == len(self.changes) else f"the top {MOST_SHOWN}"
        caption = f"The change in cross-validated RMSE without {which}, with one standard error."
        alt = "A bar for the change in error without each predictor."
        with new_plot(caption, alt, height=0.7 + 0.12 * len(shown)) as plot:
            places = name_rows(plot, list(shown.index))
            change, error = shown["change"], shown["se"]
            plot.ax.hlines(places, 0, change, linewidth=6)
            plot.ax.hlines(places, change - error, change + error, "black", linewidth=0.7)
            plot.ax.set_xlabel("Change in RMSE")
        return plot

    def figures(self) -> dict[str, Any]:
        """Each predictor's rise in error."""
        return {"rmse_change_if_dropped": self.changes["change"].to_dict()}


def drop_each(ladder: Ladder) -> Importance:
    """Refit without each predictor, in the ladder's folds and at its penalties.

    Parameters
    ----------
    ladder : Ladder
        The best of its models that start from every predictor is the one refitted.

    Returns
    -------
    Importance
    """
    whole = [name for name, rung in ladder.rungs.items() if rung.method in ("all", "net")]
    errors = ladder.scores["cv_rmse"][whole].drop(YOURS, errors="ignore")
    rung = ladder.rungs[errors.idxmin()]
    changes = cost_of_dropping(ladder.areas, rung, ladder.folds, ladder.seed)
    return Importance(rung.name, errors.min(), changes)
