"""Random forests with ranger's conventions, for classes and for numbers."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets

from analysis.models.arrays import Array
from analysis.models.ensemble import Ensemble
from analysis.models.quantiles import Votes

SHARED_DOC = """Each tree grows on a bootstrap sample, with exact splits at midpoints. As in
    ranger, a node's size counts bootstrap copies, and a node whose drawn columns are all constant
    is a leaf. Values may be missing, and a DataFrame may have text and category columns. A fitted
    forest keeps its training table, to compute the out-of-bag figures when they are first read.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    max_features : int, float, "sqrt", "log2" or None
        How many columns are drawn at each node (mtry): a count, a share, a rule, or all.
    min_samples_split : int
        The smallest node that may split: one more than ranger's `min.node.size`.
    random_state : int, optional
        The same seed gives the same forest, with any number of threads.
    n_jobs : int, optional
        The number of threads; -1 for one a core.
    max_depth : int, optional
        The most splits between the root and a leaf.
    min_samples_leaf : int
        The smallest leaf.

    Attributes
    ----------
    feature_importances_ : ndarray
        Each column's share of the fall in impurity.
    permutation_importances_ : ndarray
        The mean rise in a tree's out-of-bag squared error when a column is shuffled."""


class Forest(ClassifierMixin, Ensemble):
    __doc__ = f"""A probability forest for any number of classes, split on Gini impurity.

    {SHARED_DOC}
    oob_decision_function_ : ndarray
        Each training row's class probabilities from the trees that never saw it.

    Examples
    --------
    >>> X, y = [[value] for value in range(90)], [*"a" * 30, *"b" * 30, *"c" * 30]
    >>> Forest(20, random_state=0).fit(X, y).predict([[10], [45], [80]]).tolist()
    ['a', 'b', 'c']
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees. Whole weights up to 4 are copies of a row; others scale its say."""
        target = self._read(X, y, sample_weight, y_numeric=False)
        check_classification_targets(target)
        self.classes_, labels = np.unique(target, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError("y holds one class only; a classifier needs examples of two.")
        self._grow(labels.astype(np.int64), len(self.classes_))
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._mean_votes(self._new_columns(X))

    def predict(self, X: ArrayLike) -> Array:
        """Each row's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    @property
    def oob_decision_function_(self) -> Array:
        """Each training row's class probabilities from the trees that never saw it, or NaN."""
        return self._out_of_bag_means.copy()

    def _truth(self) -> Array:
        return np.eye(len(self.classes_))[self._target]


class ForestRegressor(RegressorMixin, Ensemble):
    __doc__ = f"""A regression forest, split on squared error, that also gives quantiles.

    {SHARED_DOC}
    oob_prediction_ : ndarray
        Each training row's prediction from the trees that never saw it.

    Examples
    --------
    >>> X, y = [[0]] * 1000 + [[1]] * 1000, [*range(1000), *range(2000, 3000)]
    >>> forest = ForestRegressor(50, random_state=0).fit(X, y)
    >>> forest.predict_quantiles([[1]], [0.1, 0.9]).round(-2)
    array([[2100., 2900.]])
    """

    def __init__(
        self,
        n_estimators: int = 500,
        max_features: float | str | None = "sqrt",
        min_samples_split: int = 6,
        random_state: int | None = None,
        n_jobs: int | None = -1,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
    ) -> None:
        limits: Any = {"max_depth": max_depth, "min_samples_leaf": min_samples_leaf}
        super().__init__(
            n_estimators, max_features, min_samples_split, random_state, n_jobs, **limits
        )

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees. Whole weights up to 4 are copies of a row; others scale its say."""
        self._y = self._read(X, y, sample_weight, y_numeric=True).astype(np.float64)
        # Sums about a typical value keep the digits that tell rows apart.
        distinct = np.unique(self._y[self._weights > 0])
        self._centre = distinct[len(distinct) // 2]
        self._grow(self._y - self._centre)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Each row's expected value."""
        return self._mean_votes(self._new_columns(X))[:, 0] + self._centre

    @property
    def oob_prediction_(self) -> Array:
        """Each training row's prediction from the trees that never saw it, or NaN."""
        return self._out_of_bag_means[:, 0] + self._centre

    def predict_quantiles(
        self, X: ArrayLike, quantiles: ArrayLike = (0.1, 0.5, 0.9), calibrate: bool = True
    ) -> Array:
        """Quantiles of the target for each row, by Meinshausen's quantile regression forests.

        Parameters
        ----------
        X : array or DataFrame
            The new rows.
        quantiles : float or list of floats
            Each from 0 to 1. An 80% prediction interval is ``[0.1, 0.9]``.
        calibrate : bool
            Move each level to where that share of the training rows falls below it, out of bag.

        Returns
        -------
        ndarray
            A row for each of `X`, and for a list of quantiles a column for each.
        """
        columns, levels = self._new_columns(X), np.asarray(quantiles, float)
        if levels.ndim > 1 or not ((levels >= 0) & (levels <= 1)).all():
            raise ValueError(f"quantiles={quantiles!r}: give numbers from 0 to 1.")
        rising = np.argsort(self._y)
        rising = rising[self._weights[rising] > 0]
        in_bag = np.empty((len(rising), len(self.trees_)))
        for t in range(len(self.trees_)):
            in_bag[:, t] = self._weights_in_bag(t)[rising]
        votes = Votes(self._leaves_of(self._columns.take(rising, axis=1)), in_bag)
        if calibrate:
            levels = votes.calibrated(levels, self._y[rising], self._weights[rising])
        return self._y[rising][votes.quantiles(self._leaves_of(columns), levels)]

    def _leaves_of(self, columns: Array) -> Array:
        """Each row's leaf in each tree, numbered across the forest."""
        firsts = np.cumsum([0, *(len(tree.leaves) for tree in self.trees_)])
        leaves = np.empty((columns.shape[1], len(self.trees_)), np.min_scalar_type(-firsts[-1]))

        def fill(batch: range) -> None:
            for t in batch:
                leaves[:, t] = firsts[t] + self._find_leaves(t, columns)

        list(self._in_batches(fill, len(leaves)))
        return leaves

    def _truth(self) -> Array:
        return self._target[:, None]
