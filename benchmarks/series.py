"""The series study: evidence beside row-wise pandas, and the best 50 for each of 50,000 crimes."""

import resource
import sys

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
    np.testing.assert_allclose(series.evidence(crimes, *sample), theirs, atol=0.05)
    peer = timed(lambda: row_wise(plain, *sample), repeats=3).wall * PAIRS / PEER_PAIRS
    label = f"row-wise pandas, scaled from {PEER_PAIRS:,} pairs,"
    show_ratios(f"Evidence for {PAIRS:,} pairs", ours.wall, {label: peer})


def time_search(label: str, crimes: series.Crimes, scorer: series.Scorer) -> None:
    everyone, found = np.arange(len(crimes)), []
    series.best_series(crimes, scorer, everyone[:2], everyone, TOP)
    took = timed(lambda: found.append(series.best_series(crimes, scorer, everyone, everyone, TOP)))
    missed = 0
    for query in everyone[:: len(crimes) // CHECKED]:
        others = np.delete(everyone, query)
        scores = scorer.score(series.evidence(crimes, np.full_like(others, query), others))
        missed += np.sum(-np.sort(-scores)[:TOP] > found[0].scores[query] + 1e-9)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"Best {TOP} for each of {len(crimes):,} crimes, {label}: {took.wall:.1f} s "
        f"({took.cpu:.1f} CPU s), peak {peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} "
        f"GB so far; brute force on {CHECKED} crimes finds {missed} missed",
        flush=True,
    )


def trained(crimes: series.Crimes, offenders: object) -> series.Scorer:
    known = series.read_offenders(offenders, crimes)
    pairs = series.make_pairs(crimes, known)
    return series.fit_models(crimes, known, pairs).scorer


def main() -> None:
    table, offenders = series.simulate(1, CRIMES)
    crimes = series.read_crimes(table)
    time_search("simulated", crimes, trained(crimes, offenders))
    if (log := DATA / "narratives" / "campus_incidents.csv.gz").is_file():
        # An offender's crimes often share a text, so that the model leans on narratives.
        texts, random = pd.read_csv(log)["comments"].to_numpy(), np.random.default_rng(1)
        who = table["crimeID"].map(offenders.groupby("crimeID")["offenderID"].first())
        own = random.choice(texts, CRIMES)[pd.factorize(who)[0]]
        same = who.notna() & (random.random(CRIMES) < 0.6)
        told = series.read_crimes(
            table.assign(narrative=np.where(same, own, random.choice(texts, CRIMES)))
        )
        time_search("with real narratives", told, trained(told, offenders))
    time_evidence(table, crimes)


if __name__ == "__main__":
    main()
