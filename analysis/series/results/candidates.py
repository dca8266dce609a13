"""The leads for unsolved crimes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import (
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    interval,
    new_plot,
    prose,
)
from analysis.runtime.wording import in_words
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.candidates import Ranking, rank
from analysis.series.methods.scorer import Scorer
from analysis.series.results.facts import between, chance, dates_of, ids_of, labelled, some_ids
from analysis.series.results.searchable import MOST_ROWS, searchable_table
from analysis.series.results.sheets import CRIMES_SHOWN, CaseSheet, in_time_order

WORTH_NAMING, WORTH_SHOWING, LEADS_SHOWN = 0.1, 0.01, 5
NO_LEAD = Unavailable(f"no lead has a probability of {WORTH_SHOWING:.0%} or more", "The list")


@dataclass(frozen=True, eq=False)
class Candidates(Result):
    """Each unsolved crime's likeliest known series or, with none known, its likeliest crimes.

    A candidate's probability is the chance that it is right and none above it is. What a crime's
    candidates leave of 1 belongs to someone else.
    """

    crimes: Crimes
    known: KnownSeries
    ranking: Ranking

    @cached_property
    def frame(self) -> pd.DataFrame:
        """What candidates.csv holds."""
        return self._describe(self.ranking.rows)

    def leads(self, most: int | None = None) -> pd.DataFrame:
        """The rows of `frame` for first candidates that are worth a look, likeliest first."""
        return self._describe(self._firsts.head(most or len(self._firsts)))

    def figures(self) -> dict[str, Any]:
        """The numbers of leads, and the estimated share of known offenders' crimes."""
        rows, chances = self.ranking.rows, self.ranking.chances
        first = rows["probability"][rows["rank"] == 1]
        figures: dict[str, Any] = {
            "crimes": len(self.known.unsolved),
            "likely": int((first > 0.5).sum()),
        }
        figures |= {"expected_right": first.sum(min_count=1), "best": first.max()}
        if chances:
            figures |= {"known_share": chances.known_share, "known_interval": chances.interval}
            figures |= {"known_share_among_solved": chances.solved_share}
            figures |= {"known_share_taken": chances.taken_share}
        return figures

    def headline(self) -> Prose:
        """The strongest lead, in a sentence."""
        if not len(self.known.unsolved):
            return prose("**Every crime is solved**, so there are no leads to give.")
        if self._firsts.empty:
            return prose("**No lead is worth following**: {why}.", why=NO_LEAD.because)
        lead = self.leads(1).iloc[0]
        who = lead["offenders"] if self.known else lead["crimes"]
        tie = prose("{crime} to {who}", crime=lead["crime"], who=who)
        if np.isnan(lead["probability"]):
            return prose(
                "The closest match ties **{tie}**: {why}. Too few crimes are solved to say how "
                "likely that is.",
                tie=tie,
                why=lead["why"],
            )
        return prose(
            "{tally} The strongest ties {tie}, with a probability of {chance}: {why}.",
            tally=self._tally(),
            tie=tie,
            chance=chance(lead["probability"]),
            why=lead["why"],
        )

    def summary(self) -> Prose:
        """How many leads are likely, and how many crimes are known offenders' work."""
        chances = self.ranking.chances
        if not chances:
            return self.headline()
        estimate = prose(
            "Judging by their leads, {share:.0%} of these crimes are known offenders' work (95% "
            "interval {range}); of solved crimes treated alike, {solved:.0%} were. Allowing for "
            "doubt, the probabilities take it to be {taken:.0%}. {caution}",
            share=chances.known_share,
            range=interval(*chances.interval, ".0%"),
            solved=chances.solved_share,
            taken=chances.taken_share,
            caution="The unsolved crimes lie apart in time from the solved ones, so the estimate "
            "is held at or below theirs, and may be too low." * chances.capped,
        )
        if np.isnan(chances.known_share):
            estimate = prose(
                "By the given prior, {taken:.0%} of these crimes are known offenders' work.",
                taken=chances.taken_share,
            )
        return prose("{tally} {estimate}", tally=self._tally(), estimate=estimate)

    def table(self) -> Table | Unavailable:
        """The strongest leads."""
        if self._firsts.empty:
            return NO_LEAD
        leads = self._for_readers(self.leads(LEADS_SHOWN), ["Crime"])
        return Table(leads, "The strongest leads.", {"Probability": chance})

    def plot(self) -> Plot | Unavailable:
        """How likely the first leads are."""
        return plot_chances(self._firsts["probability"].dropna(), "first lead")

    def searchable(self) -> Prose:
        """The first leads, as a table to search and sort in the HTML page."""
        if self._firsts.empty:
            return prose("")
        leads = self.leads(MOST_ROWS)
        leads["probability"] = (100 * leads["probability"]).round().astype("Int64")
        shown = self._for_readers(leads, ["Crime", "Date", "Offence"])
        caption = f"Search and sort the {count(len(shown), 'strongest lead')}:"
        return searchable_table(shown.rename(columns={"Probability": "Chance (%)"}), caption)

    def sheets(self, most: int = LEADS_SHOWN) -> list[CaseSheet]:
        """A case sheet for each of the strongest leads to a known offender."""
        rows = self._firsts.head(most if self.known else 0)
        return [self._sheet(number, rows.iloc[[number - 1]]) for number in range(1, len(rows) + 1)]

    @cached_property
    def _firsts(self) -> pd.DataFrame:
        rows = self.ranking.rows
        firsts = rows[(rows["rank"] == 1) & ~(rows["probability"] < WORTH_SHOWING)]
        if not self.known:  # Two crimes that choose each other are one lead.
            both = pd.DataFrame(np.sort(firsts[["crime", "closest"]], axis=1))
            firsts = firsts[~both.duplicated().to_numpy()]
        return firsts.sort_values(["probability", "score"], ascending=False, kind="stable")

    def _tally(self) -> Prose:
        figures = self.figures()
        return prose(
            "Of {crimes}, **{likely} a lead that is more likely than not**.",
            crimes=count(figures["crimes"], "unsolved crime"),
            likely=count(figures["likely"], "has", "have") if figures["likely"] else "none has",
        )

    def _describe(self, rows: pd.DataFrame) -> pd.DataFrame:
        crimes, known, parts = self.crimes, self.known, self.ranking.parts[rows.index]
        own, series, closest = (rows[name].to_numpy() for name in ("crime", "series", "closest"))
        closest_ids = ids_of(crimes, closest)
        columns = {"crime": ids_of(crimes, own), "rank": rows["rank"].to_numpy()}
        if known:
            columns["series"] = series + 1
            columns["offenders"] = labelled(series, lambda s: "; ".join(known.offenders[s]))
            columns["crimes"] = labelled(
                series, lambda s: some_ids(crimes.ids[known.crimes_of(s)].tolist(), 10)
            )
        else:
            columns |= {"series": np.nan, "offenders": "", "crimes": closest_ids}
        columns["score"] = rows["score"].to_numpy().round(4)
        # Rounded down, so that a crime's candidates never add up to more than 1.
        columns["probability"] = np.floor(1e6 * rows["probability"].to_numpy()) / 1e6
        columns["for"] = _named(parts >= WORTH_NAMING, crimes.subjects)
        columns["against"] = _named(parts <= -WORTH_NAMING, crimes.subjects)
        for name, part in zip(crimes.subjects, parts.T, strict=True):
            columns[f"evidence_{name}"] = part.astype(float).round(3)

        distinct, which = np.unique(own, return_inverse=True)
        columns["date"] = dates_of(crimes, distinct).array.take(which)
        columns["offence"] = labelled(own, crimes.offences.__getitem__)
        columns["closest_crime"] = closest_ids
        return pd.DataFrame(columns, copy=False).join(between(crimes, own, closest))

    def _for_readers(self, leads: pd.DataFrame, first: list[str]) -> pd.DataFrame:
        names = [*first, *["Offenders"] * bool(self.known), "Probability", "Why"]
        shown = leads[[name.lower() for name in names]].set_axis(names, axis=1)
        return shown.loc[:, (shown.notna() & (shown.astype("str") != "")).any()]

    def _sheet(self, number: int, row: pd.DataFrame) -> CaseSheet:
        crimes, known, lead = self.crimes, self.known, self._describe(row).iloc[0]
        crime, series, closest = row[["crime", "series", "closest"]].iloc[0]
        others = known.crimes_of(series)
        gaps = np.where(others == closest, -1, np.abs(crimes.days[others] - crimes.days[crime]))
        shown = others[np.argsort(gaps, kind="stable")[: CRIMES_SHOWN - 1]]

        reasons = [lead["why"]]
        rows = self.ranking.rows
        partners = rows["series"][(rows["crime"] == crime) & (rows["closest"] == closest)][1:]
        if len(partners):
            names = in_words((name for s in partners for name in known.offenders[s]), most=5)
            reasons.append(f"{crimes.ids[closest]} was also the work of {names}")
        probability = "" if np.isnan(lead["probability"]) else chance(lead["probability"])
        finding = prose(
            "{probability} The known series has {size}{part}.",
            probability=probability and prose("**Probability {chance}.**", chance=probability),
            size=count(len(others), "crime"),
            part=f", of which {len(shown)} are shown" * (len(shown) < len(others)),
        )
        title = f"Lead {number}: {lead['crime']} to {in_words(known.offenders[series], most=3)}"
        members = in_time_order(crimes, np.r_[crime, shown])
        return CaseSheet(crimes, title, finding, reasons, members, crime)


