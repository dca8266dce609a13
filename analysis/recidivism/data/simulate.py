"""A simulated stand-in for the Quebec co-offending data, with its layout and its flaws."""

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.runtime.seeds import derive_seed

MONTHS = np.arange("2003-01", "2011-01", dtype="datetime64[M]")
OFFENCES = np.array([1430, 2133, 2120, 9230, 4140, 3410, 1627, 2170, 2160, 1610, 4240, 2156])
# At 540,000 people, these give about the Quebec data's rows, links and largest component.
MONTHLY_RISK, REPEATED, MISTYPED = 0.0135, 0.345, 0.003
IN_COMPANY, IN_COMPANY_AGAIN, REGIONS = 0.151, 0.32, 3


def simulate(
    seed: int = 0,
    people: int = 36_000,
    effect: float = 0.8,
    drift: float = 0.0,
    demographics: float = 1.0,
    frailty: float = 0.0,
) -> pd.DataFrame:
    """Eight years of arrests, month by month, in the layout of the Quebec data.

    With `effect`, `drift`, `demographics` and `frailty` all 0, re-arrest in a cohort is chance.

    Parameters
    ----------
    seed : int
        Drives every draw.
    people : int
        How many are ever arrested.
    effect : float
        Moves a person's log risk, times the log of one plus their last companions' earlier links.
    drift : float
        Moves it too, times the years from the middle of the period.
    demographics : float
        Scales the higher risk of the young and of men.
    frailty : float
        The spread of an unrecorded personal log risk, which only a person's own history reveals.

    Returns
    -------
    pandas.DataFrame
        A table for `load`.

    Examples
    --------
    >>> simulate(people=300)["NoUnique"].nunique()
    300
    """
    random = np.random.default_rng(derive_seed(seed, "arrest sample"))
    entry = random.integers(len(MONTHS), size=people)
    age = 12 + random.gamma(2.0, 8.0, people).clip(max=70).astype(int)
    male = random.random(people) < 0.79
    town = (max(people // 450, 2) ** random.random(people)).astype(int)
    personal = demographics * (0.5 * (male - 0.79) - 0.025 * (age - 28))
    personal += np.random.default_rng(derive_seed(seed, "frailty")).normal(0, frailty, people)
    arrests, links, standing, last = np.zeros((4, people))
    months, n_events = [], 0
    for month, start in enumerate(MONTHS):
        log_risk = personal + effect * standing + drift * (month - len(MONTHS) / 2) / 12
        risk = MONTHLY_RISK * np.exp(log_risk) * arrests.clip(max=6) * 0.98 ** (month - last)
        held = np.flatnonzero((entry == month) | (random.random(people) < risk.clip(max=0.2)))
        held, event = _form_groups(held, town[held], links[held], random)
        companions = np.bincount(event)[event] - 1
        standing[held] = np.log1p(np.bincount(event, links[held])[event] - links[held])
        links[held] += companions
        arrests[held] += 1
        last[held] = month
        length = ((start + np.timedelta64(1, "M")).astype("datetime64[D]") - start).astype(int)
        day = start.astype("datetime64[D]") + random.integers(length, size=len(held))[event]
        months.append((held, n_events + event, day))
        n_events += len(held)

    person, event, day = map(np.concatenate, zip(*months, strict=True))
    born = 2003 + entry // 12 - age
    return _as_quebec(person, event, day, born[person], male[person], town[person], random)


def _form_groups(
    held: Array, town: Array, links: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    """Line up a month's arrests by region and roughly by town, and cut them into events."""
    alone = random.random(len(held)) > np.where(links > 0, IN_COMPANY_AGAIN, IN_COMPANY)
    order = np.lexsort((random.normal(np.log(town), 0.2), town % REGIONS, alone))
    sizes = 1 + random.zipf(3.0, len(held)).clip(max=25)
    opens = alone[order] | np.isin(np.arange(len(held)), np.cumsum(sizes))
    opens |= np.diff(town[order] % REGIONS, prepend=-1) != 0
    return held[order], np.cumsum(opens) - 1


def _as_quebec(
    person: Array,
    event: Array,
    day: Array,
    born: Array,
    male: Array,
    town: Array,
    random: np.random.Generator,
) -> pd.DataFrame:
    _, first, event = np.unique(event, return_index=True, return_inverse=True)
    which, dates = pd.factorize(pd.DatetimeIndex(day))
    year, place = dates.year.to_numpy()[which], town[first][event]
    young = np.bincount(event, year - born < 18).astype(int)

    def offences(share: float) -> Array:
        codes = OFFENCES[(len(OFFENCES) * random.random(len(first)) ** 2).astype(int)].astype(str)
        return np.where(random.random(len(first)) < share, codes, " ")[event]

    table = pd.DataFrame(
        {
            "NoUnique": person + 1,
            "Naissance": np.where(random.random(len(born)) < MISTYPED, 1007, born),
            "SEXE": np.where(male, "M", "F"),
            "SeqE": event + 1,
            "dateInf": dates.strftime("%Y%m%d")[which],
            **{f"NCD{n + 1}": offences(share) for n, share in enumerate([1, 0.2, 0.05, 0.01])},
            "MUN": 10_000 + 5 * place,
            "ED1": np.where(event % 50 == 0, " ", (1 + place % 17).astype(str)),
            "Jeunes": young[event],
            "Adultes": (np.bincount(event) - young)[event],
            "Date": pd.Index([f"{at.month}/{at.day}/{at.year}" for at in dates])[which],
            "annee": year,
        }
    )
    copies = 1 + (random.random(len(table)) < REPEATED)
    return table.loc[table.index.repeat(copies)].reset_index(drop=True)
