"""Fit the three pairwise models. Each is a sum of curves, so each becomes a `Scorer`."""

from dataclasses import replace

import numpy as np

from analysis.models.threads import serial_blas
from analysis.series.methods.background import fit_spread
from analysis.series.methods.kernels import FIRST_MO, NODES, SPATIAL, TEMPORAL
from analysis.series.methods.pairs import PairSample
from analysis.series.methods.scorer import Scorer, centred, rarity_curve

NAIVE_BAYES, LOGISTIC, ADDITIVE = "naive Bayes", "logistic regression", "additive splines"
BINS, SHRINKAGE, MOST_LINKS = 10, 2.0, 20_000
# The splines see a distance's logarithm. Without a floor they would spend their detail on
# differences that mean nothing, such as 1 metre against 10.
FLOORS = {"spatial": 0.05, "temporal": 0.5, "tod": 3, "dow": 1, "TIMERANGE": 1, "narrative": 0.05}
# Past the pairs that were learned from, evidence falls as the square of the distance, and by one
# more for each of these steps: 100 km and two years.
FADING = {SPATIAL: 100, TEMPORAL: 730}


def fit_scorers(pairs: PairSample, seed: int) -> dict[str, Scorer]:
    every, y, weight = _thinned(pairs, seed)
    n_mo = pairs.X.columns.get_loc("TIMERANGE") - FIRST_MO
    matches = FIRST_MO + np.arange(n_mo)
    rarities = matches + n_mo + 1
    learned = np.setdiff1d(np.arange(every.shape[1]), rarities)
    X = every[:, learned]
    floors = np.array([FLOORS.get(name, 0) for name in pairs.X.columns[learned]])
    fits = {
        NAIVE_BAYES: _naive_bayes(X, y, weight),
        LOGISTIC: _logistic(X, y, weight),
        ADDITIVE: _additive(X, y, weight, floors),
    }

    # Rarity only moves evidence from common values to rare ones: centring takes out its mean.
    by_rarity = np.zeros((every.shape[1], len(NODES)))
    for match, rarity in zip(matches, rarities, strict=True):
        by_rarity[rarity] = rarity_curve(_habit(every[:, match], y, weight))
    by_rarity = centred(by_rarity, 0, every[y == 0]).curves
    spread = fit_spread(every[y == 1, SPATIAL], weight[y == 1])

    scorers = {}
    for name, (curves, base) in fits.items():
        scorer = centred(_faded(curves, X), base, X[y == 0])
        whole = by_rarity.copy()
        whole[learned] = scorer.curves
        scorers[name] = replace(scorer, curves=whole, spread=spread, name=name, seed=seed)
    return scorers


def _habit(match: np.ndarray, y: np.ndarray, weight: np.ndarray) -> float:
    """The share of linked pairs that match for a reason, beyond those that would by chance."""
    known = ~np.isnan(match)
    matched = np.bincount(y[known], weight[known] * (match[known] > 0), 2)
    by_chance, linked = (matched + 0.5) / (np.bincount(y[known], weight[known], 2) + 1)
    return (linked - by_chance) / (1 - by_chance)


def _faded(curves: np.ndarray, X: np.ndarray) -> np.ndarray:
    for column, step in FADING.items():
        edge = NODES.searchsorted(max(np.nanmax(X[:, column], initial=0), 1))
        beyond = NODES[edge:]
        fall = 2 * np.log(beyond / beyond[0]) + (beyond - beyond[0]) / step
        curves[column, edge:] = curves[column, edge] - fall
    return curves


def _thinned(pairs: PairSample, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Very many links are sampled in proportion to their weight, which keeps its total."""
    weight, linked = pairs.weight.copy(), pairs.y == 1
    if pairs.linked > MOST_LINKS:
        total = weight[linked].sum()
        draws = np.random.default_rng(seed).multinomial(MOST_LINKS, weight[linked] / total)
        weight[linked] = draws * total / MOST_LINKS
    return pairs.X.to_numpy()[weight > 0], pairs.y[weight > 0], weight[weight > 0]


def _training_odds(y: np.ndarray, weight: np.ndarray) -> float:
    return np.log(weight[y == 1].sum() / weight[y == 0].sum())


def _naive_bayes(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """Each variable's weighted histogram among links, over its histogram among the rest."""
    curves = np.zeros((X.shape[1], len(NODES)))
    for curve, column in zip(curves, X.T, strict=True):
        known = ~np.isnan(column)
        values, labels, weights = column[known], y[known], weight[known]
        totals = np.bincount(labels, weights, minlength=2)
        if not totals.all():
            continue
        edges = _bin_edges(values, weights / totals[labels])
        bins = np.searchsorted(edges, values)
        mass = np.bincount(2 * bins + labels, weights, 2 * len(edges) + 2).reshape(-1, 2)
        # A little of the pooled histogram in each keeps an empty bin's factor finite.
        unlinked, linked = (mass + SHRINKAGE * (mass / totals).mean(axis=1, keepdims=True)).T
        factors = np.log(linked / linked.sum()) - np.log(unlinked / unlinked.sum())
        curve[:] = factors[np.searchsorted(edges, NODES)]
    return curves, 0.0


def _bin_edges(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Bins of about equal weight, split midway between two values so that none is empty."""
    distinct = np.unique(values)
    if len(distinct) <= BINS:
        return (distinct[:-1] + distinct[1:]) / 2
    shares = np.arange(1, BINS) / BINS
    tops = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    at = np.unique(np.searchsorted(distinct, tops))
    at = at[at < len(distinct) - 1]
    return distinct[at] + (distinct[at + 1] - distinct[at]) / 2


def _logistic(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """Straight lines, with just enough ridge to stay finite if the classes separate."""
    from sklearn.linear_model import LogisticRegression

    masked = np.ma.masked_invalid(X)
    mean, spread = masked.mean(axis=0).filled(0), masked.std(axis=0).filled(0)
    spread[spread < 1e-9] = np.inf
    model = LogisticRegression(C=100, solver="newton-cholesky", tol=1e-8)
    with serial_blas():
        model.fit(np.nan_to_num((X - mean) / spread), y, sample_weight=weight)
    curves = (model.coef_[0] / spread)[:, None] * (NODES - mean[:, None])
    return curves, model.intercept_[0] - _training_odds(y, weight)


def _additive(
    X: np.ndarray, y: np.ndarray, weight: np.ndarray, floors: np.ndarray
) -> tuple[np.ndarray, float]:
    from analysis.models import AdditiveLogistic

    model = AdditiveLogistic().fit(X + floors, y, sample_weight=weight)
    curves = model.contributions(NODES[:, None] + floors)
    return np.ascontiguousarray(curves.T), model.intercept_ - _training_odds(y, weight)