def _named(marked: np.ndarray, names: list[str]) -> pd.Series:
    def listed(bits: int) -> str:
        return "; ".join(name for at, name in enumerate(names) if bits >> at & 1)

    return labelled(marked @ (1 << np.arange(len(names))), listed)


def plot_chances(probabilities: pd.Series, what: str) -> Plot | Unavailable:
    """A histogram of the probabilities from 10% up."""
    if not (probabilities >= 0.1).any():
        return Unavailable(f"no {what} has a probability of 10% or more")
    caption = f"How likely each {what} is, for those of 10% or more."
    with new_plot(caption, "A histogram of probabilities.", height=1.6) as plot:
        plot.ax.hist(100 * probabilities, np.arange(10, 101, 10), rwidth=0.9)
        plot.ax.set(xlabel="Probability (%)", ylabel=f"{what.capitalize()}s")
    return plot


def rank_candidates(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, combine: str = "maximum", top: int = 10
) -> Candidates:
    """Find the likeliest known series for each unsolved crime, and the chance that each is right.

    Parameters
    ----------
    crimes : Crimes
    known : KnownSeries
        With no known series, the candidates are the other crimes of the same offence.
    scorer : Scorer
    combine : {"maximum", "mean", "minimum"}
        A crime's score with a series, from its scores with that series' crimes.
    top : int
        The candidates to list for each crime.

    Returns
    -------
    Candidates

    Examples
    --------
    >>> from analysis import series
    >>> table, offenders = series.simulate(crimes=200)
    >>> crimes = series.read_crimes(table)
    >>> known = series.read_offenders(offenders, crimes)
    >>> models = series.fit_models(crimes, known, series.make_pairs(crimes, known))
    >>> frame = rank_candidates(crimes, known, models.scorer).frame
    >>> bool(frame.groupby("crime")["probability"].sum().max() <= 1)
    True
    """
    return Candidates(crimes, known, rank(crimes, known, scorer, combine, top))
