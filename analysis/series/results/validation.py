"""How far to trust the trained models."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import (
    GREY,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    bullets,
    interval,
    new_panels,
    paragraphs,
    prose,
    series_style,
)
from analysis.display.curves import draw_roc
from analysis.display.recall import recalled
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.fitting import ADDITIVE
from analysis.series.methods.forward import NEAREST, TOPS
from analysis.series.methods.validation import CHANCE, FALSE_POSITIVES, HeldOut, hold_out
from analysis.series.results.models import Models

HEADERS = {f"top_{top}": f"Top {top}" for top in TOPS}
HEADERS |= {"links_found": "Links found", "weighted": "Weighted", "auc": "AUC"}
MEASURES = {"top_1": "first places", "links_found": "links found"}


@dataclass(frozen=True, eq=False)
class Validation(Result):
    """Each method's results forward in time, and on pairs from groups that it didn't learn from."""

    held_out: HeldOut

    def measures(self) -> pd.DataFrame:
        """A row for each method, and for chance. The `top_` columns are the forward test's."""
        return self.held_out.measures

    def figures(self) -> dict[str, Any]:
        """The measures by method, the intervals, the comparisons and the forward test's size."""
        held_out, forward = self.held_out, self.held_out.forward
        sizes = forward and {
            "since": str(forward.since),
            "tested": forward.tested,
            "seen": forward.seen,
        }
        return self.measures().to_dict("index") | {
            "forward": sizes,
            "intervals": held_out.estimates.to_dict("index"),
            "comparisons": held_out.gains.to_dict("records"),
        }

    def headline(self) -> Prose:
        """The forward test, in two sentences."""
        forward, measures = self.held_out.forward, self.measures()
        if not forward:
            return prose(
                "**The leads could not be tested forward in time**: too few offenders have dated "
                "crimes both early and late in the period."
            )
        return prose(
            "Tested forward in time, on the {tested} solved crimes from {since} on, only {seen} "
            "({share:.0%}) had an offender seen on an earlier day. For those, **the right series "
            "came first for {first:.0%}** (95% interval {first_range}) and in the top 10 for "
            "{ten:.0%} ({ten_range}); chance gives {blind_first:.1%} and {blind_ten:.1%}, and the "
            "nearest crime {near_first:.0%} and {near_ten:.0%}.",
            tested=forward.tested,
            since=forward.since,
            seen=forward.seen,
            share=forward.seen / forward.tested,
            first=measures.at[ADDITIVE, "top_1"],
            first_range=self._range("top_1"),
            ten=measures.at[ADDITIVE, "top_10"],
            ten_range=self._range("top_10"),
            blind_first=measures.at[CHANCE, "top_1"],
            blind_ten=measures.at[CHANCE, "top_10"],
            near_first=measures.at[NEAREST, "top_1"],
            near_ten=measures.at[NEAREST, "top_10"],
        )

    def summary(self) -> Prose:
        """Both tests, and which rivals the splines are shown to do better than."""
        pairs = prose(
            "Among pairs from held-out groups, the additive splines find {found:.0%} of links at "
            "5% false positives ({range}).",
            found=self.measures().at[ADDITIVE, "links_found"],
            range=self._range("links_found"),
        )
        verdicts = [_verdict(gain) for gain in self.held_out.gains.itertuples()]
        return paragraphs(self.headline(), pairs, bullets(verdicts))

    def table(self) -> Table:
        """Each method's measures."""
        frame = self.measures()[list(HEADERS)].rename(columns=HEADERS).dropna(axis=1)
        caption = (
            "Top 10 is how often, forward in time, a crime's series ranks that high. Links found "
            f"are at 5% false positives, over {self.held_out.folds} folds; weighted, they count "
            "each series alike."
        )
        formats = dict.fromkeys(frame, ".1%") | {"AUC": ".3f"}
        return Table(frame.reset_index(names="Method"), caption, formats)

    @recalled
    def plot(self) -> Plot:
        """Series found by rank, and links found against false positives."""
        held_out, by_rank = self.held_out, self.held_out.found_by_rank()
        alt = "Series found by rank, and links found against false positives."
        panels = 1 + bool(held_out.forward)
        with new_panels("Held-out results.", alt, panels, row_height=2, sharey=True) as plot:
            tops, errors = plot.axes[0], plot.axes[-1]
            for index, name in enumerate(held_out.scores):
                draw_roc(errors, *held_out.roc(name), label=name, **series_style(index))
                if held_out.forward:
                    tops.plot(by_rank[name], drawstyle="steps-post", **series_style(index))
            tops.set(xlabel="Series reviewed", ylabel="Share found", title="Forward in time")
            errors.axvline(FALSE_POSITIVES, color=GREY, linewidth=0.7, zorder=1)
            errors.set(xlabel="False positive rate", xlim=(-0.005, 0.3), ylim=(0, 1.02))
            errors.set(title="Links in held-out groups")
            plot.figure.legend(loc="outside upper center", ncols=4)
        return plot

    def _range(self, measure: str) -> str:
        low, high = self.held_out.estimates.loc[measure, ["low", "high"]]
        return interval(low, high, ".0%")


def _verdict(gain: Any) -> Prose:
    verdict = "They **beat {rival}**" if gain.beats else "They are **not shown to outdo {rival}**"
    if gain.high < 0:
        verdict = "They **trail {rival}**"
    return prose(
        verdict + " on {measure}: the difference is {points:+z.1f} points ({range}){caveat}.",
        rival=gain.rival,
        measure=MEASURES[gain.measure],
        points=100 * gain.value,
        range=interval(100 * gain.low, 100 * gain.high, "+z.1f"),
        caveat=", but neither is clearly better than chance" * (gain.low > 0 and not gain.beats),
    )


def validate(
    crimes: Crimes,
    known: KnownSeries,
    models: Models,
    combine: str = "maximum",
    folds: int = 5,
    seed: int = 0,
) -> Validation | Unavailable:
    """Test the models forward in time, and on groups of offenders that they didn't learn from.

    Parameters
    ----------
    crimes : Crimes
    known : KnownSeries
    models : Models
    combine : {"maximum", "mean", "minimum"}
    folds : int
    seed : int

    Returns
    -------
    Validation or Unavailable
    """
    if not models.fitted:
        return Unavailable("too few crimes are solved to test on", "Validation")
    held_out = hold_out(crimes, known, models.pairs.sample, combine, folds, seed)
    if held_out is None:
        return Unavailable("a fold has no unlinked pair within a year", "Validation")
    return Validation(held_out)
