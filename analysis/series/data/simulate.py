"""A simulated city's crimes and offenders, in the layout of the usual files."""

import numpy as np
import pandas as pd

from analysis.runtime.seeds import derive_seed

MO_SHARES = {
    "MO1": {"house": 0.45, "flat": 0.25, "shop": 0.15, "garage": 0.1, "office": 0.05},
    "MO2": {"front door": 0.35, "back door": 0.3, "window": 0.3, "roof": 0.05},
    "MO3": {"forced": 0.4, "unlocked": 0.25, "glass broken": 0.2, "key": 0.1, "drilled": 0.05},
}


def simulate(seed: int = 0, crimes: int = 600) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A year of burglaries. An offender keeps to an area, a spell, an hour and some habits.

    Parameters
    ----------
    seed : int
    crimes : int

    Returns
    -------
    tuple of DataFrame
        The crimes, and the offenders of the solved ones.
    """
    random = np.random.default_rng(derive_seed(seed, "series sample"))
    sizes = np.minimum(random.zipf(2.3, crimes), 12)
    who = random.permutation(np.repeat(np.arange(crimes), sizes)[:crimes])
    districts = random.uniform(5000, 25_000, (12, 2))
    homes = random.choice(districts, crimes) + random.normal(0, 1800, (crimes, 2))
    x, y = (homes[who] + random.normal(0, 1, (crimes, 2)) * random.lognormal(6, 1, (crimes, 1))).T
    day = (random.uniform(0, 365, crimes)[who] + 12 * random.standard_t(2, crimes)) % 365 // 1
    hour = (random.uniform(0, 24, crimes)[who] + random.normal(0, 3, crimes)) % 24
    width = random.lognormal(1, 1.3, crimes) * (random.random(crimes) < 0.6)
    start = 24 * day + hour - width * random.random(crimes)

    ids = np.char.add("SIM-", np.arange(1, crimes + 1).astype(str))
    table = pd.DataFrame({"crimeID": ids, "X": x.round(1), "Y": y.round(1)})
    for end, hours in {"FROM": start, "TO": start + width}.items():
        stamps = np.datetime64("2023-01-01T00:00") + (60 * hours).astype("timedelta64[m]")
        table[[f"DATE_{end}", f"TIME_{end}"]] = np.char.partition(stamps.astype(str), "T")[:, ::2]
    for name, shares in MO_SHARES.items():
        habit, whim = random.choice(list(shares), (2, crimes), p=list(shares.values()))
        table[name] = np.where(random.random(crimes) < 0.6, habit[who], whim)
        table[name] = table[name].mask(random.random(crimes) < 0.03)

    solved = (random.random(crimes) < 0.7)[who] & (random.random(crimes) < 0.9)
    helped = solved & (random.random(crimes) < 0.15)[who] & (random.random(crimes) < 0.7)
    people = np.char.add("SIM-O", np.r_[who[solved], crimes + who[helped]].astype(str))
    return table, pd.DataFrame({"offenderID": people, "crimeID": np.r_[ids[solved], ids[helped]]})
