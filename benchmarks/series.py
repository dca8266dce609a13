"""The series study: the search, evidence beside row-wise pandas, and Knox beside pointpats.

python benchmarks/series.py [search] [text] [evidence] [knox] [steps]
"""

import os
import resource
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from timing import DATA, show_ratios, timed

from analysis import series

CRIMES, PAIRS, PEER_PAIRS, TOP, CHECKED = 50_000, 5_000_000, 3000, 50, 100
MO = ["MO1", "MO2", "MO3"]


def expected_gap(one: pd.Series, other: pd.Series, period: float | None) -> float:
    """A second difference of the distance's second integral, as one would write it by hand."""

    def integral(gap: float) -> float:
        if period is None:
            return abs(gap) ** 3 / 6
        near = abs(gap - period * round(gap / period))
        return near**3 / 6 + period / 8 * (gap**2 - near**2)

    gap, first, second = one["start"] - other["start"], one["width"], other["width"]
    corners = integral(gap + first) + integral(gap - second)
    return (corners - integral(gap) - integral(gap + first - second)) / (first * second)


def row_wise(table: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """The peer: `DataFrame.apply` over pairs that are already joined to their crimes."""
    sides = [table.iloc[side].reset_index(drop=True) for side in (first, second)]
    pairs = sides[0].add_suffix("_1").join(sides[1].add_suffix("_2"))

    def compare(row: pd.Series) -> list[float]:
        one, other = ({name: row[f"{name}_{n}"] for name in table.columns} for n in (1, 2))
        matches = [
            np.nan if pd.isna(one[name]) or pd.isna(other[name]) else one[name] == other[name]
            for name in MO
        ]
        km = np.hypot(one["X"] - other["X"], one["Y"] - other["Y"]) / 1000
        temporal, tod, dow = (expected_gap(one, other, period) for period in (None, 1, 7))
        return [km, temporal, 24 * tod, dow, *matches, 12 * (one["width"] + other["width"])]

    return pairs.apply(compare, axis=1, result_type="expand")


def time_evidence(table: pd.DataFrame, crimes: series.Crimes) -> None:
    first, second = np.random.default_rng(0).integers(len(crimes), size=(2, PAIRS))
    ours = timed(lambda: series.evidence(crimes, first, second), repeats=3)
    print(
        f"Evidence: {PAIRS / ours.wall / 1e6:.1f} million pairs a second, "
        f"{PAIRS / ours.cpu / 1e6:.1f} million a CPU second"
    )
    start, end = (
        (pd.to_datetime(table[f"DATE_{side}"] + " " + table[f"TIME_{side}"]) - pd.Timestamp("2023"))
        / pd.Timedelta(days=1)
        for side in ("FROM", "TO")
    )
    # The peer's formula divides by the widths, so it gives an instant a minute.
    plain = table[["X", "Y", *MO]].assign(start=start, width=np.maximum(end - start, 1 / 1440))
    sample = first[:PEER_PAIRS], second[:PEER_PAIRS]
    theirs = row_wise(plain, *sample).to_numpy(float)
    np.testing.assert_allclose(series.evidence(crimes, *sample)[crimes.subjects], theirs, atol=0.05)
    peer = timed(lambda: row_wise(plain, *sample), repeats=3).wall * PAIRS / PEER_PAIRS
    label = f"row-wise pandas, scaled from {PEER_PAIRS:,} pairs,"
    show_ratios(f"Evidence for {PAIRS:,} pairs", ours.wall, {label: peer})


def peak_so_far() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"peak {peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GB so far"


def time_search(label: str, crimes: series.Crimes, scorer: series.Scorer) -> None:
    everyone, found = np.arange(len(crimes)), []
    series.best_series(crimes, scorer, everyone[:2], everyone, TOP)
    took = timed(lambda: found.append(series.best_series(crimes, scorer, everyone, everyone, TOP)))
    missed = 0
    for query in everyone[:: len(crimes) // CHECKED]:
        others = np.delete(everyone, query)
        scores = scorer.score(series.evidence(crimes, np.full_like(others, query), others))
        missed += np.sum(-np.sort(-scores)[:TOP] > found[0].scores[query] + 1e-9)
    print(
        f"Best {TOP} for each of {len(crimes):,} crimes, {label}: {took.wall:.1f} s "
        f"({took.cpu:.1f} CPU s), {peak_so_far()}; brute force on {CHECKED} finds {missed} missed",
        flush=True,
    )


def trained(crimes: series.Crimes, offenders: object) -> series.Scorer:
    known = series.read_offenders(offenders, crimes)
    pairs = series.make_pairs(crimes, known)
    return series.fit_models(crimes, known, pairs).scorer


def search() -> None:
    table, offenders = series.simulate(1, CRIMES)
    crimes = series.read_crimes(table)
    time_search("simulated", crimes, trained(crimes, offenders))


def text() -> None:
    """An offender's crimes often share a text, so that the model leans on narratives."""
    table, offenders = series.simulate(1, CRIMES)
    log = pd.read_csv(DATA / "narratives" / "campus_incidents.csv.gz")
    texts, random = log["comments"].to_numpy(), np.random.default_rng(1)
    who = table["crimeID"].map(offenders.groupby("crimeID")["offenderID"].first())
    own = random.choice(texts, CRIMES)[pd.factorize(who)[0]]
    same = who.notna() & (random.random(CRIMES) < 0.6)
    table["narrative"] = np.where(same, own, random.choice(texts, CRIMES))
    told = series.read_crimes(table, model=os.getenv("MODEL", "none"))
    time_search("with real narratives", told, trained(told, offenders))


def evidence() -> None:
    table = series.simulate(1, CRIMES)[0]
    time_evidence(table, series.read_crimes(table))


def knox() -> None:
    from pointpats import Knox

    crimes = series.read_crimes(
        DATA / "exports" / "vancouver.csv", where={"TYPE": "Theft from Vehicle"}
    )
    seeds = iter(range(100))  # A new seed each time, so that the cache can't answer.
    cell = series.near_repeats(crimes, [200], [7], seed=next(seeds)).knox.cells.iloc[0]
    peers = []
    places, days = crimes.places.to_numpy(), crimes.days[:, None]
    peer = timed(lambda: peers.append(Knox(places, days, 200, 7, permutations=999)))
    np.testing.assert_allclose(
        [cell["observed"], cell["expected"]], [peers[0].observed[0, 0], peers[0].expected[0, 0]]
    )
    print(f"Knox's p: {cell['p']:.3f}; by pointpats, {peers[0].p_sim:.3f}")
    for label, limits in {"one cell": ([200], [7]), "the table's 16 cells": ()}.items():
        ours = timed(
            lambda at=limits: series.near_repeats(crimes, *at, seed=next(seeds)), repeats=3
        )
        show_ratios(f"Knox, 1,613 thefts, {label}", ours.wall, {"pointpats, one cell,": peer.wall})
    many = series.read_crimes(series.simulate(1, 100_000)[0])
    took = timed(lambda: series.near_repeats(many))
    print(
        f"Knox's table, 100,000 crimes: {took.wall:.1f} s ({took.cpu:.1f} CPU s), {peak_so_far()}"
    )


def steps() -> None:
    """Each step of the report, with offenders and without."""
    for size in (500, 5000, CRIMES):
        table, offenders = series.simulate(2, size)
        for label, source in {"with offenders": offenders, "without": None}.items():
            listed = ", ".join(f"{step} {took:.2f}" for step, took in _steps(table, source).items())
            print(f"Seconds for {size:,} crimes, {label}: {listed}; {peak_so_far()}", flush=True)


def _steps(table: pd.DataFrame, offenders: pd.DataFrame | None) -> dict[str, float]:
    seconds = {}

    def step(name: str, work: Callable[[], Any]) -> Any:
        found = []
        seconds[name] = timed(lambda: found.append(work())).wall
        return found[0]

    crimes = step("read", lambda: series.read_crimes(table))
    known = series.read_offenders(offenders, crimes)
    models = step("fit", lambda: series.fit_models(crimes, known, series.make_pairs(crimes, known)))
    unsolved = step("compare", lambda: series.compare_unsolved(crimes, known, models.scorer))
    step("links", lambda: series.link_probabilities(unsolved).links)
    step("leads", lambda: series.rank_candidates(crimes, known, models.scorer).frame)
    step("cluster", lambda: series.cluster(unsolved))
    step("map", lambda: series.hot_spots(unsolved))
    step("validate", lambda: series.validate(crimes, known, models))
    return seconds


PARTS = {part.__name__: part for part in (knox, search, text, evidence, steps)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        if "MODEL" not in os.environ:  # The text model lies in the usual cache.
            os.environ["CASEBRIEF_CACHE"] = cache
        for name in sys.argv[1:] or list(PARTS)[:-1]:
            PARTS[name]()
