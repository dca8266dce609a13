"""Which areas sway a model, and what it concludes without them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.counties.methods.effects import Model
from analysis.counties.methods.regression import LinearFit

UNCHANGED = ("holds", "no finding")


@dataclass(frozen=True, eq=False)
class Sway:
    """`distance` is Cook's, by area. `before` and `without` are the model's differences, with and
    without the `influential` areas; `changes` says what became of each predictor's conclusion.
    """

    model: Model
    distance: pd.Series
    threshold: float
    influential: list[str]
    before: pd.DataFrame
    without: pd.DataFrame
    changes: pd.Series


def measure_sway(model: Model, fit: LinearFit) -> Sway:
    """Refit without the areas whose Cook's distance is above 4 over the number of areas."""
    area = model.areas.area
    distance = pd.Series(_cooks_distance(fit), sorted(area.unique())).sort_values(ascending=False)
    threshold = 4 / len(distance)
    above = distance.index[distance > threshold]
    spare_rows = min(fit.spare_rows - 3, len(area) // 2)
    influential = list(above[area.value_counts()[above].cumsum() <= spare_rows])
    refit = LinearFit(model.design.rows(~area.isin(influential).to_numpy()))

    before, without = model.differences(fit), model.differences(refit)
    was, now = before["clear"], without["clear"]
    flipped = was & now & (before["estimate"] * without["estimate"] < 0)
    # Dropping the worst-fitted areas narrows any interval, so nothing may become a finding by it.
    verdicts = ["reverses", "holds", "no longer clear"]
    changes = np.select([flipped, was & now, was], verdicts, "no finding")
    return Sway(
        model, distance, threshold, influential, before, without, pd.Series(changes, before.index)
    )


def _cooks_distance(fit: LinearFit) -> np.ndarray:
    """How far the fit moves when all of an area's rows go. statsmodels' own is for one row."""
    moves = np.square(fit.by_area(fit.lifted(-1) * fit.residuals[:, None])).sum(axis=1)
    return moves / (fit.basis.shape[1] * (fit.variance or 1.0))
