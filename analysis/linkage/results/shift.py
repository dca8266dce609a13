"""How the test pairs differ from the training pairs, and what that says about their links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, interval, paragraphs, prose
from analysis.linkage.methods.offset import Offset, estimate_offset, shifted, stakes
from analysis.linkage.methods.shift import compare_means
from analysis.linkage.results.distributions import plot_distributions
from analysis.linkage.results.pairs import Pairs
from analysis.runtime.errors import InputError
from analysis.submissions.contest import THRESHOLD

NO_OFFSET = Unavailable("the spatial distances don't bound it", what="An estimate of that change")
NO_TEST = Unavailable("there is no test data", what="The test file's shift")
# A smaller shift of a mean, in training sds, is conventionally negligible.
NOTABLE = 0.1


@dataclass(frozen=True, eq=False)
class Shift(Result):
    """How the test pairs differ from the training pairs, from `measure_shift`.

    Attributes
    ----------
    variables : DataFrame
        Each variable's mean in both files, and the shift between them.
    offset : named tuple
        The `value` and standard `error` of the change in a link's log-odds, given `temporal`,
        that the test file's spatial distances suggest.
    """

    data: Pairs
    p: np.ndarray
    variables: pd.DataFrame
    offset: Offset

    @property
    def offset_is_clear(self) -> bool:
        """Whether the offset's 95% interval leaves out zero."""
        return self.offset.low > 0 or self.offset.high < 0

    @property
    def adjusted(self) -> np.ndarray:
        """The test probabilities with the offset applied, for those who trust its assumption."""
        return shifted(self.p, self.offset.value if np.isfinite(self.offset.error) else 0)

    def figures(self) -> dict[str, Any]:
        """Each variable's shift in training sds, the expected share of links, and the offset."""
        if self.data.test.empty:
            return NO_TEST.figures()
        offset = self.offset._asdict() | {"low": self.offset.low, "high": self.offset.high}
        offset |= stakes(self.p, self.offset.value, THRESHOLD)
        return {
            "shift": self.variables["shift"].to_dict(),
            "expected_share": self.p.mean(),
            "offset": offset if np.isfinite(self.offset.error) else NO_OFFSET.figures(),
        }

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
            "training. But that chance may have changed. {offset}",
            expected=self.p.mean(),
            share=self.data.y.mean(),
            offset=self._sensitivity() if np.isfinite(self.offset.error) else NO_OFFSET.summary(),
        )
        return paragraphs(finding, meaning)

    def _sensitivity(self) -> Prose:
        figures = self.figures()["offset"]
        bounds = interval(self.offset.low, self.offset.high, "+.2f")
        if not self.offset_is_clear:
            template = (
                "Given temporal, the test pairs' spatial distances show no clear change: its "
                "log-odds move by {value:+.2f} (95% interval {bounds})."
            )
            return prose(template, **figures, bounds=bounds)
        return prose(
            "Given temporal, the test pairs' spatial distances suggest that its log-odds moved by "
            "**{value:+.2f}** (95% interval {bounds}). Then {expected_share:.2%} of test pairs are "
            "linked, and applying the offset would change {labels_changed} of the labels and save "
            "{log_loss_saved:.4f} in log-loss. This is a sensitivity check, and is not applied: a "
            "change in where crimes happen would look the same, and then the offset does harm.",
            **figures,
            bounds=bounds,
        )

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
        Its `adjusted` is `p` with the estimated change in the odds of a link.
    """
    p = np.asarray(p, float).ravel()
    if len(p) != len(data.test):
        raise InputError(f"p has {len(p):,} values, but there are {len(data.test):,} test pairs.")
    offset = estimate_offset(data.X, data.y, data.test) if len(p) else Offset(0, np.inf)
    return Shift(data, p, compare_means(data.X, data.y, data.test), offset)
