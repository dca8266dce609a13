"""Models fitted to all of the training pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from analysis.linkage.methods.importance import clear_ranks, drop_costs
from analysis.models.metrics import auc, log_losses, standard_error
from analysis.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class FittedNet:
    model: Any
    scores: np.ndarray
    spreads: pd.Series


@dataclass(frozen=True, eq=False)
class FittedForest:
    settings: dict[str, Any]
    scores: np.ndarray
    importance: pd.DataFrame
    ranks: list[list[str]]
    nodes_per_tree: float
    oob_auc: float
    oob_log_loss: float


@cached
def fit_net(model: Any, X: pd.DataFrame, y: np.ndarray) -> FittedNet:
    fitted = clone(model).fit(X, y)
    scores = fitted.predict_proba(X)[:, 1] if is_classifier(fitted) else fitted.predict(X)
    return FittedNet(fitted, scores, X.std(ddof=0))


@cached
def grow_forest(model: Any, X: pd.DataFrame, y: np.ndarray) -> FittedForest:
    forest = clone(model).fit(X, y)
    costs = drop_costs(forest, X, y)
    importance = {
        "drop": costs.mean(),
        "drop_error": costs.sem(),
        "permutation": forest.permutation_importances_,
        "error": [standard_error(rises) for rises in forest.permutation_rises_.T],
        "impurity": forest.feature_importances_,
    }
    unseen = forest.oob_decision_function_[:, 1]
    voted = ~np.isnan(unseen)
    return FittedForest(
        settings=forest.get_params(),
        scores=forest.predict_proba(X)[:, 1],
        importance=pd.DataFrame(importance, X.columns).sort_values("drop", ascending=False),
        ranks=clear_ranks(costs),
        nodes_per_tree=float(np.mean([len(tree.nodes) for tree in forest.trees_])),
        oob_auc=auc(y[voted], unseen[voted]),
        oob_log_loss=float(log_losses(y[voted], unseen[voted]).mean()),
    )
