"""Problem 3b: ROC curves on repeated hold-outs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, count, new_plot, prose
from analysis.display.curves import draw_roc, frame_roc
from analysis.display.recall import recalled
from analysis.linkage.methods.holdouts import HeldOut, hold_out
from analysis.linkage.results.pairs import Pairs
from analysis.models.metrics import roc_curve


@dataclass(frozen=True, eq=False)
class Holdouts(HeldOut, Result):
    """Predictions for repeated hold-outs, from `repeat_holdout`.

    Attributes
    ----------
    rows, labels : ndarray
        The held-out rows and their labels, with a row for each repeat.
    probabilities : dict
        Each model's predictions, in the same shape.
    auc : dict
        Each model's AUC on each hold-out.
    redraws : int
        How many draws lacked a class.
    """

    def figures(self) -> dict[str, Any]:
        """Each model's mean AUC and its standard error."""
        means = pd.DataFrame(map(self.mean_auc, self.auc), self.auc, ["mean_auc", "standard_error"])
        links = self.labels.sum(axis=1).mean()
        return means.to_dict() | {"links": links, "redraws": self.redraws}

    def summary(self) -> Prose:
        """Each model's mean AUC."""
        each = []
        for name in self.auc:
            mean, error = self.mean_auc(name)
            template = "**{mean:.3f}** (standard error {error}) for the {name} model"
            each.append(prose(template, mean=mean, error=display.number(error, 2), name=name))
        redrawn = f"happened {count(self.redraws, 'time')}" if self.redraws else "was never needed"
        return prose(
            "Over {holdouts}, the mean AUC is {means}. A hold-out has {links:.1f} links on "
            "average. One that lacks either class has no AUC and is redrawn, which {redrawn}. "
            "A standard error here covers the choice of splits of this one file. It does not "
            "cover a new sample of pairs, whose AUC could differ by more.",
            holdouts=count(len(self.rows), "hold-out"),
            means=display.listing(each),
            links=self.figures()["links"],
            redrawn=redrawn,
        )

    def reading(self, training_auc: Mapping[str, float]) -> Prose:
        """Compare the hold-outs with the training AUCs, and the first two models."""
        sentences = []
        for name in self.auc:
            mean, error = self.mean_auc(name)
            gap = training_auc[name] - mean
            side = "above" if gap >= 0 else "below"
            template = (
                "The {name} model's training AUC is {gap:.3f} {side} its hold-out mean, {size}."
            )
            size = self._against_noise(gap, error)
            sentences.append(prose(template, name=name, gap=abs(gap), side=side, size=size))
        if len(self.auc) > 1:
            first, second, *_ = self.auc
            lead, error = self.mean_auc(first, less=second)
            template = "On these pairs and splits, the {name} model leads by {lead:.3f}, {size}."
            leader, size = first if lead >= 0 else second, self._against_noise(lead, error)
            sentences.append(prose(template, name=leader, lead=abs(lead), size=size))
        return Prose(" ".join(sentences))

    def _against_noise(self, gap: float, error: float) -> str:
        if len(self.rows) < 2:
            return "though one repeat gives no standard error"
        return (
            f"which is {'more than' if abs(gap) > 2 * error else 'within'} two such standard errors"
        )

    def table(self, training_auc: Mapping[str, float] | None = None) -> Table:
        """Each model's hold-out AUCs, beside its training AUC if that is given."""
        rows = [
            (name, *self.mean_auc(name), min(each), max(each)) for name, each in self.auc.items()
        ]
        names = ["Model", "Mean AUC", "Standard error", "Lowest", "Highest"]
        frame = pd.DataFrame(rows, columns=names)
        if training_auc:
            frame["Training AUC"] = frame["Model"].map(training_auc)
        caption = "Hold-out AUC. The standard error is the sample sd over the root of the repeats."
        return Table(frame, caption, dict.fromkeys(frame.columns[1:], ".4f"))

    @recalled
    def plot(self) -> Plot:
        """A panel of ROC curves for each model."""
        caption = f"The ROC curve of each of the {count(len(self.rows), 'hold-out')}, by model."
        alt = "A panel for each model, with a faint stepped ROC curve for every hold-out."
        with new_plot(caption, alt, columns=len(self.probabilities), height=2.5) as plot:
            for index, (name, repeats) in enumerate(self.probabilities.items()):
                ax, colour = plot.axes[index], f"C{index * 6}"
                for labels, p in zip(self.labels, repeats, strict=True):
                    draw_roc(ax, *roc_curve(labels, p), alpha=0.45, color=colour, linewidth=0.8)
                frame_roc(ax)
                ax.set_title(name.capitalize())
        return plot


def repeat_holdout(
    models: Mapping[str, Any], data: Pairs, repeats: int = 25, size: int = 500, seed: int = 0
) -> Holdouts:
    """Hold out `size` random rows, fit each model afresh on the rest, and predict them; repeat.

    Parameters
    ----------
    models : mapping
        Classifiers with `predict_proba`, by name. All get the same hold-outs.
    data : Pairs
        From `load`.
    repeats, size : int
        The number of hold-outs, and of rows in each. One that lacks a class is drawn again.
    seed : int
        Draws the hold-outs, and stands in for each `random_state` that a model leaves unset.

    Returns
    -------
    Holdouts

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from analysis import linkage
    >>> data = linkage.load(*linkage.simulate(rows=2000))
    >>> linkage.repeat_holdout({"constant": DummyClassifier()}, data, repeats=2).auc
    {'constant': [0.5, 0.5]}
    """
    return Holdouts(**vars(hold_out(models, data, repeats, size, seed)))
