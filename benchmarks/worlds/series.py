"""Cities whose offenders are known, and the real burglaries with some of theirs hidden."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analysis import series

from . import Trial

DATA = Path(os.getenv("CASEBRIEF_DATA") or Path(__file__).resolve().parents[2] / "data")
BURGLARIES = DATA / "cooffending" / "burglaries.csv"
NEW_YEAR = np.datetime64("2023-01-01")

# The crimes, and every crime's offenders.
World = tuple[pd.DataFrame, pd.DataFrame]


def city(seed: int, offenders: int = 900, spread: float = 500, longest: int = 15) -> World:
    """Offenders live `spread` metres around 12 centres, and keep to an area, a spell and habits."""
    random = np.random.default_rng(seed)
    sizes = np.minimum(random.zipf(2, offenders), longest)
    who = random.permutation(np.repeat(np.arange(offenders), sizes))
    n, centres = len(who), random.uniform(5000, 25_000, (12, 2))
    homes = random.choice(centres, offenders) + random.normal(0, spread, (offenders, 2))
    x, y = (homes[who] + random.normal(0, 400, (n, 2))).T
    days = (random.uniform(0, 365, offenders)[who] + random.normal(0, 20, n)) % 365
    crimes = pd.DataFrame({"crime_id": [f"C{at}" for at in range(n)], "X": x, "Y": y})
    crimes["date"] = (NEW_YEAR + days.astype(int)).astype(str)
    for name in ("MO1", "MO2"):
        habit, whim = random.integers(6, size=offenders)[who], random.integers(6, size=n)
        crimes[name] = np.where(random.random(n) < 0.5, habit, whim).astype(str)
    names = [f"O{each}" for each in who]
    return crimes, pd.DataFrame({"offender_id": names, "crime_id": crimes["crime_id"]})


def busy_corners(seed: int, n: int = 600) -> pd.DataFrame:
    """No series: half the crimes are at a few addresses, each with its own MO. The summer is busy,
    and a tenth of the dates are put down as the first of the month."""
    random = np.random.default_rng(seed)
    addresses = random.uniform(5000, 15_000, (n, 2))
    at = np.where(random.random(n) < 0.5, random.zipf(1.5, n) % 40, np.arange(n))
    days = NEW_YEAR + (365 * random.beta(2, 2, n)).astype(int)
    days = np.where(random.random(n) < 0.1, days.astype("datetime64[M]"), days)
    mo = np.where(random.random(n) < 0.8, at % 25, random.integers(25, size=n)).astype(str)
    x, y = addresses[at].T
    return pd.DataFrame({"X": x, "Y": y, "date": days.astype(str), "MO1": mo})


def burglaries(seed: int = 0, path: Path = BURGLARIES) -> World:
    """The rows in a random order, with a unit of X and Y taken as 300 km."""
    rows = pd.read_csv(path).sample(frac=1, random_state=seed)
    rows[["X", "Y"]] *= 300_000
    crimes = rows.drop_duplicates("crime_id").drop(columns="offender_id")
    return crimes, rows[["offender_id", "crime_id"]]


def hidden_ids(world: World, how: str, seed: int) -> pd.Series:
    crimes, offenders = world
    random, ids = np.random.default_rng([seed, 1]), crimes["crime_id"]
    groups = series.read_offenders(offenders, series.read_crimes(crimes)).groups
    never_caught = (random.random(groups.max() + 1) < 0.4)[groups]
    ways = {
        "all": np.ones(len(ids), bool),
        "40% of crimes": random.random(len(ids)) < 0.4,
        "40% of offenders": never_caught,
        "offenders and crimes": never_caught | (random.random(len(ids)) < 0.3),
        "May and June": crimes["date"] >= "2020-05",
    }
    return ids[ways[how]]


def study(world: World, how: str, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """candidates.csv and links.csv with some crimes hidden, and whether each row is `right`."""
    table, offenders = world
    caught = offenders[~offenders["crime_id"].isin(hidden_ids(world, how, seed))]
    crimes = series.read_crimes(table)
    known = series.read_offenders(caught if len(caught) else None, crimes)
    scorer = series.fit_models(crimes, known, series.make_pairs(crimes, known)).scorer
    leads = series.rank_candidates(crimes, known, scorer).frame
    links = series.link_probabilities(series.compare_unsolved(crimes, known, scorer)).links

    by = offenders.groupby("crime_id")["offender_id"].agg(set).to_dict()
    named = (
        [set(names.split("; ")) for names in leads["offenders"]]
        if known
        else map(by.get, leads["crimes"])
    )
    leads["right"] = [
        bool(by[crime] & who) for crime, who in zip(leads["crime"], named, strict=True)
    ]
    pairs = zip(links["crime_1"], links["crime_2"], strict=True)
    links["right"] = [bool(by[one] & by[other]) for one, other in pairs]
    return leads, links


def overstatement(rows: pd.DataFrame) -> float:
    """The most by which a tenth-wide band of 50 rows or more overstates its chance."""
    bands = (rows["probability"] - rows["right"]).groupby(rows["probability"] // 0.1)
    return float(np.max(bands.mean()[bands.size() >= 50].to_numpy(), initial=-1))


def brier(leads: pd.DataFrame) -> float:
    first = leads[leads["rank"] == 1]
    return float(((first["probability"] - first["right"]) ** 2).mean())


def share_likely(leads: pd.DataFrame) -> float:
    return float((leads["probability"][leads["rank"] == 1] > 0.5).mean())


def _overstates(leads: pd.DataFrame, links: pd.DataFrame) -> float:
    return max(map(overstatement, (leads, leads[leads["rank"] == 1], links))) > 0.1


def _run(make: Callable[[int], World], how: str, measure: Callable[..., float], seed: int) -> float:
    return measure(*study(make(seed), how, seed))


def validation(world: World) -> series.Validation:
    crimes = series.read_crimes(world[0])
    known = series.read_offenders(world[1], crimes)
    models = series.fit_models(crimes, known, series.make_pairs(crimes, known))
    return series.validate(crimes, known, models)


def _says_beats(shuffled: bool, seed: int) -> bool:
    crimes, offenders = city(seed, 150 if shuffled else 400, spread=3000)
    if shuffled:
        offenders["crime_id"] = np.random.default_rng(seed).permutation(offenders["crime_id"])
    return "**beat " in validation((crimes, offenders)).summary()


def _without_offenders(make: Callable[[int], pd.DataFrame], claim: str, seed: int) -> bool:
    crimes = series.read_crimes(make(seed))
    if claim == "raised":
        return bool(series.near_repeats(crimes, permutations=199, seed=seed).figures()["raised"])
    known = series.read_offenders(None, crimes)
    scorer = series.fit_models(crimes, known, series.make_pairs(crimes, known)).scorer
    posterior = series.link_probabilities(series.compare_unsolved(crimes, known, scorer))
    return posterior.figures()["series"] > 0


def _small_city(seed: int) -> pd.DataFrame:
    return city(seed, 250, spread=3000)[0]


WORLDS: dict[str, Callable[[int], World]] = {
    "dense city": city,
    "sparse city": partial(city, spread=3000),
}
if BURGLARIES.is_file():
    WORLDS["real burglaries"] = burglaries

TRIALS = [
    Trial(
        "a probability is the chance of being right",
        f"{name}, {how} hidden",
        "some band of leads or links overstates by over 0.10",
        partial(_run, make, how, _overstates),
        runs=5,
        at_most=0.05,
    )
    for name, make in WORLDS.items()
    for how in ("all", "40% of offenders", "offenders and crimes")
]
TRIALS += [
    Trial(
        "a lead is more likely than not",
        f"{name}, only strangers",
        "crimes with such a lead",
        partial(_run, make, "40% of offenders", lambda leads, _: share_likely(leads)),
        runs=5,
        at_most=0.02,
    )
    for name, make in WORLDS.items()
]
TRIALS += [
    Trial(
        "the splines beat a rival",
        "shuffled offenders",
        "said",
        partial(_says_beats, True),
        20,
        2,
        at_most=0.05,
    ),
    Trial(
        "the splines beat a rival",
        "sparse city",
        "said",
        partial(_says_beats, False),
        10,
        at_least=0.8,
    ),
    Trial(
        "there is a candidate series",
        "busy corners",
        "said",
        partial(_without_offenders, busy_corners, "series"),
        40,
        3,
        at_most=0.05,
    ),
    Trial(
        "there is a candidate series",
        "sparse city",
        "said",
        partial(_without_offenders, _small_city, "series"),
        10,
        1,
        at_least=0.9,
    ),
    Trial(
        "risk is raised nearby",
        "busy corners",
        "said",
        partial(_without_offenders, busy_corners, "raised"),
        200,
        at_most=0.05,
    ),
    Trial(
        "risk is raised nearby",
        "sparse city",
        "said",
        partial(_without_offenders, _small_city, "raised"),
        20,
        2,
        at_least=0.9,
    ),
]
if BURGLARIES.is_file():
    TRIALS += [
        Trial(
            "a probability is not timid",
            f"real burglaries, {how} hidden",
            "the first lead's Brier score",
            partial(_run, burglaries, how, lambda leads, _: brier(leads)),
            runs=5,
            at_most=bound,
        )
        for how, bound in {"40% of crimes": 0.105, "May and June": 0.041}.items()
    ]
    TRIALS += [
        Trial(
            "the likeliest links are true",
            "real burglaries, all hidden",
            f"true links in the best {top:,}",
            partial(_run, burglaries, "all", lambda _, links, top=top: links["right"][:top].mean()),
            runs=5,
            at_least=bound,
        )
        for top, bound in {300: 0.6, 1000: 0.34}.items()
    ]
    TRIALS.append(
        Trial(
            "the right series comes first",
            "real burglaries, forward in time",
            "share of crimes",
            lambda seed: validation(burglaries(seed)).measures().at["additive splines", "top_1"],
            runs=5,
            at_least=0.3,
        )
    )
