"""Problem 1: an elastic net, tuned by cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import (
    DARK_GREY,
    Plot,
    Prose,
    Result,
    Table,
    new_plot,
    number,
    prose,
    series_style,
)
from analysis.display.recall import recalled
from analysis.linkage.methods.fits import FittedNet, fit_net
from analysis.linkage.results.pairs import Pairs
from analysis.models import PenalizedLinear, PenalizedLogistic


@dataclass(frozen=True, eq=False)
class PenalizedFit(FittedNet, Result):
    """An elastic net, from `fit_penalized`.

    Attributes
    ----------
    model : PenalizedLinear or PenalizedLogistic
        Fitted to the training pairs.
    scores : ndarray
        Its prediction for each of them.
    spreads : Series
        Each predictor's population sd.
    """

    @property
    def _loss_name(self) -> str:
        return "log-loss" if isinstance(self.model, PenalizedLogistic) else "mean squared error"

    def figures(self) -> dict[str, Any]:
        """The chosen mixture and penalty, their cross-validated loss, and the coefficients."""
        model, path = self.model, self.model.path_
        chosen = list(path.penalties).index(model.penalty_)
        terms = ["intercept", *self.spreads.index]
        return {
            "mixture": model.mixture_,
            "penalty": model.penalty_,
            "loss": path.loss[chosen],
            "standard_error": path.standard_error[chosen],
            "coefficients": dict(zip(terms, self._coefficients(), strict=True)),
        }

    def summary(self) -> Prose:
        """What cross-validation chose."""
        figures = self.figures()
        return prose(
            "Cross-validation chose **mixture {mixture:g} and penalty {penalty}**, with a {metric} "
            "of {loss} (standard error {error}). {used} of the {all} coefficients are not zero.",
            mixture=figures["mixture"],
            penalty=number(figures["penalty"], 4),
            metric=self._loss_name,
            loss=number(figures["loss"], 4),
            error=number(figures["standard_error"], 2),
            used=np.count_nonzero(self.model.coef_),
            all=len(self.spreads),
        )

    def reading(self) -> Prose:
        """What the cross-validation curve does and doesn't settle."""
        path = self.model.path_
        at_end = (
            "The least loss is at the path's last point, where the fit had stopped improving, "
            "so this data asks for almost no penalty."
        )
        inside = "The least loss lies before the path's end."
        span = np.ptp([each.loss.min() for each in self.model.paths_])
        is_tie = len(self.model.paths_) > 1 and span < path.standard_error[path.best]
        return prose(
            "{where} The one-standard-error rule would take a penalty of {penalty} and keep {kept} "
            "of the predictors. The mixtures' best losses span {span}, against a standard error "
            "of {error}{tie}.",
            where=at_end if path.best == len(path.penalties) - 1 else inside,
            penalty=number(path.penalties[path.one_se], 4),
            kept=np.count_nonzero(path.coef[path.one_se]),
            span=number(span, 2),
            tie=", so the data hardly tells them apart" if is_tie else "",
            error=number(path.standard_error[path.best], 2),
        )

    def _coefficients(self) -> np.ndarray:
        return np.r_[self.model.intercept_, self.model.coef_]

    def table(self) -> Table:
        """The coefficients."""
        frame = pd.DataFrame(
            {
                "Term": ["(Intercept)", *self.spreads.index],
                "Coefficient": self._coefficients(),
                "For one sd": np.r_[np.nan, self.model.coef_ * self.spreads],
            }
        )
        unit = "log-odds" if isinstance(self.model, PenalizedLogistic) else "probability"
        caption = f"Change in the {unit} of a link for one unit, and one sd, of each predictor."
        return Table(frame, caption, digits=4)

    @recalled
    def plot(self) -> Plot:
        """The cross-validation curve and the coefficient path."""
        path = self.model.path_
        caption = (
            f"At mixture {path.mixture:g}: the cross-validated loss, with a band of one standard "
            "error (left), and the coefficient path (right). A line marks the chosen penalty."
        )
        alt = "Two panels against the penalty: cross-validated loss, and each coefficient."
        with new_plot(caption, alt, columns=2, height=2.7) as plot:
            curve, paths = plot.axes
            band = path.loss - path.standard_error, path.loss + path.standard_error
            curve.fill_between(path.penalties, *band, color="C0", alpha=0.2, linewidth=0)
            curve.plot(path.penalties, path.loss)
            curve.set_ylabel(self._loss_name.capitalize())
            for index, (name, spread) in enumerate(self.spreads.items()):
                style = series_style(index, marker=True) | {"markevery": 12, "markersize": 3}
                paths.plot(path.penalties, path.coef[:, index] * spread, label=name, **style)
            paths.set_ylabel("Coefficient for one sd")
            for ax in plot.axes:
                ax.axvline(self.model.penalty_, color=DARK_GREY, linewidth=0.8)
                ax.set(xscale="log", xlabel="Penalty")
                ax.locator_params(axis="x", numticks=5)
            plot.figure.legend(loc="outside right center")
        return plot


def fit_penalized(model: PenalizedLinear | PenalizedLogistic, data: Pairs) -> PenalizedFit:
    """Fit an elastic net that cross-validates its penalty.

    Parameters
    ----------
    model : PenalizedLinear or PenalizedLogistic
        It is copied, and stays unfitted.
    data : Pairs
        From `load`.

    Returns
    -------
    PenalizedFit

    Examples
    --------
    >>> from analysis import linkage
    >>> data = linkage.load(*linkage.simulate(rows=2000))
    >>> fit = linkage.fit_penalized(PenalizedLogistic(0.75, cv=5, random_state=0), data)
    >>> bool(fit.figures()["coefficients"]["temporal"] < 0)
    True
    """
    return PenalizedFit(**vars(fit_net(model, data.X, data.y)))
