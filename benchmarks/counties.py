"""The counties study: accuracy, time, and the same ladder in plain statsmodels and scikit-learn."""

import os
import tempfile
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler
from statsmodels.api import OLS, add_constant
from threadpoolctl import threadpool_limits
from timing import show_ratios, timed

from analysis import counties
from analysis.counties.data.strays import StrayRule
from analysis.counties.methods.ladder import compare_rungs
from analysis.runtime.cache import clear_cache


def compare_models(areas: counties.Areas, seed: int = 0) -> counties.Ladder:
    """The ladder, past the result cache."""
    return counties.Ladder(**vars(compare_rungs.__wrapped__(areas.data, "", 0, seed)))


def simulated(rows: int, width: int, seed: int = 0) -> pd.DataFrame:
    """Correlated, skewed predictors, three flags and a few gaps."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(0, 0.4, (rows, width - 5)) + rng.normal(0, 0.3, (rows, 1))
    values = np.exp(logs + rng.uniform(-2, 8, width - 5))
    values[rng.random(values.shape) < 0.002] = np.nan
    zone, urban = rng.integers(0, 3, rows), logs[:, 0] > 0.6
    signal = logs[:, :8] @ rng.normal(0, 0.3, 8) + 0.2 * urban + rng.normal(0, 0.25, rows)
    table = pd.DataFrame(values).add_prefix("measure ")
    flags = {"north": zone == 0, "coast": zone == 1, "urban": urban}
    return table.assign(tract=np.arange(rows), **flags, crime_rate=30 * np.exp(signal))


def whole_analysis(table: pd.DataFrame) -> list[str]:
    """All that the report computes, with every table written and every plot drawn."""
    clear_cache()
    areas = counties.load(table)
    ladder, exploration = compare_models(areas), counties.explore(areas)
    model = counties.explain(ladder)
    checks = counties.check_model(model)
    tables = [
        part.table() for part in (areas, exploration, ladder, model, checks, checks.influence)
    ]
    plots = [part.plot() for part in (ladder, counties.drop_each(ladder), model, checks)]
    plots += exploration.distribution_plots() + exploration.target_plots() + exploration.heat_maps()
    sections = counties.compare_groups(areas, exploration), counties.compare_years(areas)
    return [part.markdown for part in tables + plots] + [part.evidence() for part in sections]


def peer_ols(X: np.ndarray, y: np.ndarray, new: np.ndarray, used: list[int]) -> tuple:
    fit = OLS(y, add_constant(X[:, used], has_constant="add")).fit()
    return fit.predict(add_constant(new[:, used], has_constant="add")), fit.resid


def peer_backward(X: np.ndarray, y: np.ndarray) -> list[int]:
    """One fit a step: the term with the largest p is the one whose loss suits AIC best."""
    used = list(range(X.shape[1]))
    fit = OLS(y, add_constant(X)).fit()
    while len(used) > 1:
        fewer = np.delete(used, fit.pvalues[1:].argmax()).tolist()
        smaller = OLS(y, add_constant(X[:, fewer])).fit()
        if smaller.aic >= fit.aic:
            break
        used, fit = fewer, smaller
    return used


def peer_net(X: np.ndarray, y: np.ndarray, new: np.ndarray, groups: np.ndarray) -> tuple:
    first, third = np.quantile(X, [0.25, 0.75], axis=0)
    reach = np.where(third > first, 3 * (third - first), np.inf)
    X = np.clip(X, first - reach, third + reach)
    scaler, new = StandardScaler().fit(X), np.clip(new, X.min(axis=0), X.max(axis=0))
    X, new = scaler.transform(X), scaler.transform(new)
    inner = list(GroupKFold(5, shuffle=True, random_state=0).split(X, y, groups))
    net = ElasticNetCV(l1_ratio=0.5, alphas=26, eps=1e-3, cv=inner).fit(X, y / y.std())
    return net.predict(new) * y.std(), y - net.predict(X) * y.std()


def peer_ladder(areas: counties.Areas, folds: np.ndarray) -> np.ndarray:
    """The same eight models, folds, penalties and stray rule. Returns each model's RMSE."""
    table, predicted = areas.values[areas.predictors].to_numpy(), np.empty((8, len(areas)))
    positive, every = np.nanmin(table, axis=0) > 0, list(range(table.shape[1]))
    for fold in np.unique(folds):
        train, test = folds != fold, folds == fold
        levels = StrayRule.learn(table[train]).apply(table)
        logs = np.log(levels, where=positive, out=levels.copy())
        both, y, groups = np.c_[logs, levels[:, positive]], areas.y[train], areas.codes[train]
        X, new = levels[train], levels[test]
        ranked = np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1])).tolist()
        choices = ranked[:1], ranked[:2], every, peer_backward(X, y)
        plain = [*(peer_ols(X, y, new, used) for used in choices), peer_net(X, y, new, groups)]
        logged = [peer_ols(logs[train], np.log(y), logs[test], every)]
        logged += [peer_net(each[train], np.log(y), each[test], groups) for each in (logs, both)]
        smeared = [np.exp(scores) * np.exp(residuals).mean() for scores, residuals in logged]
        predicted[:, test] = [scores for scores, _ in plain] + smeared
    return np.sqrt(np.square(predicted - areas.y).mean(axis=1))


def race(name: str, table: pd.DataFrame) -> None:
    areas, errors = counties.load(table), []
    ladder, ours = compare_models(areas), timed(partial(compare_models, areas), 2)
    # The peer is faster on one thread, and warns when its default iterations run out.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        peer = timed(lambda: errors.append(peer_ladder(areas, ladder.folds)))
    work = f"The ladder, {name}, {len(set(ladder.folds))} folds"
    show_ratios(work, ours.wall, {"statsmodels and scikit-learn": peer.wall})
    gap = np.abs(errors[0] / ladder.scores["cv_rmse"].to_numpy()[1:] - 1)
    print(f"  RMSEs differ by {gap[[0, 1, 2, 3, 5]].max():.0e} for OLS, {gap.max():.1%} for nets")


def accuracy(panel: pd.DataFrame) -> None:
    for year, seeds in [(87, 5), *((year, 1) for year in range(81, 87))]:
        areas = counties.load(panel[panel["year"] == year])
        ladders = [compare_models(areas, seed=seed) for seed in range(seeds)]
        best = np.mean([each.scores.at[each.best, "cv_rmse"] for each in ladders])
        errors = sum(each.scores["cv_rmse"] for each in ladders) / seeds
        named = ", ".join(f"{name} {error:.5f}" for name, error in errors.iloc[-3:].items())
        print(
            f"Leave-one-out RMSE, 19{year}, mean of {seeds}: best {best:.5f}; {named}", flush=True
        )


def main() -> None:
    panel, large = counties.north_carolina(), simulated(3000, 50)
    accuracy(panel)
    tables = {"the panel": panel, "3,000 by 50": large, "30,000 by 50": simulated(30_000, 50, 1)}
    for name, table in tables.items():
        took = timed(partial(whole_analysis, table))
        print(f"Whole analysis with plots, {name}: {took.wall:.1f} s ({took.cpu:.1f} s CPU)")
    for name, table in {
        "1987": panel[panel["year"] == 87],
        "the panel": panel,
        "3,000 by 50": large,
    }.items():
        race(name, table)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CASEBRIEF_CACHE"] = cache
        main()
