"""The ladder of models, compared out of fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.methods.ladder import MEAN, Comparison, compare_rungs
from analysis.counties.results.areas import Areas
from analysis.counties.results.drawing import GUIDE, name_rows
from analysis.display import Plot, Prose, Result, Table, listing, new_plot, percent, prose
from analysis.display.recall import recalled


@dataclass(frozen=True, eq=False)
class Ladder(Comparison, Result):
    """Linear models, from the simplest to an elastic net, tried on areas that they never saw.

    Attributes
    ----------
    scores : DataFrame
        Each model's response, terms, R², AIC, and cross-validated RMSE with its standard error.
    predicted : DataFrame
        Each model's out-of-fold predictions.
    best : str
        The winner's name. It is "the mean" unless some model clearly beats that.
    baseline : float
        The cross-validated RMSE of guessing the mean.
    """

    def summary(self) -> Prose:
        """The best model, against the mean."""
        error, n_folds = self.scores.at[self.best, "cv_rmse"], len(np.unique(self.folds))
        scheme = f"Whole areas are held out, in {n_folds} folds"
        verdict = (
            "No model clearly predicts unseen areas better than guessing the mean, whose typical "
            "error (RMSE) is {baseline}. {scheme}."
            if self.best == MEAN
            else "The best model, {best}, predicts unseen areas with **{gain} less error** than "
            "guessing the mean: a typical miss (RMSE) of {error} against {baseline}. {scheme}."
        )
        return prose(
            verdict,
            best=self.best,
            error=error,
            gain=percent(1 - error / self.baseline, 0),
            baseline=self.baseline,
            scheme="Each area is held out in turn" if n_folds == self.areas.n_areas else scheme,
        )

    def reading(self) -> Prose:
        """The models that come close, and what the simplest ones use."""
        if self.best == MEAN:
            return prose("Where a model's error is below the mean's, luck could have put it there.")
        lead = prose("Its lead over every other model is more than two standard errors.")
        if self.close:
            close = listing(self.close)
            lead = prose("Its lead is within two standard errors for these: {close}.", close=close)
        picks = (
            prose("“{name}” is {uses}", name=name, uses=listing(self.scores.at[name, "uses"]))
            for name, rung in self.rungs.items()
            if rung.method in ("one", "two")
        )
        skipped = prose("There are too few rows to fit {names}.", names=listing(self.skipped))
        return prose(
            "{lead} On all the rows, {picks}. {skipped}",
            lead=lead,
            picks=Prose("; ".join(picks)),
            skipped=skipped if self.skipped else "",
        )

    def table(self) -> Table:
        """Each model's scores."""
        headers = ["Model", "Response", "Terms", "R²", "Adj. R²", "AIC", "CV RMSE"]
        frame = self.scores.drop(columns=["uses", "cv_se"]).reset_index().set_axis(headers, axis=1)
        caption = (
            f"The ladder, on the same {len(self.areas):,} rows. Compare R² and AIC only between "
            f"models of one response. RMSE is always in the units of {self.areas.target}."
        )
        return Table(frame, caption, {"R²": "z.3f", "Adj. R²": "z.3f", "AIC": ",.1f"}, digits=4)

    @recalled
    def plot(self) -> Plot:
        """Each model's cross-validated error."""
        caption = (
            "Cross-validated RMSE, with one standard error. The dashed line is the error of "
            "guessing the mean; an arrow marks an error far beyond it."
        )
        error, spread = self.scores[["cv_rmse", "cv_se"]].to_numpy().T
        edge = 2 * self.baseline
        inside = error < edge
        with new_plot(caption, "The error of each model.", height=2.1) as plot:
            places = name_rows(plot, list(self.scores.index))
            plot.ax.errorbar(error[inside], places[inside], xerr=spread[inside], fmt="o")
            plot.ax.plot(np.full((~inside).sum(), edge), places[~inside], ">")
            plot.ax.axvline(self.baseline, **GUIDE)
            plot.ax.set(xlabel="RMSE on held-out areas", xlim=(0, None))
        return plot

    def predictions(self) -> pd.DataFrame:
        """Each row's area, actual value and out-of-fold prediction from the best model."""
        areas = self.areas
        frame = pd.DataFrame({"area": areas.area, "year": areas.year, "actual": areas.y})
        frame["predicted"] = self.predicted[self.best].to_numpy()
        return frame.drop(columns=["year"] if areas.year is None else [])

    def figures(self) -> dict[str, Any]:
        """The winner, the mean's error and every model's scores."""
        models = self.scores.reset_index().to_dict("records")
        return {"best": self.best, "mean_cv_rmse": self.baseline, "models": models}


def compare_models(areas: Areas, formula: str = "", folds: int = 0, seed: int = 0) -> Ladder:
    """Fit and cross-validate the standard models.

    Parameters
    ----------
    areas : Areas
    formula : str
        A model of your own to add, such as "log(crmrte) ~ log(density) + urban".
    folds : int
        2 to 200. 0 means one for each area of a small table, and else 10.
    seed : int
        Drives the folds.

    Returns
    -------
    Ladder

    Examples
    --------
    >>> from analysis import counties
    >>> areas = counties.load(counties.north_carolina(), where={"year": "87"})
    >>> counties.compare_models(areas, folds=5).scores.at["best single predictor", "uses"]
    ['density']
    """
    return Ladder(**vars(compare_rungs(areas.data, formula, folds, seed)))
