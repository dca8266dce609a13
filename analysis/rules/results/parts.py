"""Rules in parts of the data: year by year, on later years, and by any column."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.display.recall import recalled
from analysis.rules.methods.parts import Comparison, Retest, compare, retest_later
from analysis.rules.results.discovery import NO_RULE, Discovery


@dataclass(frozen=True, eq=False)
class Years(Result):
    """The top rules' lift by year, and a test on years that didn't suggest the rules."""

    test: Retest

    def summary(self) -> Prose:
        spans = {"earlier": _span(self.test.earlier), "later": _span(self.test.later)}
        if self.test.retested.empty:
            return prose("A search of {earlier} alone finds no rule to test on {later}.", **spans)
        return prose(
            "A search of {earlier} alone finds {rules}, of which **{held:,} held** in {later}, "
            "passing the same tests there. The later lift is above 1 for {above_1:,}, and the "
            "median lift goes from {earlier_median_lift:.2f} to {later_median_lift:.2f}. Lifts "
            "tend to fall, since chance flatters the rules that a search picks.",
            rules=count(len(self.test.retested), "rule"),
            **self.test.outcome,
            **spans,
        )

    def table(self, top: int = 8) -> Table | Unavailable:
        if self.test.retested.empty:
            return NO_RULE
        names = [f"Lift, {_span(years)}" for years in (self.test.earlier, self.test.later)]
        shown = self.test.retested.head(top)[["rule", "earlier", "lift", "low", "holds"]]
        shown.columns = ["Rule", *names, "Later lower end", "Held"]
        formats = dict.fromkeys(shown.columns[1:4], ".2f")
        return Table(shown, "The earlier years' top rules, tested on the later years.", formats)

    @recalled
    def plot(self) -> Plot | Unavailable:
        panels = list(self.test.yearly.groupby("rule", sort=False))
        if not panels:
            return NO_RULE
        caption = "Each top rule's lift by year, with its 95% interval. The black line is chance."
        alt = "A line of lift by year for each rule."
        with display.new_panels(caption, alt, len(panels), columns=2, row_height=0.8) as plot:
            for ax, (rule, own) in zip(plot.axes, panels, strict=True):
                ax.fill_between(own["year"], own["low"], own["high"], alpha=0.2, lw=0)
                ax.plot(own["year"], own["lift"], marker="o", markersize=2.5)
                ax.axhline(1, color="black", lw=0.8)
                ax.set_title(display.shorten(rule, 48), fontsize=7.5)
                ax.locator_params(axis="x", nbins=5, integer=True)
                ax.locator_params(axis="y", nbins=3)
            plot.figure.supxlabel("Year", fontsize=8.5)
            plot.figure.supylabel("Lift", fontsize=8.5)
        return plot

    def figures(self) -> dict[str, Any]:
        years = [*self.test.earlier, *self.test.later]
        return {"years": years, "first_later_year": self.test.later[0], **self.test.outcome}


@dataclass(frozen=True, eq=False)
class PartComparison(Result):
    """Each part's own rules, and the rules whose strength differs between parts."""

    by: str
    fdr: float
    comparison: Comparison

    def frame(self) -> pd.DataFrame:
        """Each part's kept rules, as rules_by.csv holds them."""
        return self.comparison.rules.drop(columns=["rule", "kept"])

    def summary(self) -> Prose:
        figures = self.figures()
        differing = figures["differing"]
        verdict = "**No rule differs** between them by more than chance would explain."
        if differing:
            verdict = "Of {compared} compared, **{number:,} differ in strength**, led by {first}."
        return prose(
            "Mined one {by} at a time, the {parts} give {rules} in all. " + verdict,
            by=self.by,
            parts=count(len(figures["parts"]), "part"),
            rules=count(len(self.comparison.rules), "rule"),
            compared=count(len(self.comparison.differences), "rule"),
            number=len(differing),
            first=next(iter(differing), ""),
        )

    def table(self) -> Table:
        strongest = self.comparison.rules.groupby("part").first()
        shown = pd.DataFrame(self.figures()["parts"]).T.rename(columns=str.capitalize)
        shown["Strongest rule"] = strongest["rule"].map(str)
        shown["Lift"] = strongest["lift"]
        shown = shown.rename_axis("Part").reset_index()
        return Table(shown, f"The rules found in each {self.by} alone.", {"Lift": ".2f"})

    @recalled
    def plot(self, top: int = 6) -> Plot | Unavailable:
        rules = self.comparison.differences.nsmallest(top)
        if rules.empty:
            return NO_RULE
        lifts, parts = self.comparison.lifts.groupby("rule"), list(self.comparison.events)
        caption = (
            f"Lift in each {self.by}, with 95% intervals, for the rules that differ most. "
            "A star marks a difference that chance doesn't explain."
        )
        grid: dict[str, Any] = {
            "columns": 2,
            "row_height": 0.55 + 0.13 * len(parts),
            "sharey": True,
        }
        rules = rules.head(2 * max(int(8 / grid["row_height"]), 1))
        with display.new_panels(caption, "Dots of lift by part.", len(rules), **grid) as plot:
            for ax, (rule, q) in zip(plot.axes, rules.items(), strict=True):
                own = lifts.get_group(rule)
                ax.hlines(range(len(parts)), own["low"], own["high"])
                ax.plot(own["lift"], range(len(parts)), "o", markersize=3)
                ax.axvline(1, color="black", lw=0.8)
                ax.set_title("* " * (q <= self.fdr) + display.shorten(rule, 40), fontsize=7.5)
                ax.set_yticks(range(len(parts)), [display.shorten(part, 20) for part in parts])
                ax.set_ylim(len(parts) - 0.4, -0.6)
            plot.figure.supxlabel("Lift", fontsize=8.5)
        return plot

    def figures(self) -> dict[str, Any]:
        found, q = self.comparison.rules["part"].tolist(), self.comparison.differences
        parts = {
            name: {"events": events, "rules": found.count(name)}
            for name, events in self.comparison.events.items()
        }
        differing = q[q <= self.fdr].sort_values(kind="stable").to_dict()
        return {"by": self.by, "parts": parts, "compared": len(q), "differing": differing}


def over_years(found: Discovery, top: int = 8) -> Years | Unavailable:
    """Follow the top rules by year. Search the earlier half afresh, and test on the later half.

    Parameters
    ----------
    found : Discovery
    top : int
        The number of rules to follow.

    Returns
    -------
    Years or Unavailable
    """
    rules = found.kept["rule"].head(top).tolist()
    if test := retest_later(found.itemsets, rules, found.fdr, found.min_confidence):
        return Years(test)
    return Unavailable("it needs at least two years of dated rows", what="The test on later years")


def compare_parts(found: Discovery) -> PartComparison | Unavailable:
    """Mine each of the parts that `load` made with `by`, and compare them.

    Parameters
    ----------
    found : Discovery

    Returns
    -------
    PartComparison or Unavailable
    """
    parts, what = found.itemsets.baskets.parts, "A comparison of parts"
    if parts is None:
        return Unavailable("no parts were asked for", what)
    rules = found.kept["rule"].tolist()
    if comparison := compare(found.itemsets, rules, found.fdr, found.min_confidence):
        return PartComparison(parts.title, found.fdr, comparison)
    return Unavailable(f"the data has only one {parts.title}", what)


def _span(years: list[int]) -> str:
    return f"{years[0]}–{years[-1]}" if len(years) > 1 else str(years[0])
