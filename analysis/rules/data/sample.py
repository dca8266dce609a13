"""A simulated complaints export, for when there is no real one."""

import numpy as np
import pandas as pd

from analysis.runtime.seeds import derive_seed

BOROUGHS = {"NORTHSIDE": 0.3, "HARBOUR": 0.25, "OLD TOWN": 0.2, "EASTFIELD": 0.18, "HILLS": 0.07}
OFFENCES = {
    "THEFT": 0.3,
    "ASSAULT": 0.2,
    "HARASSMENT": 0.17,
    "CRIMINAL DAMAGE": 0.12,
    "BURGLARY": 0.08,
    "ROBBERY": 0.06,
    "FRAUD": 0.04,
    "DRUNK DRIVING": 0.02,
    "PICKPOCKETING": 0.01,
}
FELONIES = ("BURGLARY", "ROBBERY", "FRAUD")


def simulate(seed: int = 0, rows: int = 20_000) -> pd.DataFrame:
    """Six years of complaints whose columns are independent, but for a few planted patterns.

    Drunk driving favours nights and Saturdays, pickpocketing the old town, and burglary mornings.
    Some fraud is stamped 1 January, 00:01.

    Parameters
    ----------
    seed, rows : int

    Returns
    -------
    DataFrame
    """
    random = np.random.default_rng(derive_seed(seed, "complaints"))
    offence = random.choice(list(OFFENCES), rows, p=list(OFFENCES.values()))
    borough = random.choice(len(BOROUGHS), rows, p=list(BOROUGHS.values()))
    day = np.datetime64("2018-01-01") + random.integers(0, 2191, rows)
    minute = random.integers(0, 1440, rows)

    def some(name: str, share: float) -> np.ndarray:
        return (offence == name) & (random.random(rows) < share)

    minute = np.where(some("DRUNK DRIVING", 0.6), minute // 4, minute)
    minute = np.where(some("BURGLARY", 0.2), 360 + minute // 4, minute)
    day = np.where(some("DRUNK DRIVING", 0.25), np.busday_offset(day, 0, "forward", "Sat"), day)
    borough[some("PICKPOCKETING", 0.5)] = list(BOROUGHS).index("OLD TOWN")
    unknown = some("FRAUD", 0.15)
    day[unknown], minute[unknown] = day[unknown].astype("datetime64[Y]"), 1
    columns = {
        "date": day.astype(str),
        "time": [f"{at // 60:02}:{at % 60:02}" for at in minute.tolist()],
        "offence": offence,
        "level": np.where(np.isin(offence, FELONIES), "FELONY", "MISDEMEANOR"),
        "borough": np.array(list(BOROUGHS))[borough],
        "precinct": 10 * (borough + 1) + random.integers(0, 3, rows),
    }
    return pd.DataFrame(columns)
