"""The estimators beside R, scikit-learn and adelie: estimators.py [TASK]...

The tasks are forest, binary, classes, regression, houses, path and holdouts.
"""

import inspect
import json
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import DATA, ROOT, run, self_timed, show_ratios, timed

from analysis.models import Forest, ForestRegressor, PenalizedLogistic
from analysis.models.holdout import draw_holdouts, predict_held_out

HERE, TRAIN = ROOT / "benchmarks", DATA / "linkage_train.csv"
# Rows, columns and trees.
SHAPES = {"small": (1000, 10, 1000), "wide": (1000, 2000, 200), "tall": (300_000, 10, 10)}
R_HOLDOUTS = 5


def in_r(*arguments: object) -> dict[str, float]:
    """R times itself, so that its start-up and its reading aren't counted."""
    return json.loads(run("Rscript", HERE / "estimators.R", *arguments).output.splitlines()[-1])


def load(path: Path) -> tuple[Any, Any]:
    table = pd.read_csv(path)
    return table.drop(columns="y").to_numpy(), table["y"].to_numpy()


def out_of_bag_error(forest: Any, y: np.ndarray) -> float:
    """The mean squared error, or the Brier score, over the rows that some tree left out."""
    if hasattr(forest, "oob_prediction_"):
        predicted, truth = forest.oob_prediction_[:, None], y[:, None]
    else:
        predicted, truth = forest.oob_decision_function_, y[:, None] == forest.classes_
    voted = np.nan_to_num(predicted).any(axis=1)  # scikit-learn gives the others zeros.
    return float(np.square(predicted - truth)[voted].sum(axis=1).mean())


def compare_forests(work: str, task: str, table: pd.DataFrame, trees: int, mtry: int) -> None:
    """Each side fits and predicts out of bag, as ranger does by default."""
    X, y = table.drop(columns="y"), table["y"].to_numpy()
    ours = (ForestRegressor if task == "regression" else Forest)(trees, mtry, random_state=0)
    peer = (RandomForestRegressor if task == "regression" else RandomForestClassifier)(
        trees,
        max_features=mtry,
        min_samples_split=ours.min_samples_split,
        oob_score=True,
        n_jobs=-1,
    )
    coded = X.apply(lambda column: column.factorize()[0] if column.dtype == "str" else column)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        ranger = in_r(task, Path(folder, "table.csv"), trees, mtry)
    peers = {"ranger": ranger["cpu"], "scikit-learn": timed(lambda: peer.fit(coded, y)).cpu}
    took = timed(lambda: out_of_bag_error(ours.fit(X, y), y), repeats=2)
    show_ratios(f"{work}, {len(X):,} by {X.shape[1]:,}, {trees} trees (CPU)", took.cpu, peers)
    errors = out_of_bag_error(ours, y), ranger["error"], out_of_bag_error(peer, y)
    print("  Squared error out of bag, in that order:", *(f"{each:.4g}" for each in errors))


def on_shapes(task: str, n_classes: int = 0) -> None:
    for name, (rows, columns, trees) in SHAPES.items():
        if n_classes:
            options = {"n_informative": 6, "n_classes": n_classes, "flip_y": 0.1}
            X, y = make_classification(rows, columns, **options, random_state=0)
        else:
            X, y = make_friedman1(rows, columns, noise=1, random_state=0)
        work = f"{n_classes} classes, {name}" if n_classes else f"Regression, {name}"
        table = pd.DataFrame(X).assign(y=y)
        compare_forests(work, task, table, trees, int(np.sqrt(columns)))


def forest() -> None:
    compare_forests("The linkage data", "classes", pd.read_csv(TRAIN), 1000, 2)


def binary() -> None:
    on_shapes("classes", 2)


def classes() -> None:
    on_shapes("classes", 5)


def regression() -> None:
    on_shapes("regression")


def houses() -> None:
    table = pd.read_csv(DATA / "housing" / "realestate-train.csv").rename(columns={"price": "y"})
    for columns in (table.select_dtypes("number"), table):
        compare_forests("House prices", "regression", columns, 1000, 3)


def sklearn_path(X: Any, y: Any) -> Any:
    """scikit-learn's elastic net on the same penalties as ours."""
    penalties = PenalizedLogistic(0.75, cv=2).fit(X, y).path_.penalties
    search = LogisticRegressionCV(
        Cs=1 / (len(y) * penalties), l1_ratios=[0.75], solver="saga", cv=10, scoring="neg_log_loss"
    )
    return make_pipeline(StandardScaler(), search)


def path() -> None:
    X, y = load(TRAIN)
    saga = sklearn_path(X, y)
    adelie = ["uv", "run", "-q", "--isolated", "--no-project", "--with=adelie,psutil", "python"]
    peers = {
        "cv.glmnet": in_r("path", TRAIN)["cpu"],
        "adelie": self_timed([*adelie, HERE / "estimators_adelie.py", TRAIN]).cpu,
        "scikit-learn": timed(lambda: saga.fit(X, y)).cpu,
    }
    ours = timed(lambda: PenalizedLogistic(0.75).fit(X, y), repeats=3)
    show_ratios("10-fold logistic path (CPU)", ours.cpu, peers)


def holdouts() -> None:
    X, y = load(TRAIN)
    held_out, _ = draw_holdouts(y, repeats=25, size=500, seed=1)
    uncached, models = inspect.unwrap(predict_held_out), (PenalizedLogistic(0.75), Forest(1000, 2))
    ours = timed(lambda: [uncached(model, X, y, held_out, 1) for model in models])
    theirs = in_r("holdouts", TRAIN, R_HOLDOUTS)
    for clock in ("wall", "cpu"):
        peers = {f"R, scaled from {R_HOLDOUTS} repeats,": theirs[clock] * 25 / R_HOLDOUTS}
        show_ratios(f"Problem 3b ({clock})", getattr(ours, clock), peers)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # Load the compiled kernels first; reports.py counts compiling in its first-run figure.
    sample = make_classification(100, 4, random_state=0)
    for model in (Forest(1), PenalizedLogistic(penalty=0.1)):
        model.fit(*sample).predict(sample[0])
    tasks = (forest, binary, classes, regression, houses, path, holdouts)
    by_name = {task.__name__: task for task in tasks}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
