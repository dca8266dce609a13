"""Lift for each place in each period of the day."""

import numpy as np
import pandas as pd

from analysis.rules.data.baskets import Baskets
from analysis.rules.data.choices import OF_TIME
from analysis.rules.data.items import NATURAL_ORDER
from analysis.rules.methods.measures import lift_interval, q_values
from analysis.rules.methods.rule import Rule
from analysis.rules.methods.screening import strict_p
from analysis.runtime.cache import cached

MOST_PLACES = 25


@cached
def place_lifts(baskets: Baskets, kind: str) -> pd.DataFrame:
    """The lift, low, high and q-value of each period in the largest places, by place and period."""
    places, periods = baskets.codes(kind), baskets.codes(OF_TIME)
    known = (places >= 0) & (periods >= 0)
    if not known.any():
        return pd.DataFrame()
    rows = pd.Series(baskets.weights[known]).groupby([places[known], periods[known]]).sum()
    name = baskets.labels.__getitem__
    table = rows.unstack(fill_value=0).rename(index=name, columns=name)
    table = table[sorted(table.columns, key=lambda period: NATURAL_ORDER.get(period, 0))]
    by_place, by_period = table.sum(axis=1), table.sum()

    cells = pd.MultiIndex.from_product([by_place.nlargest(MOST_PLACES).index, table.columns])
    rules = [
        Rule((place,), period, table.at[place, period], by_place[place], by_period[period])
        for place, period in cells
    ]
    p, effects = strict_p(rules, baskets)
    counts = np.array([(*rule[2:], by_period.sum()) for rule in rules]).T
    lift, low, high = lift_interval(*counts / effects)
    return pd.DataFrame({"lift": lift, "low": low, "high": high, "q": q_values(p, len(p))}, cells)
