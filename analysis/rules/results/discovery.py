"""The rules that matter, ranked by the lower end of their lift's interval."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, listing, prose
from analysis.display.recall import recalled
from analysis.rules.methods.itemsets import Itemsets
from analysis.rules.methods.screening import Screening, screen
from analysis.rules.methods.thresholds import Threshold, exact_share

NO_RULE = Unavailable("no rule was found")


@dataclass(frozen=True, eq=False)
class Discovery(Result):
    """The tested rules. `kept` has those that hold, best first."""

    itemsets: Itemsets
    fdr: float
    min_confidence: Threshold | None
    screening: Screening

    @cached_property
    def kept(self) -> pd.DataFrame:
        return self.screening.kept

    def frame(self) -> pd.DataFrame:
        """The kept rules, best first, as rules.csv holds them."""
        return self.kept.drop(columns=["rule", "kept"])

    def summary(self) -> Prose:
        facts = {"rows": self._count(self.itemsets.baskets.total), "rate": f"{100 * self.fdr:g}%"}
        if self.kept.empty:
            return prose(
                "**No rule was found** in {rows} at a false discovery rate of {rate}. A pattern "
                "may still exist, too weak or too rare to show with these settings.",
                **facts,
            )
        best = self.kept.iloc[0]
        return prose(
            "The {rows} support **{rules}** at a false discovery rate of {rate}. The strongest is "
            "**{rule}**, with a lift of {lift:.2f} (95% interval {interval}).",
            rules=count(len(self.kept), "rule"),
            rule=best["rule"],
            lift=best["lift"],
            interval=display.interval(best["lift_low"], best["lift_high"], ".2f"),
            **facts,
        )

    def sentences(self, top: int = 8) -> Prose:
        """The top rules in plain words."""
        return display.bullets(
            prose(
                "Of the {rows} with {left}, {confidence:.1%} also have **{right}**, against "
                "{usual:.1%} of all: {lift:.2f} times as often.",
                rows=self._count(row.left_count),
                left=listing(prose("**{item}**", item=item) for item in row.rule.left),
                confidence=row.confidence,
                right=row.right,
                usual=row.confidence / row.lift,
                lift=row.lift,
            )
            for row in self.kept.head(top).itertuples()
        )

    def table(self, top: int = 8) -> Table | Unavailable:
        best = self.kept.head(top)
        bounds = zip(best["lift_low"], best["lift_high"], strict=True)
        shown = {
            "Rule": best["rule"].map(str),
            f"{self.itemsets.baskets.unit.capitalize()}s": best["count"],
            "Confidence": best["confidence"],
            "Lift": best["lift"],
            "95% interval": [display.interval(low, high, ".2f") for low, high in bounds],
            "q-value": best["q_strict"].map(lambda q: "<0.001" if q < 0.001 else f"{q:.3f}"),
        }
        caption = "The top rules, ranked by the lower end of lift's interval."
        formats = {"Confidence": ".1%", "Lift": ".2f"}
        return Table(pd.DataFrame(shown), caption, formats) if len(best) else NO_RULE

    @recalled
    def top_plot(self, top: int = 8) -> Plot | Unavailable:
        """The top rules' lifts, with their intervals."""
        best = self.kept.head(top)
        if best.empty:
            return NO_RULE
        caption = (
            "How many times as often as chance each top rule's items meet, with 95% intervals."
        )
        with display.new_plot(
            caption, "A dot for each rule.", height=0.6 + 0.2 * len(best)
        ) as plot:
            places = np.arange(len(best))
            plot.ax.hlines(places, best["lift_low"], best["lift_high"])
            plot.ax.plot(best["lift"], places, "o")
            plot.ax.axvline(1, color="black", lw=0.8)
            plot.ax.set_yticks(places, [display.shorten(rule, 55) for rule in best["rule"]])
            plot.ax.set(xlabel="Lift (1 is chance)", ylim=(len(best) - 0.4, -0.6))
        return plot

    def sifting(self) -> Prose:
        """How the candidates were narrowed down."""
        titles = self.itemsets.baskets.titles
        pairs = [f"{titles[fine]} with {titles[coarse]}" for fine, coarse in self.screening.nested]
        nested = " Rules that join {pairs} are taken as true by definition." * bool(pairs)
        return prose(
            "Of {frequent} that reach the support of {least}, {kept:,} remained. The adjustment "
            "counts {tests}, since rules that missed the support were candidates too." + nested,
            frequent=count(self.screening.steps["Reach the support"], "rule"),
            least=self._count(self.itemsets.least),
            kept=len(self.kept),
            tests=count(self.screening.tests, "test"),
            pairs=listing(pairs),
        )

    def steps_table(self) -> Table:
        """The number of rules that each step leaves."""
        steps = pd.DataFrame(self.screening.steps.items(), columns=["Rules that", "Number"])
        return Table(steps, "Each step starts from the rules that the one above leaves.")

    def commonest(self) -> Prose:
        """What a ranking by support would have put first."""
        if self.screening.candidates.empty:
            return prose("No rule reaches the support, so there is nothing to compare.")
        return prose(
            "The rule with the most support is {rule}, at {support:.1%}. Its lift is {lift:.2f}.",
            **self.screening.candidates.sort_values(["count", "confidence"]).iloc[-1],
        )

    @recalled
    def plot(self) -> Plot | Unavailable:
        candidates = self.screening.candidates
        if candidates.empty:
            return Unavailable("no rule reaches the support")
        caption = "Support against lift. Chance alone gives a lift near 1, the black line."
        alt = "A scatter plot of each rule's support and lift."
        groups = [
            (candidates[~candidates["kept"]], "Not kept", display.LIGHT_GREY, ".", 12),
            (self.kept, "Kept", display.PALETTE[0], "^", 14),
        ]
        with display.new_plot(caption, alt, height=2.6) as plot:
            for rules, label, colour, marker, size in groups:
                # Points closer than this would print on top of each other.
                points = np.exp(np.log(rules[["support", "lift"]]).round(2).drop_duplicates())
                style = {"c": colour, "marker": marker, "s": size, "lw": 0, "rasterized": True}
                plot.ax.scatter(100 * points["support"], points["lift"], label=label, **style)
            plot.ax.axhline(1, color="black", lw=0.8)
            plot.ax.set(xscale="log", yscale="log", xlabel="Support (%)", ylabel="Lift")
            plot.figure.legend(loc="outside upper right", ncols=2)
        return plot

    def figures(self, top: int = 8) -> dict[str, Any]:
        return {
            "itemsets": len(self.itemsets),
            "tests": self.screening.tests,
            "rules": len(self.kept),
            "steps": self.screening.steps,
            "top": self.frame().head(top).to_dict("records"),
        }

    def _count(self, rows: int) -> str:
        return count(rows, self.itemsets.baskets.unit)


def discover(
    itemsets: Itemsets, fdr: float = 0.05, min_confidence: Threshold | None = None
) -> Discovery:
    """Test every rule that the itemsets give, and keep those that hold.

    Parameters
    ----------
    itemsets : Itemsets
        All of the frequent itemsets, from `mine`.
    fdr : float
        The false discovery rate.
    min_confidence : float, optional
        The least confidence of a rule that is kept.

    Returns
    -------
    Discovery

    Examples
    --------
    >>> from analysis.rules import from_lists, mine
    >>> baskets = from_lists([["pen", "ink"], ["soap"]] * 20)
    >>> discover(mine(baskets, 0.1)).frame()[["left", "right", "lift"]].values.tolist()
    [['ink', 'pen', 2.0]]
    """
    fdr = float(exact_share("fdr", fdr))
    return Discovery(itemsets, fdr, min_confidence, screen(itemsets, fdr, min_confidence))
