"""The probability of each link between unsolved crimes."""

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
    prose,
)
from analysis.series.methods.posterior import weigh_links
from analysis.series.methods.unsolved import Unsolved
from analysis.series.results.candidates import chance
from analysis.series.results.clusters import Clusters

LINKS_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Posterior(Result):
    """`links` is links.csv, likeliest first. `frame` has a row for each unsolved crime."""

    links: pd.DataFrame
    frame: pd.DataFrame
    skipped: str = ""

    def figures(self) -> dict[str, Any]:
        return {"likely_links": int((self.links["probability"] > 0.5).sum())}

    def plot(self) -> Unavailable:
        return Unavailable("the links are a list")

    def summary(self) -> Prose:
        if self.skipped:
            return prose("**No link has a probability**, because {}.", self.skipped)
        if not (self.links["probability"] > 0.5).any():
            return prose(
                "The Bayesian clustering finds **no link more likely than not**. The likeliest has "
                "a probability of {}.",
                chance(np.nan_to_num(self.frame["probability"].max())),
            )
        return prose(
            "The Bayesian clustering finds **{} more likely than not**, and {} candidate series "
            "whose crimes are on average at least that likely to be linked.",
            count(int((self.links["probability"] > 0.5).sum()), "link"),
            self.frame["bayesian_series"].nunique(),
        )

    def table(self) -> Table | Unavailable:
        frame = self.links.head(LINKS_SHOWN).set_axis(
            ["Earlier crime", "Later crime", "Score", "Probability"], axis=1
        )
        caption = "The likeliest links between unsolved crimes."
        formats = {"Score": ".1f", "Probability": chance}
        return Table(frame, caption, formats) if len(frame) else Unavailable("no link")  # type: ignore[arg-type]

    def beside(self, clusters: Clusters) -> pd.DataFrame:
        """What series.csv holds: both clusterings, with the strongest series first."""
        both = clusters.frame.join(self.frame.drop(columns="crime"))
        return both.sort_values(["series", "bayesian_series"], kind="stable")


def link_probabilities(unsolved: Unsolved) -> Posterior:
    """The chance that each two unsolved crimes share a series."""
    skipped = "" if unsolved.scorer.prior else "no model was trained"
    skipped = skipped if len(unsolved) > 1 else "there are fewer than two unsolved crimes"
    return Posterior(*weigh_links(unsolved), skipped)
