"""Results for the contract in tests/test_results.py."""

import pandas as pd
from sklearn.linear_model import LogisticRegression

from analysis import recidivism


def results(table, horizon_days):
    records = recidivism.load(table)
    first, second = (recidivism.follow(records, number, horizon_days) for number in (1, 2))
    features = recidivism.build_features(first)
    fit = recidivism.evaluate(features, {"logistic": LogisticRegression(C=0.1)}, folds=2)
    return [
        recidivism.audit(first, second),
        recidivism.build_network(records),
        recidivism.rearrests(first, second),
        recidivism.findings(recidivism.audit(first), fit),
        features,
        fit,
        recidivism.try_later_years(fit),
        recidivism.importance(fit),
        recidivism.naive_design(fit),
        recidivism.errors_by_group(fit, "self", "logistic"),
    ]


def usual():
    return [*results(recidivism.simulate(people=6000), 730), *tiny()]


def tiny():
    dates = ["2020-01-01", "2020-01-01", "2020-03-01"]
    table = pd.DataFrame({"person": ["a", "b", "c"], "date": dates})
    return [
        *results(table.assign(event=["x", "x", "y"]), 30),
        *results(table.assign(event=["x", "y", "z"]), 30),
    ]
