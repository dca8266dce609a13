"""Two checks on the cross-validation: a test on later years, and the naive design."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.display.recall import recalled
from analysis.recidivism.data.records import as_dates
from analysis.recidivism.methods import designs
from analysis.recidivism.methods.scores import Scores, nested
from analysis.recidivism.results.evaluation import Evaluation, NotModelled
from analysis.recidivism.results.features import SETS
from analysis.recidivism.results.scores import gain_plot, score_table, verdict


@dataclass(frozen=True, eq=False)
class LaterTest(Result):
    """The scores on a cohort's last quarter. `try_later_years` makes it."""

    cohort_name: str
    start: str
    n_trained: int
    scores: Scores

    def figures(self) -> dict[str, Any]:
        """The first day tested, the numbers of people, and the scores."""
        sizes = {"trained_on": self.n_trained, "tested_on": len(self.scores.y)}
        return {"start": self.start} | sizes | self.scores.figures()

    def summary(self) -> Prose:
        """Whether the network improves prediction in the later years."""
        return prose(
            "{answer} This tests the {tested_on} people arrested from {start} on, with models "
            "fitted to the {trained_on} whose follow-up had ended by then.",
            answer=verdict(self.scores),
            **self.figures(),
        )

    def evidence(self) -> list[Any]:
        """The table."""
        return [self.table()]

    def table(self) -> Table:
        """Each AUC and gain, with its interval."""
        caption = f"{self.cohort_name}: AUC on index arrests from {self.start} on."
        return score_table(self.scores, caption)

    def plot(self) -> Plot:
        """The gains, with their intervals."""
        return gain_plot({f"{self.cohort_name}, from {self.start} on": self.scores})


def try_later_years(fit: Evaluation | Unavailable) -> LaterTest | Unavailable:
    """Test the last quarter of the cohort, knowing only the outcomes settled before it begins.

    Parameters
    ----------
    fit : Evaluation or Unavailable
        From `evaluate`. Its features, models and seed are used again.

    Returns
    -------
    LaterTest or Unavailable
    """
    if isinstance(fit, Unavailable):
        return fit
    cohort = fit.design.cohort
    day, split = designs.later_split(cohort)
    start, n_trained = str(as_dates(day)), len(split.train)
    if not all(designs.is_enough(cohort.y[rows]) for rows in (split.train, split.test)):
        return NotModelled(
            f"there are too few people or re-arrests: {count(n_trained, 'person', 'people')} "
            f"finished follow-up before {start}, and {len(split.test):,} came from then on",
            "A test on later dates",
        )
    return LaterTest(cohort.name, start, n_trained, designs.score_split(fit.design, split))


@dataclass(frozen=True, eq=False)
class NaiveDesign(Result):
    """The naive design beside the sound one. `naive_design` makes it.

    `scores` has a row for each feature set and model, and each design's AUC and gain.
    """

    cohort_name: str
    size: int
    scores: pd.DataFrame

    def figures(self) -> dict[str, Any]:
        """The naive design's number of people, its AUCs and its gains."""
        areas, gains = nested(self.scores["Naive AUC"]), nested(self.scores["Naive gain"].dropna())
        return {"cohort_size": self.size, "auc": areas, "gain": gains}

    def summary(self) -> Prose:
        """How far the designs differ on SELF."""
        model = self.scores.loc["self", "Naive AUC"].idxmax()
        return prose(
            "For SELF with the {model} model, the naive design reports an AUC of "
            "**{row[Naive AUC]:.3f}** where the sound one finds **{row[Sound AUC]:.3f}**. It puts "
            "the gain over BASELINE at {row[Naive gain]:+.3f}, against {row[Sound gain]:+.3f}.",
            model=model,
            row=self.scores.loc["self", model],
        )

    def evidence(self) -> list[Any]:
        """The table and the plot."""
        return [self.table(), self.plot()]

    def table(self) -> Table:
        """Each AUC and gain under both designs."""
        frame = self.scores.rename(SETS, level=0).reset_index(names=["Features", "Model"])
        caption = (
            f"{self.cohort_name}: AUC, and its gain over BASELINE, under both designs. "
            f"The naive one takes {self.size:,} people."
        )
        return Table(frame, caption, {name: "+.3f" if "gain" in name else ".3f" for name in frame})

    @recalled
    def plot(self) -> Plot:
        """A line from each sound result to the naive one."""
        caption = f"{self.cohort_name}: both designs. Guessing has an AUC of 0.5."
        alt = "For each feature set and model, a line from the sound result to the naive one."
        labels = [f"{SETS[name]}, {model}" for name, model in self.scores.index]
        panels = [("AUC", "Cross-validated AUC", 0.5), ("gain", "Gain over BASELINE", 0)]
        with display.new_plot(caption, alt, columns=2, height=2.2, sharey=True) as plot:
            for ax, (score, title, nothing) in zip(plot.axes, panels, strict=True):
                sound, naive = self.scores[f"Sound {score}"], self.scores[f"Naive {score}"]
                ax.hlines(labels, sound, naive, color=display.GREY, linewidth=1)
                ax.plot(sound, labels, "o", label="Sound")
                ax.plot(naive, labels, "s", label="Naive", markerfacecolor="white")
                ax.axvline(nothing, color=display.GREY, linewidth=0.7)
                ax.set(xlabel=title)
            ax.invert_yaxis()
            ax.legend(loc="upper right")
        return plot


def naive_design(fit: Evaluation | Unavailable) -> NaiveDesign | Unavailable:
    """Run the naive design on purpose, to show how far it inflates the scores.

    Any later arrest counts, the network is the year's last, and the folds split companions. Its
    BASELINE lacks the date, and its centralities are normalised.

    Parameters
    ----------
    fit : Evaluation or Unavailable
        From `evaluate`. Its cohort, models and seed are used again.

    Returns
    -------
    NaiveDesign or Unavailable
    """
    if isinstance(fit, Unavailable):
        return fit
    naive = designs.naive_aucs(fit.design)
    if naive is None:
        return NotModelled("too few people are never re-arrested", "The naive design")
    sound = {key: area.value for key, area in fit.scores.auc.items()}
    scores = pd.DataFrame({"Sound AUC": sound, "Naive AUC": naive})
    scores["Sound gain"] = designs.gains_over_baseline(sound)
    scores["Naive gain"] = designs.gains_over_baseline(naive)
    return NaiveDesign(fit.design.cohort.name, len(fit.design.cohort.eligible), scores)
