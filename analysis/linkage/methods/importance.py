"""Drop-column importance, and the part of its order that noise doesn't decide."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from analysis.models.metrics import log_losses, standard_error

# Each column costs a refit, and more trees than this hardly narrow the standard errors.
MOST_TREES = 200
OUT_OF_BAG_SHARE = np.exp(-1)
# In standard errors. Two would let chance order some of the many pairs of variables.
CLEAR_GAP = 3
NOTHING = "(nothing)"


def drop_costs(forest: Any, X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """Each row's rise in out-of-bag log-loss when a fitted forest is regrown without a column."""
    trees, drawn = min(forest.n_estimators, MOST_TREES), forest.max_features_

    def losses(columns: pd.DataFrame) -> np.ndarray:
        settings = {"n_estimators": trees, "max_features": min(drawn, columns.shape[1])}
        p = clone(forest).set_params(**settings).fit(columns, y).oob_decision_function_[:, 1]
        # One more vote, for the overall share, keeps a link that no tree found from costing all.
        votes = trees * OUT_OF_BAG_SHARE
        return log_losses(y, (votes * np.nan_to_num(p, nan=y.mean()) + y.mean()) / (votes + 1))

    with_all = losses(X)
    return pd.DataFrame({name: losses(X.drop(columns=name)) - with_all for name in X})


def clear_ranks(costs: pd.DataFrame) -> list[list[str]]:
    """Groups of variables, from the top, in which each clearly costs more than all that follow.

    Dropping nothing takes part, so a variable that is named also clearly matters.
    """
    costs = costs.assign(**{NOTHING: 0.0})
    order = list(costs.mean().sort_values(ascending=False, kind="stable").index)

    def is_clear(higher: str, lower: str) -> bool:
        gaps = costs[higher].to_numpy() - costs[lower].to_numpy()
        return bool(gaps.mean() > CLEAR_GAP * standard_error(gaps))

    ranks, start = [], 0
    for end in range(1, order.index(NOTHING) + 1):
        if all(is_clear(*pair) for pair in product(order[:end], order[end:])):
            ranks.append([name for name in costs if name in order[start:end]])
            start = end
    return ranks
