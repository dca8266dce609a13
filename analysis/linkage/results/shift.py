"""How the test pairs differ from the training pairs, and what that says about their links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, paragraphs, prose
from analysis.linkage.methods.shift import compare_means
from analysis.linkage.results.distributions import plot_distributions
from analysis.linkage.results.pairs import Pairs

NO_TEST = Unavailable("there is no test data", what="The test file's shift")
# A smaller shift of a mean, in training sds, is conventionally negligible.
NOTABLE = 0.1


@dataclass(frozen=True, eq=False)
class Shift(Result):
    """How the test pairs differ from the training pairs, from `measure_shift`."""

    data: Pairs
    variables: pd.DataFrame
    expected_share: float

    def figures(self) -> dict[str, Any]:
        """Each variable's shift in training sds, and the share of links that the model expects."""
        if self.data.test.empty:
            return NO_TEST.figures()
        return {"shift": self.variables["shift"].to_dict(), "expected_share": self.expected_share}

    def summary(self) -> Prose:
        """The largest shift, and what it may mean."""
        if self.data.test.empty:
            return NO_TEST.summary()
        name = self.variables["shift"].abs().idxmax()
        largest = self.variables.loc[name]
        notable = abs(largest["shift"]) > max(NOTABLE, 3 * largest["error"])
        finding = prose(
            "The test data is {verdict} the training data. The largest change is in {name}, whose "
            "mean goes from {train} to {test}, or {shift:+.2f} sd. {as_links}",
            **largest,
            name=name,
            verdict="shifted from" if notable else "much like",
            as_links=self._as_more_links() if notable else "",
        )
        meaning = prose(
            "If a pair's chance of a link, given its variables, is the same in both files, the "
            "model expects {expected:.2%} of test pairs to be linked, against {share:.2%} in "
            "training. That is an assumption, and the test labels that could check it are hidden.",
            expected=self.expected_share,
            share=self.data.y.mean(),
        )
        return paragraphs(finding, meaning)

    def _as_more_links(self) -> Prose:
        implied = self.variables["implied_share"].dropna()
        if len(implied) < 2:
            return Prose("")
        return prose(
            "To explain each mean by a different share of links alone, that share would have to "
            "be {most:.0%} for {highest} and {least:.0%} for {lowest}, so a change in the share "
            "{verdict}.",
            most=implied.max(),
            highest=implied.idxmax(),
            least=implied.min(),
            lowest=implied.idxmin(),
            verdict="cannot be the whole story" if np.ptp(implied) > 0.1 else "could be the story",
        )

    def evidence(self) -> list[Table | Plot | Unavailable]:
        """The table and the plot, if there is test data."""
        return [part for part in (self.table(), self.plot()) if part]

    def table(self) -> Table | Unavailable:
        """Each variable's mean in both files."""
        if self.data.test.empty:
            return NO_TEST
        names = ["Variable", "Training mean", "Test mean", "Shift (sd)", "SE", "Implied links"]
        caption = (
            "The shift of each mean, in training sds. The last column is the share of links that "
            "would produce the test mean if each class stayed as it is in training."
        )
        formats = {"Shift (sd)": "+.3f", "SE": ".3f", "Implied links": ".0%"}
        return Table(self.variables.reset_index().set_axis(names, axis=1), caption, formats)

    def plot(self) -> Plot | Unavailable:
        """Each variable's distribution in both files."""
        if self.data.test.empty:
            return NO_TEST
        return plot_distributions({"Training": self.data.X, "Test": self.data.test})


def measure_shift(data: Pairs, p: np.ndarray) -> Shift:
    """Compare the test pairs with the training pairs, without the test labels.

    Parameters
    ----------
    data : Pairs
        From `load`.
    p : array
        A model's probability for each test row.

    Returns
    -------
    Shift
    """
    expected_share = float(np.mean(p)) if len(p) else np.nan
    return Shift(data, compare_means(data.X, data.y, data.test), expected_share)
