"""One least-squares fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.methods.effects import estimate_formula
from analysis.counties.methods.regression import Estimates
from analysis.counties.results.areas import Areas
from analysis.counties.results.drawing import GUIDE, name_rows
from analysis.display import Plot, Prose, Result, Table, count, interval, new_plot, number, prose
from analysis.runtime.wording import in_words

MOST_TERMS = 40


@dataclass(frozen=True, eq=False)
class Regression(Estimates, Result):
    """A linear model fitted to all the rows.

    Attributes
    ----------
    r2, adj_r2, aic : float
        As statsmodels defines them.
    allows_for : list of str
        What the intervals allow for.
    """

    def coefficients(self) -> pd.DataFrame:
        """Each term's estimate, the ends of its 95% interval, and p. An aliased term has none."""
        return self.terms

    def summary(self) -> Prose:
        """The fit's size and R²."""
        terms = count(len(self.terms) - 1, "term")
        return prose("With {terms}, **R² is {r2:.3f}**.", terms=terms, r2=self.r2)

    def table(self) -> Table:
        """The coefficients."""
        terms = self.terms
        shown = terms[terms["p"].rank(method="first", na_option="bottom") <= MOST_TERMS]
        columns = {
            "Coefficient": shown["estimate"],
            "95% interval": intervals(shown),
            "p": shown["p"],
        }
        cut = f" These are the {MOST_TERMS} clearest." if len(terms) > MOST_TERMS else ""
        allowed = in_words(self.allows_for)
        caption = f"Least-squares coefficients. The intervals allow for {allowed}.{cut}"
        return Table(pd.DataFrame(columns).reset_index(names="Term"), caption, {"p": p_value})

    def plot(self) -> Plot:
        """The coefficients with their intervals."""
        caption = "The coefficients, with 95% intervals."
        return interval_plot(self.terms[1:].head(MOST_TERMS), caption, "Coefficient")

    def figures(self) -> dict[str, Any]:
        """The coefficients and the measures of fit."""
        terms = self.terms.reset_index(names="term").to_dict("records")
        return {"coefficients": terms, "r2": self.r2, "adj_r2": self.adj_r2, "aic": self.aic}


def intervals(found: pd.DataFrame, style: Any = number) -> list[str]:
    return [interval(low, high, style) for low, high in found[["low", "high"]].to_numpy()]


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def interval_plot(found: pd.DataFrame, caption: str, label: str) -> Plot:
    """A row for each estimate. If the frame says which are clear, the others are hollow."""
    clear = found.get("clear", found["estimate"].notna()).to_numpy()
    with new_plot(caption, "Estimates and intervals.", height=0.6 + 0.17 * len(found)) as plot:
        places = name_rows(plot, list(found.index))
        plot.ax.hlines(places, found["low"], found["high"], linewidth=1.1)
        plot.ax.plot(found["estimate"][clear], places[clear], "o", color="C0", markersize=5)
        plot.ax.plot(found["estimate"][~clear], places[~clear], "o", color="C0", mfc="white")
        plot.ax.axvline(0, **GUIDE)
        plot.ax.set_xlabel(label)
        # One vast interval must not squeeze the others to points.
        reach = found[["low", "high"]].abs().max(axis=1)
        bound = np.nanmax([4 * reach.median(), 1.05 * reach[clear].max(), 0]) or np.inf
        plot.ax.set_xlim(np.clip(plot.ax.get_xlim(), -bound, bound))
    return plot


def fit_formula(areas: Areas, formula: str) -> Regression:
    """Fit one model to all the rows.

    Parameters
    ----------
    areas : Areas
    formula : str
        Such as "log(crmrte) ~ log(density) + urban". It is parsed, never run.

    Returns
    -------
    Regression

    Examples
    --------
    >>> from analysis import counties
    >>> areas = counties.load(counties.north_carolina(), where={"year": "87"})
    >>> print(round(counties.fit_formula(areas, "crmrte ~ density").r2, 2))
    0.53
    """
    return Regression(**vars(estimate_formula(areas.data, formula)))
