import numpy as np
import pandas as pd

from analysis import counties
from analysis.tables.boundaries import Boundaries


def towns(rows=60, width=4, seed=0):
    """A table whose rate depends on x0, x1 and coast, and on nothing else."""
    rng = np.random.default_rng(seed)
    logs, coast = rng.normal(0, 0.5, (rows, width)), rng.integers(0, 2, rows)
    table = pd.DataFrame(20 * np.exp(logs)).add_prefix("x")
    signal = 0.8 * logs[:, 0] - 0.5 * logs[:, 1] + 0.3 * coast
    rate = 50 * np.exp(signal + rng.normal(0, 0.15, rows))
    return table.assign(town=[f"Town {n}" for n in range(rows)], coast=coast, rate=rate)


def squares(**labels):
    """Shapes in rows of six, one for each label."""
    table, square = (
        pd.DataFrame(labels).astype(str),
        np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]),
    )
    return Boundaries("map", [[square + [at % 6, at // 6.0]] for at in table.index], table)


def results(areas):
    ladder, exploration = counties.compare_models(areas, folds=3), counties.explore(areas)
    model = counties.explain(ladder)
    checks = counties.check_model(model)
    found = [areas, ladder, exploration, model, model.regression, checks, checks.influence]
    found += [counties.compare_groups(areas, exploration), counties.drop_each(ladder)]
    return [*found, counties.compare_years(areas), counties.map_areas(areas, ladder)]


def usual():
    table = pd.concat([towns(30, seed=year).assign(year=year) for year in (2020, 2021, 2022)])
    return results(counties.load(table, "rate", boundaries=squares(town=table["town"].unique())))


def tiny():
    return results(counties.load(towns(10)[["x3", "rate"]], "rate"))
