"""Problem 2: a random forest, and two views of what it relies on."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, listing, new_plot, prose
from analysis.display.recall import recalled
from analysis.linkage.data.pairs import MATCHES
from analysis.linkage.methods.fits import FittedForest, grow_forest
from analysis.linkage.methods.importance import CLEAR_GAP, MOST_TREES
from analysis.linkage.results.pairs import Pairs
from analysis.models import Forest

RANKS_NAMED = 2
SETTINGS = {
    "n_estimators": "Trees",
    "max_features": "Predictors drawn at each node (mtry)",
    "min_samples_split": "Smallest node that may split",
    "random_state": "Seed",
}


@dataclass(frozen=True, eq=False)
class ForestFit(FittedForest, Result):
    """A random forest's scores and importances, from `fit_forest`.

    Attributes
    ----------
    scores : ndarray
        Each training row's probability of a link.
    importance : DataFrame
        By variable: `drop` and its `drop_error` over rows, `permutation` and its `error` over
        trees, and `impurity`.
    ranks : list of lists
        The leading variables by drop-column importance, in groups whose order is clear.
    oob_auc, oob_log_loss : float
        The scores out of bag.
    """

    def figures(self) -> dict[str, Any]:
        """The out-of-bag scores and the importances."""
        scores = {
            name: getattr(self, name) for name in ("oob_auc", "oob_log_loss", "nodes_per_tree")
        }
        importance = self.importance[["permutation", "impurity", "drop", "drop_error"]].to_dict()
        return scores | {"importance": importance, "relies_most_on": self.ranks[:RANKS_NAMED]}

    def summary(self) -> Prose:
        """What the forest relies on, and how well it predicts."""
        groups = [prose("**{names}**", names=listing(names)) for names in self.ranks[:RANKS_NAMED]]
        leaders = prose("it relies most on {groups}", groups=Prose(", then on ".join(groups)))
        return prose(
            "The forest splits on **Gini impurity**, and by drop-column importance {leaders}. "
            "Out of bag, its AUC is {oob_auc:.3f} and its log-loss {oob_log_loss:.4f}. A tree has "
            "{nodes_per_tree:,.0f} nodes on average.",
            **self.figures(),
            leaders=leaders if groups else "no variable stands clear of the others",
        )

    def reading(self) -> Prose:
        """How the methods differ on the variables that are only 0 or 1."""
        positive = self.importance[["impurity", "permutation"]].clip(lower=0)
        return prose(
            "Here the three matches hold {impurity:.1%} of the impurity importance, and "
            "{permutation:.1%} of the permutation importance.",
            **(positive.loc[MATCHES].sum() / positive.sum()).fillna(0),
        )

    def settings_table(self) -> Table:
        """The forest's settings beside the defaults."""
        defaults = Forest().get_params()
        rows = [
            (f"{label}: {name}", str(self.settings[name]), str(defaults[name]))
            for name, label in SETTINGS.items()
        ]
        frame = pd.DataFrame(rows, columns=["Setting", "Used", "Default"])
        frame["Changed"] = frame["Used"] != frame["Default"]
        return Table(frame, "The forest's settings. A node's size counts bootstrap copies.")

    def table(self) -> Table:
        """Each variable's importance."""
        formats = {"Drop column": ".4f", "SE (rows)": ".4f", "Permutation": ".5f"}
        formats |= {"SE (trees)": ".5f", "Impurity": ".1%"}
        frame = self.importance.reset_index().set_axis(["Variable", *formats], axis=1)
        trees = min(self.settings["n_estimators"], MOST_TREES)
        caption = (
            "Drop-column importance is the rise in out-of-bag log-loss when a forest of "
            f"{trees} trees is grown without the variable; "
            f"an order is named only across a gap of {CLEAR_GAP} paired standard errors (SE). "
            "Permutation importance is the rise in a tree's out-of-bag Brier score when the "
            "variable is shuffled. Impurity importance is its share of the fall in Gini impurity."
        )
        return Table(frame, caption, formats)

    @recalled
    def plot(self) -> Plot:
        """Each variable's importance, as bars."""
        caption = "Variable importance by three methods. Whiskers are two standard errors."
        alt = "Bars of drop-column, permutation and impurity importance, for each variable."
        rising = self.importance[::-1].fillna(0)
        with new_plot(caption, alt, columns=3, height=2.3, sharey=True) as plot:
            dropped, shuffled, impurity = plot.axes
            dropped.barh(rising.index, rising["drop"], xerr=2 * rising["drop_error"])
            dropped.set(title="Drop column", xlabel="Rise in log-loss")
            shuffled.barh(rising.index, rising["permutation"], xerr=2 * rising["error"], color="C5")
            shuffled.set(title="Permutation", xlabel="Rise in Brier score")
            impurity.barh(rising.index, rising["impurity"], color="C1")
            impurity.set(title="Impurity", xlabel="Share of the fall in Gini")
        return plot


def fit_forest(model: Forest, data: Pairs) -> ForestFit:
    """Fit a forest to the training pairs, and measure what it relies on.

    Parameters
    ----------
    model : Forest
        It is copied, and stays unfitted.
    data : Pairs
        From `load`.

    Returns
    -------
    ForestFit

    Examples
    --------
    >>> from analysis import linkage
    >>> data = linkage.load(*linkage.simulate(rows=2000))
    >>> linkage.fit_forest(Forest(50, random_state=0), data).importance.index[0]
    'spatial'
    """
    return ForestFit(**vars(grow_forest(model, data.X, data.y)))
