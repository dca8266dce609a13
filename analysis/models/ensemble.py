"""What the forests share: growing the trees, averaging them, and the figures out of bag."""

from collections.abc import Callable, Iterator
from functools import cached_property
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from analysis.models.arrays import Array
from analysis.models.encoding import Encoding

T = TypeVar("T")

# A task's size depends on the data alone, so that the threads don't change the order of sums.
FEWEST_TREES_A_TASK, MOST_TREES_A_TASK, CELLS_A_TASK = 10, 50, 200_000
# With fewer rows to send down each tree, threads would mostly wait for one another.
ROWS_WORTH_THREADS = 4000
# A row with this many copies is still out of bag for one tree in 55.
MOST_COPIES = 4
TABLE: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class Tree(NamedTuple):
    nodes: Array
    leaves: Array  # each leaf's mean, or its share of each class
    places: Array  # each level's place in its category's order


class Ensemble(BaseEstimator):
    """A subclass's `fit` calls `_read` and then `_grow`. The kernels load when first needed."""

    def __init__(
        self,
        n_estimators: int = 500,
        max_features: float | str | None = "sqrt",
        min_samples_split: int = 11,
        random_state: int | None = None,
        n_jobs: int | None = -1,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_split = min_samples_split
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf

    def _read(self, X: ArrayLike, y: ArrayLike, sample_weight: Any, y_numeric: bool) -> Array:
        """Check the settings and the data, keep the table and its weights, and return `y`."""
        for name, least in {
            "n_estimators": 1,
            "min_samples_split": 2,
            "min_samples_leaf": 1,
        }.items():
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        if self.max_depth is not None:
            check_scalar(self.max_depth, "max_depth", Integral, min_val=1)
        self._encoding = Encoding.of(X)
        table, target = validate_data(
            self, self._encoding.apply(X), y, y_numeric=y_numeric, **TABLE
        )
        weights = _check_sample_weight(sample_weight, table, dtype="f8", ensure_non_negative=True)
        self._columns, self._weights = np.array(table.T, order="C"), weights.copy()
        self._level_starts = self._encoding.level_starts(self.n_features_in_)
        self.max_features_ = self._count_features()
        for lazy in ("_out_of_bag_means", "_rises"):
            self.__dict__.pop(lazy, None)
        return target

    def _grow(self, target: Array, n_classes: int = 0) -> None:
        """`target` holds each row's class number or, with no classes, its value."""
        from analysis.models import binning, trees

        if n_classes > 2**binning.CLASS_BITS:
            raise ValueError(f"y holds {n_classes:,} classes. For a number, use ForestRegressor.")
        self._target = target
        self._origins, weights = _rows_to_draw(self._columns, target, self._weights)
        self._copy_weights = weights
        target, is_regression = target[self._origins], not n_classes
        classes = np.zeros(len(target), np.int64) if is_regression else target
        loads = None
        if is_regression or (weights != 1).any():
            # The grower takes a bin without weight for an empty one.
            loads = np.column_stack(
                [(weights / weights.max()).clip(min=1e-100), target * is_regression]
            )
        # A least size of leaf can put the best allowed cut inside a run of one class.
        merges = not is_regression and self.min_samples_leaf == 1
        columns = self._columns.take(self._origins, axis=1)
        table = binning.bin_table(columns, self._level_starts, classes, merges)
        sizes = self.min_samples_split, self.min_samples_leaf, self.max_depth or len(target)
        settings = trees.Settings(
            max(n_classes, 2), is_regression, self.max_features_, *map(int, sizes)
        )
        categories = np.flatnonzero(np.diff(self._level_starts)) if self._level_starts[-1] else None
        random = check_random_state(self.random_state)
        self._seeds = random.randint(2**63, size=self.n_estimators, dtype=np.uint64)

        def grow(batch: range) -> tuple[list[Any], Array]:
            work, gains = trees.new_workspace(table, settings, loads), np.zeros(len(columns))
            seeds = self._seeds[batch.start : batch.stop]
            return trees.grow_trees(table, categories, loads, settings, seeds, work, gains), gains

        grown = list(self._in_batches(grow))
        self.trees_ = [Tree(*tree) for batch, _ in grown for tree in batch]
        gains = np.sum([gains for _, gains in grown], axis=0).clip(min=0)
        self.feature_importances_ = gains / (gains.sum() or 1.0)

    @property
    def permutation_importances_(self) -> Array:
        """The mean rise in a tree's out-of-bag squared error when a column is shuffled."""
        return self.permutation_rises_.mean(axis=0)

    @property
    def permutation_rises_(self) -> Array:
        """That rise for each tree (rows) and column."""
        check_is_fitted(self)
        return self._rises

    def _new_columns(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        numbers = self._encoding.apply(X, self.n_features_in_)
        return np.array(validate_data(self, numbers, reset=False, **TABLE).T, order="C")

    def _find_leaves(self, t: int, columns: Array, rows: Array | None = None) -> Array:
        from analysis.models.leaves import find_leaves

        rows = np.arange(columns.shape[1], dtype=np.uint32) if rows is None else rows
        tree = self.trees_[t]
        return find_leaves(tree.nodes, tree.places, self._level_starts, columns, rows)

    def _mean_votes(self, columns: Array, rows_of: Callable[[int], Array] | None = None) -> Array:
        """Each row's mean prediction, from the trees that `rows_of` gives it to; NaN if none."""
        from analysis.models.leaves import add_votes

        every_row = np.arange(columns.shape[1], dtype=np.uint32)
        shape = len(every_row), self.trees_[0].leaves.shape[1] + 1

        def vote(batch: range) -> Array:
            totals = np.zeros(shape)
            for t in batch:
                rows = rows_of(t) if rows_of else every_row
                add_votes(self.trees_[t].leaves, self._find_leaves(t, columns, rows), rows, totals)
            return totals

        totals = sum(self._in_batches(vote, len(every_row)), np.zeros(shape))
        return totals[:, :-1] / np.where(totals[:, -1:] > 0, totals[:, -1:], np.nan)

    def _copies(self, t: int) -> Array:
        """How often a tree drew each of `_origins`. That is not stored, but drawn again."""
        from analysis.models.trees import bootstrap

        return bootstrap(self._seeds[t : t + 1].copy(), len(self._origins))

    def _weights_in_bag(self, t: int) -> Array:
        return np.bincount(self._origins, self._copies(t) * self._copy_weights, len(self._target))

    def _out_of_bag(self, t: int) -> Array:
        from analysis.models.leaves import never_drawn

        return never_drawn(self._copies(t), self._origins, len(self._target))

    @cached_property
    def _out_of_bag_means(self) -> Array:
        check_is_fitted(self)
        return self._mean_votes(self._columns, self._out_of_bag)

    @cached_property
    def _rises(self) -> Array:
        truth = self._truth()
        batches = self._in_batches(
            lambda batch: [self._rises_in(t, truth) for t in batch], len(truth)
        )
        return np.vstack(list(batches))

    def _rises_in(self, t: int, truth: Array) -> Array:
        from analysis.models.leaves import squared_error

        tree, rows = self.trees_[t], self._out_of_bag(t)
        rows = rows[self._weights[rows] > 0]
        columns, truth = self._columns.take(rows, axis=1), truth[rows]
        weights = self._weights[rows] / self._weights[rows].sum()

        def error() -> float:
            return squared_error(tree.leaves, self._find_leaves(t, columns), truth, weights)

        intact, rises = error(), np.zeros(len(columns))
        shuffle = np.random.default_rng(self._seeds[t]).permutation(len(rows))
        for j in np.unique(tree.nodes["column"][tree.nodes["column"] >= 0]):
            original = columns[j].copy()
            columns[j] = original[shuffle]
            rises[j] = error() - intact
            columns[j] = original
        # The two-class Brier score counts each error once, not once for each class.
        return rises if truth.shape[1] == 1 else rises / 2

    def _truth(self) -> Array:
        """What a perfect tree would predict for each training row."""
        raise NotImplementedError

    def _in_batches(self, task: Callable[[range], T], rows: float = np.inf) -> Iterator[T]:
        """The task's result for each batch of trees. It sends this many `rows` down each."""
        fitting = CELLS_A_TASK // (len(self._origins) * self.max_features_)
        size, every = (
            np.clip(fitting, FEWEST_TREES_A_TASK, MOST_TREES_A_TASK),
            range(len(self._seeds)),
        )
        batches = [every[start : start + size] for start in every[::size]]
        if rows < ROWS_WORTH_THREADS:
            return map(task, batches)
        run: Any = Parallel(self.n_jobs, require="sharedmem", return_as="generator")
        return run(delayed(task)(batch) for batch in batches)

    def _count_features(self) -> int:
        total, wanted = self.n_features_in_, self.max_features
        if isinstance(wanted, Integral):
            return int(check_scalar(wanted, "max_features", Integral, min_val=1, max_val=total))
        if isinstance(wanted, Real) and 0 < float(wanted) <= 1:
            return max(1, int(float(wanted) * total))
        rules: dict[Any, float] = {"sqrt": np.sqrt(total), "log2": np.log2(total), None: total}
        if wanted not in rules:
            raise ValueError(f"max_features={wanted!r}: give a count, a share, 'sqrt' or 'log2'.")
        return max(1, int(rules[wanted]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _rows_to_draw(columns: Array, target: Array, weights: Array) -> tuple[Array, Array]:
    """The rows that a bootstrap draws from, and the weight of each.

    Small whole weights become copies. The rows are ordered by a hash of their content, so a forest
    is the same however they were ordered, and whether they were repeated or weighted.
    """
    hashes = np.zeros(len(target), np.uint64)
    for values in (target.astype(np.float64), *columns):
        hashes ^= values.view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    order = np.lexsort([weights, hashes]).astype(np.uint32)
    if weights.max() <= MOST_COPIES and (weights % 1 == 0).all():
        rows = np.repeat(order, weights[order].astype(int))
        return rows, np.ones(len(rows))
    rows = order[weights[order] > 0]
    return rows, weights[rows]
