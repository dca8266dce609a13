"""The leads for unsolved crimes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import (
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    percent,
    prose,
)
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.candidates import WORTH_NAMING, list_candidates
from analysis.series.methods.scorer import Scorer

LEADS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Candidates(Result):
    """`frame` is candidates.csv. With no known series, the candidates are the other crimes."""

    frame: pd.DataFrame
    has_series: bool

    def leads(self) -> pd.DataFrame:
        """Each crime's first candidate, strongest first."""
        firsts = self.frame[self.frame["rank"] == 1]
        if not self.has_series:  # Two crimes that choose each other are one lead.
            both = np.sort(firsts[["crime", "crimes"]].to_numpy(object), axis=1)
            firsts = firsts[~pd.DataFrame(both).duplicated().to_numpy()]
        return firsts.sort_values("score", ascending=False, kind="stable")

    def figures(self) -> dict[str, Any]:
        leads = self.leads()
        return {"leads": len(leads), "likely": int((leads["probability"] > 0.5).sum())}

    def plot(self) -> Unavailable:
        return Unavailable("the leads are a list")

    def summary(self) -> Prose:
        if self.frame.empty:
            return prose("**Every crime is solved**, so there are no leads to give.")
        leads = self.leads()
        lead = leads.iloc[0]
        if self.has_series:
            found = prose("The strongest lead ties **{crime} to {offenders}**", **lead)
        else:
            start = "No series is known, so each crime is compared with the others."
            found = prose("{} The most alike are **{crime} and {crimes}**", start, **lead)
        if np.isnan(lead["probability"]):
            return prose("{}, with a similarity of {:.1f}.", found, lead["score"])
        return prose(
            "{}, with a score of {:.1f} and a probability of {}. Of {}, {} a lead that is more "
            "likely than not.",
            *(found, lead["score"], chance(lead["probability"])),
            count(len(leads), "unsolved crime"),
            count(int((leads["probability"] > 0.5).sum()), "has", "have"),
        )

    def table(self) -> Table | Unavailable:
        if self.frame.empty:
            return Unavailable("every crime is solved")
        leads = self.leads().head(LEADS_SHOWN)
        parts = leads.filter(regex="^evidence_").rename(columns=lambda name: name.partition("_")[2])
        partner = {"Offenders": "offenders"} if self.has_series else {"Most like": "crimes"}
        names = {"Crime": "crime", **partner, "Score": "score", "Probability": "probability"}
        frame = pd.DataFrame({label: leads[name] for label, name in names.items()})
        frame["For"] = parts.apply(_strongest, axis=1, sign=1)
        frame["Against"] = parts.apply(_strongest, axis=1, sign=-1)
        caption = (
            "The strongest leads, with the variables that add most to and take most from each."
        )
        formats = {"Score": ".1f", "Probability": chance}
        return Table(frame.dropna(axis=1, how="all"), caption, formats)  # type: ignore[arg-type]


def chance(probability: float) -> str:
    """Rounding must not make a lead look certain."""
    return "over 99%" if probability > 0.99 else percent(probability, int(probability < 0.1))


def _strongest(parts: pd.Series, sign: int) -> str:
    largest = (sign * parts).nlargest(3)
    named = (f"{name}\u00a0{parts[name]:+.1f}" for name in largest.index[largest >= WORTH_NAMING])
    return ", ".join(named) or "–"


def rank_candidates(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, combine: str = "maximum", top: int = 10
) -> Candidates:
    """The likeliest known series for each unsolved crime."""
    return Candidates(list_candidates(crimes, known, scorer, combine, top), bool(known))
