"""A model's checks, each with a verdict, and the plots behind them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.methods.checks import Diagnosis, diagnose
from analysis.counties.methods.effects import findings_in
from analysis.counties.results.chosen import Chosen
from analysis.counties.results.drawing import GUIDE, draw_points, short_name, short_number
from analysis.counties.results.influence import Influence
from analysis.counties.results.regression import p_value
from analysis.display import Plot, Prose, Result, Table, count, listing, new_plot, number, prose
from analysis.display.recall import recalled

CAUTIONS = {
    "collinearity": "predictors overlap, so their separate coefficients are unstable",
    "linearity": "the residuals curve, so the form misses something",
    "even spread": "errors vary in size; the robust intervals allow for it",
    "normality": "the residuals are not normal; intervals rest on having many areas",
    "influence": "some areas sway the fit; see the next section",
}


@dataclass(frozen=True, eq=False)
class Checks(Diagnosis, Result):
    """Five checks of a linear model.

    Attributes
    ----------
    passed : dict
        Each check's verdict.
    p : dict
        The p-values of the three that are tests.
    inflation : Series
        Each term's variance inflation.
    """

    @property
    def influence(self) -> Influence:
        """The model without its influential areas."""
        return Influence(**vars(self.sway))

    def summary(self) -> Prose:
        """The checks that failed."""
        failed = [name for name, passed in self.passed.items() if not passed]
        if not failed:
            return prose("**The model passes all {checks} checks.**", checks=len(self.passed))
        return prose(
            "**The model passes {passed} of {checks} checks.** Take care over {failed}.",
            passed=len(self.passed) - len(failed),
            checks=len(self.passed),
            failed=listing(failed),
        )

    def table(self) -> Table:
        """Each check's evidence and verdict."""
        leave = count(self.moved, "estimate leaves its interval", "estimates leave their intervals")
        evidence = {
            "collinearity": f"The largest variance inflation is {number(self.inflation.max())}, "
            f"for {self.inflation.idxmax()}",
            "linearity": f"RESET on the squared fit: {_p_text(self.p['linearity'])}",
            "even spread": f"Glejser's test on the fit: {_p_text(self.p['even spread'])}",
            "normality": f"{self.normality_test}: {_p_text(self.p['normality'])}",
            "influence": f"The largest Cook's distance is {number(self.sway.distance.max(), 2)}; "
            f"without the influential areas, {leave}",
        }
        rows = [
            (name.capitalize(), evidence[name], "Pass" if passed else f"Caution: {CAUTIONS[name]}")
            for name, passed in self.passed.items()
        ]
        frame = pd.DataFrame(rows, columns=["Check", "Evidence", "Verdict"])
        return Table(frame, "Checks of the model. A test with p below 0.05 gives a caution.")

    @recalled
    def plot(self) -> Plot:
        """The fit, the residuals and each area's influence."""
        model = self.sway.model
        response = short_name(model.response, 22)
        caption = (
            "Actual against fitted values; the residuals against the fit and against a normal "
            "distribution; and each area's influence, with the threshold."
        )
        with new_plot(caption, "Four diagnostic plots.", rows=2, columns=2, height=3.1) as plot:
            plot.figure.set_layout_engine(None)
            plot.figure.subplots_adjust(0.1, 0.13, 0.98, 0.98, wspace=0.27, hspace=0.42)
            agreement, spread, normal, sway = plot.axes
            draw_points(agreement, self.fitted, model.design.y)
            agreement.axline((self.fitted[0],) * 2, slope=1, **GUIDE)
            agreement.set(xlabel=f"Fitted {response}", ylabel="Actual")
            draw_points(spread, self.fitted, self.residuals)
            spread.axhline(0, **GUIDE)
            spread.set(xlabel=f"Fitted {response}", ylabel="Residual")
            draw_points(normal, self.normal_scores, np.sort(self.residuals))
            normal.axline((0, 0), slope=self.residuals.std(), **GUIDE)
            normal.set(xlabel="Normal quantile", ylabel="Residual")
            self.influence.draw(sway)
            for ax in plot.axes:
                ax.locator_params(nbins=4)
                ax.yaxis.set_major_formatter(short_number)
        return plot

    def figures(self) -> dict[str, Any]:
        """The verdicts, the findings that were checked, and the influential areas."""
        checked = {"checks_passed": self.passed, "findings": findings_in(self.sway.before)}
        return checked | self.influence.figures()


def _p_text(p: float) -> str:
    if np.isnan(p):
        return "the fit takes too few values for it"
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def check_model(chosen: Chosen) -> Checks:
    """Check a model's collinearity, linearity, spread, normality and influential areas.

    Parameters
    ----------
    chosen : Chosen
        What `explain` returned.

    Returns
    -------
    Checks
    """
    return Checks(**vars(diagnose(chosen.model)))
