"""How well each method did on held-out groups, and whether ours beats the baselines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import EngFormatter

from analysis.display import (
    GREY,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    listing,
    new_plot,
    prose,
    series_style,
)
from analysis.models.metrics import roc_curve
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.fitting import ADDITIVE, NAIVE_BAYES
from analysis.series.methods.validation import FALSE_POSITIVES, NEAREST, TOPS, HeldOut, hold_out
from analysis.series.results.models import Models

LABELS = {"auc": "AUC", "links_found": "links found"} | {f"top_{k}": f"top {k}" for k in TOPS}


@dataclass(frozen=True, eq=False)
class Validation(Result):
    """How each method did on held-out groups of offenders."""

    held_out: HeldOut

    def measures(self) -> pd.DataFrame:
        return self.held_out.measures()

    def figures(self) -> dict[str, Any]:
        return self.measures().to_dict("index")

    def summary(self) -> Prose:
        measures, found = self.measures(), self.held_out.found().astype(int)
        ours = measures.loc[ADDITIVE]
        return prose(
            "The additive splines find **{:.0%} of links at 5% false positives** (95% interval "
            "{:.0%} to {:.0%}). Among {} known series, they put a crime's own first for {:.0%} of "
            "{} held-out crimes, in the top 10 for {:.0%}, and **in the top 50 for {:.0%}** "
            "({:.0%} to {:.0%}).\n\n- {}\n- {}",
            *(
                ours["links_found"],
                *self.held_out.interval(found[ADDITIVE]),
                self.held_out.n_series,
                ours["top_1"],
            ),
            *(len(self.held_out.ranks), ours["top_10"], ours["top_50"]),
            *self.held_out.interval(self.held_out.ranks[ADDITIVE] <= 50),
            *(self._verdict(rival, measures, found) for rival in (NAIVE_BAYES, NEAREST)),
        )

    def _verdict(self, rival: str, measures: pd.DataFrame, found: pd.DataFrame) -> Prose:
        lead = (measures.loc[ADDITIVE] - measures.loc[rival])[list(LABELS)].rename(LABELS)
        sides = {"ahead": lead > 0, "level": lead == 0, "behind": lead < 0}
        detail = [f"{side} on {listing(lead.index[on])}" for side, on in sides.items() if on.any()]
        verdict = "beat {}" if lead.min() >= 0 else "do not beat {} on every measure"
        verdict = verdict if lead.max() > 0 else "do not beat {}"
        low, high = 100 * self.held_out.interval(found[ADDITIVE] - found[rival])
        return prose(
            "They **{}**: {}. The difference in links found is {:+z.1f} points ({:+z.1f} to "
            "{:+z.1f}), which {}.",
            *(verdict.format(rival), "; ".join(detail), 100 * lead["links found"], low, high),
            "could be chance" if low <= 0 <= high else "is more than chance would explain",
        )

    def table(self) -> Table:
        headers = ["AUC", "Links found", "Weighted", *(f"Top {k}" for k in TOPS)]
        frame = self.measures().set_axis(headers, axis=1).reset_index(names="Method")
        caption = (
            f"Results over {self.held_out.folds} folds. Links found are at 5% false positives; "
            "weighted, "
            "they count each series alike. Top 10 is how often a crime's series ranks that high."
        )
        return Table(frame, caption, dict.fromkeys(headers, ".1%") | {"AUC": ".3f"})

    def plot(self) -> Plot:
        caption = (
            "Held-out results. Pairs reviewed are counted best first among all solved pairs within "
            "a year, scaled up from the unlinked pairs drawn."
        )
        alt = "Links found against false positives and pairs reviewed, and series found by rank."
        links, places = self.held_out.pairs["y"].sum(), np.arange(1, TOPS[-1] + 1)
        with new_plot(caption, alt, columns=3, height=2.7, sharey=True) as plot:
            errors, reviews, tops = plot.axes
            for index, name in enumerate(self.held_out.scores):
                false, true = roc_curve(self.held_out.pairs["y"], self.held_out.scores[name])
                style = series_style(index)
                errors.plot(false, true, label=name, **style)
                reviews.plot(
                    links * true[1:] + self.held_out.all_unlinked * false[1:], true[1:], **style
                )
                shares = [(self.held_out.ranks[name] <= place).mean() for place in places]
                tops.plot(places, shares, drawstyle="steps-post", **style)
            errors.axvline(FALSE_POSITIVES, color=GREY, linewidth=0.7, zorder=1)
            errors.set(xlabel="False positive rate", xlim=(-0.005, 0.3), ylim=(0, 1.02))
            errors.set(ylabel="Share found", title="Links")
            reviews.set(xlabel="Pairs reviewed", xscale="log", title="Links")
            reviews.set_xlim(left=max(links / 20, 1))
            reviews.xaxis.set_major_formatter(EngFormatter(sep=""))
            reviews.minorticks_off()
            tops.set(xlabel="Series reviewed", title="A crime's own series")
            plot.figure.legend(loc="outside upper center", ncols=4)
        return plot


def validate(
    crimes: Crimes,
    known: KnownSeries,
    models: Models,
    combine: str = "maximum",
    folds: int = 5,
    seed: int = 0,
) -> Validation | Unavailable:
    """Test the models on groups of offenders that they didn't learn from."""
    if not models.fitted:
        return Unavailable("no model was trained", "Validation")
    held_out = hold_out(crimes, known, models.pairs.sample, combine, folds, seed)
    if held_out is None:
        return Unavailable("a fold has no unlinked pair within a year", "Validation")
    return Validation(held_out)
