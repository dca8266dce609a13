"""How much worse the predictions get when each predictor is dropped."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.fitting import Rung
from analysis.counties.methods.regression import LEVEL
from analysis.counties.methods.validation import fits, rmse, rmse_error
from analysis.models.folds import Rows, splits
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached


@cached
@serial_blas()
def cost_of_dropping(areas: AreaTable, rung: Rung, folds: Rows, seed: int) -> pd.DataFrame:
    """Each predictor's rise in RMSE and its standard error, largest first.

    A rise is clear if it passes Bonferroni's bar for the number of predictors.
    """
    sources = np.array([term.columns[0] for term in rung.terms])
    dropped = [np.flatnonzero(sources == name) for name in areas.predictors]
    predicted = np.empty((len(dropped) + 1, len(areas)))
    for _, fit, test, columns in fits(areas, [rung], splits(folds), seed):
        weights = np.vstack([fit.weights, fit.without(dropped)])
        predicted[:, test] = rung.response.predict(*fit.scores(columns, weights))
    (full, *others), codes = predicted - areas.y, areas.codes
    rows = [(rmse(each) - rmse(full), rmse_error(codes, each, full)) for each in others]
    changes = pd.DataFrame(rows, areas.predictors, ["change", "se"])
    # An unused predictor's change is rounding error, which must not count as a rise.
    changes = changes.mask(changes.abs() < 1e-9 * rmse(full), 0.0)
    bar = NormalDist().inv_cdf(1 - LEVEL / 2 / len(changes))
    changes["clear"] = changes["change"] > bar * changes["se"]
    return changes.sort_values("change", ascending=False)
