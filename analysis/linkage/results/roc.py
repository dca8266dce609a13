"""Problem 3a: ROC curves on the training data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import Plot, Prose, Result, Table, listing, new_plot, prose, series_style
from analysis.display.curves import draw_roc, frame_roc
from analysis.display.recall import recalled
from analysis.models.metrics import auc, roc_curve


@dataclass(frozen=True, eq=False)
class TrainingRoc(Result):
    """ROC curves, from `training_roc`.

    Attributes
    ----------
    curves : dict
        Each model's false and true positive rates.
    auc : dict
        The area under each curve.
    """

    curves: dict[str, tuple[np.ndarray, np.ndarray]]
    auc: dict[str, float]

    def figures(self) -> dict[str, Any]:
        """Each model's AUC."""
        return dict(self.auc)

    def summary(self) -> Prose:
        """Each model's AUC."""
        template = "**{area:.4f}** for the {name} model"
        each = [prose(template, area=area, name=name) for name, area in self.auc.items()]
        return prose("The training AUC is {areas}.", areas=listing(each))

    def table(self) -> Table:
        """Each model's AUC."""
        frame = pd.DataFrame({"Model": list(self.auc), "Training AUC": list(self.auc.values())})
        return Table(frame, "AUC on the rows that each model was fitted to.", digits=4)

    @recalled
    def plot(self) -> Plot:
        """The curves, in one panel."""
        caption = "ROC curves on the training data. The grey diagonal is guessing."
        with new_plot(caption, "One ROC curve for each model.", height=3.0) as plot:
            for index, (name, curve) in enumerate(self.curves.items()):
                label = f"{name.capitalize()} (AUC {self.auc[name]:.4f})"
                draw_roc(plot.ax, *curve, label=label, **series_style(index))
            frame_roc(plot.ax)
            plot.ax.set_box_aspect(0.8)
            plot.ax.legend(loc="lower right")
        return plot


def training_roc(y: np.ndarray, **scores: np.ndarray) -> TrainingRoc:
    """The ROC curves of models on the rows that they were fitted to.

    Parameters
    ----------
    y : array
        Each row's label, 0 or 1.
    **scores : array
        Each keyword names a model and gives its score for every row.

    Returns
    -------
    TrainingRoc

    Examples
    --------
    >>> training_roc([0, 0, 1, 1], mine=[0.1, 0.4, 0.35, 0.8]).auc
    {'mine': 0.75}
    """
    curves = {name: roc_curve(y, values) for name, values in scores.items()}
    return TrainingRoc(curves, {name: auc(y, values) for name, values in scores.items()})
