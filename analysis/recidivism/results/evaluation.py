"""Cross-validate every feature set and model on one cohort."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.display.curves import draw_calibration
from analysis.display.recall import recalled
from analysis.models.arrays import Array
from analysis.recidivism.methods import designs
from analysis.recidivism.methods.scores import Scores
from analysis.recidivism.results.features import SETS, Features
from analysis.recidivism.results.scores import score_table, verdict

# Each column of the table of fit: its figure, the figure of a majority guess, and its format.
FIT = {
    "Training accuracy": ("training_accuracy", "majority_accuracy", ".1%"),
    "Held-out accuracy": ("accuracy", "majority_accuracy", ".1%"),
    "Training AUC": ("training_auc", "", ".3f"),
    "Held-out AUC": ("auc", "", ".3f"),
    "Brier": ("brier", "majority_brier", ".4f"),
}


class NotModelled(Unavailable):
    def evidence(self) -> list[Any]:
        """Nothing to show."""
        return []


@dataclass(frozen=True, eq=False)
class Evaluation(Result):
    """The cross-validated scores of one cohort. `evaluate` makes it."""

    design: designs.Design
    folds: Array
    scores: Scores
    fit: dict[str, Any]
    auc_falls: pd.DataFrame

    def figures(self) -> dict[str, Any]:
        """The scores, each by feature set and then by model."""
        return self.scores.figures() | self.fit

    def summary(self) -> Prose:
        """Whether the network improves prediction, and what a look at the future buys."""
        leaks = (
            prose("{leak:+.3f} with the {model} model", leak=leak, model=model)
            for model, leak in self.figures()["leakage"].items()
        )
        sentence = "{verdict} From SELF to FINAL GRAPH, the future changes the AUC by {leaks}."
        return prose(sentence, verdict=verdict(self.scores), leaks=display.listing(leaks))

    def evidence(self) -> list[Any]:
        """The gains with their intervals, the table and the plot."""
        name, folds = self.design.cohort.name, self.design.n_folds
        caption = f"{name}: {folds}-fold AUC, and its gain over BASELINE."
        return [score_table(self.scores, caption), self.table(), self.plot()]

    def table(self) -> Table:
        """Scores on the training rows beside those on the held-out folds."""
        found = self.figures()
        rows = [["Majority guess", "none", *(found.get(by, 0.5) for _, by, _ in FIT.values())]]
        for name, model in self.scores.auc:
            rows.append([SETS[name], model, *(found[key][name][model] for key, *_ in FIT.values())])
        caption = (
            f"{self.design.cohort.name}: scores on the training rows and on the held-out folds. "
            "Accuracy predicts a re-arrest where its probability is above one half. The Brier "
            "score is the held-out probabilities' mean squared error; lower is better."
        )
        formats = {title: style for title, (*_, style) in FIT.items()}
        return Table(pd.DataFrame(rows, columns=["Features", "Model", *FIT]), caption, formats)

    @recalled
    def plot(self) -> Plot:
        """Calibration, for each feature set and model."""
        caption = (
            f"{self.design.cohort.name}: calibration on the held-out folds, with 95% intervals. "
            "On the grey diagonal, predicted and observed re-arrest agree."
        )
        alt = "Observed against predicted re-arrest, in a panel for each feature set."
        with display.new_plot(caption, alt, columns=len(SETS), height=2.1, sharey=True) as plot:
            for ax, (name, title) in zip(plot.axes, SETS.items(), strict=True):
                for index, model in enumerate(self.scores.models):
                    style = display.series_style(index, marker=True) | {"linestyle": "none"}
                    bins = self.scores.calibration(name, model)
                    draw_calibration(ax, bins, label=model, markersize=3, **style)
                ax.set(title=title, xlabel="Predicted")
                ax.label_outer()
            plot.ax.legend(loc="upper left", handletextpad=0)
        return plot


def evaluate(
    features: Features, models: Mapping[str, Any], folds: int = 5, seed: int = 0
) -> Evaluation | Unavailable:
    """Cross-validate models on each feature set, with each party of companions in one fold.

    Parameters
    ----------
    features : Features
        From `build_features`.
    models : mapping
        scikit-learn classifiers, by name.
    folds : int
        The number of folds.
    seed : int
        Drives the folds and the models.

    Returns
    -------
    Evaluation or Unavailable
        The latter if the cohort is too small to model.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from analysis import recidivism
    >>> cohort = recidivism.follow(recidivism.load(recidivism.simulate(people=2000)))
    >>> fit = evaluate(recidivism.build_features(cohort), {"logistic": LogisticRegression()}, 2)
    >>> list(fit.figures()["auc"])
    ['baseline', 'self', 'neighbour', 'final_graph']
    """
    cohort = features.cohort
    if not designs.is_enough(cohort.y):
        return NotModelled(
            f"the cohort is too small to model: it has {count(len(cohort), 'person', 'people')}, "
            f"{cohort.y.sum():,} of them re-arrested, and a model needs {designs.FEWEST_PEOPLE} "
            f"people, with {designs.FEWEST_IN_CLASS} of each outcome"
        )
    design = designs.Design(cohort, features.frame, models, folds, seed)
    fold = designs.party_folds(design)
    if fold is None:
        parties = count(cohort.members["party"].nunique(), "party", "parties")
        return NotModelled(
            f"the cohort falls into {parties} of companions, too few or too uneven to fill "
            f"{folds} folds"
        )
    return Evaluation(design, fold, *designs.cross_validate(design, fold))
