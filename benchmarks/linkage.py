"""Whether the test file's estimated offset should be applied: linkage.py [RUNS]

Each run fits the entry to half of the training file, and shifts the other half in known ways.
"""

import sys

import numpy as np
import pandas as pd
from timing import DATA
from worlds.linkage import SHIFTS

from analysis import linkage
from analysis.models import AdditiveLogistic
from analysis.models.metrics import log_losses


def one_run(pairs: pd.DataFrame, seed: int) -> list[dict[str, object]]:
    random = np.random.default_rng(seed)
    in_training = random.random(len(pairs)) < 0.5
    train, rows = pairs[in_training], []
    model = AdditiveLogistic().fit(train.drop(columns="y"), train["y"])
    for name, shift in SHIFTS.items():
        test = shift(pairs[~in_training], random)
        data = linkage.load(train, test.drop(columns="y"))
        p = model.predict_proba(data.test)[:, 1]
        found = linkage.measure_shift(data, p)
        plain = log_losses(test["y"], p).mean()
        change = log_losses(test["y"], found.adjusted).mean() / plain - 1
        figures = {"offset": found.offset.value, "announced": found.offset_is_clear}
        changes = {
            "always, %": 100 * change,
            "if announced, %": 100 * change * found.offset_is_clear,
        }
        rows.append({"shift": name, **figures, **changes})
    return rows


if __name__ == "__main__":
    pairs = pd.read_csv(DATA / "linkage_train.csv")
    runs = range(int(sys.argv[1]) if sys.argv[1:] else 20)
    results = pd.DataFrame([row for seed in runs for row in one_run(pairs, seed)])
    print("The estimate, how often it is announced, and the change in log-loss from applying it")
    print(results.groupby("shift", sort=False).agg(["mean", "sem"]).round(2).to_string())
