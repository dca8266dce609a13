"""With several years: differences between areas, against changes within them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.counties.methods.panel import TwoViews, estimate_both_views
from analysis.counties.results.areas import Areas
from analysis.counties.results.regression import MOST_TERMS, interval_plot, intervals
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, paragraphs, prose

ONE_PERIOD = Unavailable("the table has one period", "A study of changes within areas")
WHY = (
    "The between estimate compares areas by their averages over the years, so it carries every "
    "lasting difference that the table leaves out, such as history or how crime is recorded. The "
    "fixed-effects estimate compares each area with itself, net of what all areas shared in a "
    "year. That removes the lasting differences, but it cannot estimate what never changes, and "
    "it is more exposed to noise in the yearly figures. Neither removes a cause that changes "
    "over time, or the target's own effect on a predictor."
)


@dataclass(frozen=True, eq=False)
class Panel(TwoViews, Result):
    """Two estimates of each term from a table with several years.

    Attributes
    ----------
    between, within : DataFrame
        Each term's estimate, interval and p: from the areas' means, and with area and year fixed
        effects. A row is empty where the term can't be estimated.
    """

    def summary(self) -> Prose:
        """The terms on which the two views disagree."""
        if self.n_years == 1:
            return ONE_PERIOD.summary()
        if self.gaps.empty:
            return prose(
                "No term has both a between and a fixed-effects estimate: there are too few rows "
                "for so many terms, or the terms never change. Choose some with `-P formula`."
            )
        apart, terms = self.gaps.index[self.gaps > 1], count(len(self.gaps), "term")
        if apart.empty:
            return prose("Of the {terms} with both estimates, none clearly differs.", terms=terms)
        return prose(
            "Of the {terms} with both estimates, {apart} by more than chance explains. The "
            "clearest is {term}: {between} between areas, and {within} within them.",
            terms=terms,
            apart=count(len(apart), "differs", "differ"),
            term=apart[0],
            between=self.between["estimate"][apart[0]],
            within=self.within["estimate"][apart[0]],
        )

    def table(self) -> Table | Unavailable:
        """Both estimates of each term."""
        if self.n_years == 1:
            return ONE_PERIOD
        columns = {
            "Term": self.between.index,
            "Between": self.between["estimate"],
            "95% interval": intervals(self.between),
            "Fixed effects": self.within["estimate"],
            "Its interval": intervals(self.within),
        }
        cut = f" These are the first {MOST_TERMS}." if len(self.between) > MOST_TERMS else ""
        caption = (
            f"Coefficients for {self.response}, between areas and with two-way fixed effects. "
            f"The intervals are robust. A dash can't be estimated.{cut}"
        )
        return Table(pd.DataFrame(columns).head(MOST_TERMS), caption)

    def plot(self) -> Plot | Unavailable:
        """The fixed-effects estimates."""
        if self.n_years == 1:
            return ONE_PERIOD
        caption = f"Fixed-effects coefficients for {self.response}, with 95% intervals."
        return interval_plot(self.within.head(MOST_TERMS), caption, "Coefficient")

    def evidence(self) -> Prose:
        """The table, and why the views may differ; nothing for one period."""
        once = f"Fixed effects leave out {count(self.seen_once, 'area')} seen in one year only."
        return paragraphs(*[WHY, self.seen_once and once, self.table()] * (self.n_years > 1))

    def figures(self) -> dict[str, Any]:
        """Both estimates of each term."""
        if self.n_years == 1:
            return ONE_PERIOD.figures()
        views = {"between": self.between, "fixed_effects": self.within}
        estimates = {name: view["estimate"].to_dict() for name, view in views.items()}
        intervals = {f"{name}_intervals": view.to_dict("index") for name, view in views.items()}
        return estimates | intervals | {"seen_once": self.seen_once}


def compare_years(areas: Areas, formula: str = "") -> Panel:
    """Estimate each term between areas, and within them over the years.

    Parameters
    ----------
    areas : Areas
    formula : str
        The terms. By default they are the log-log model's.

    Returns
    -------
    Panel
    """
    return Panel(**vars(estimate_both_views(areas.data, formula)))
