"""The links between unsolved crimes, and the candidate series that they make."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, count, paragraphs, prose
from analysis.series.data.crimes import Crimes
from analysis.series.methods.posterior import CAUTION, SAME_OFFENDER, Links, weigh_links
from analysis.series.methods.unsolved import Unsolved
from analysis.series.results.candidates import plot_chances
from analysis.series.results.clusters import Clusters
from analysis.series.results.facts import about, between, chance, ids_of, some_ids
from analysis.series.results.sheets import CRIMES_SHOWN, CaseSheet

SERIES_SHOWN, REASONS_SHOWN = 5, 4


@dataclass(frozen=True, eq=False)
class Posterior(Result):
    """The chance that each two unsolved crimes share an offender, and the Bayesian series."""

    unsolved: Unsolved
    weighed: Links

    @cached_property
    def links(self) -> pd.DataFrame:
        """What links.csv holds: each link of 1% or more, likeliest first."""
        pairs, crimes, order = self.weighed.pairs, self._crimes, self.unsolved.line.order
        earlier, later = order[pairs["earlier"]], order[pairs["later"]]
        ids = pd.DataFrame({"crime_1": ids_of(crimes, earlier), "crime_2": ids_of(crimes, later)})
        numbers = pairs[["score", "probability"]].round({"score": 4, "probability": 6})
        return ids.join([numbers, between(crimes, later, earlier)])

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each unsolved crime, with its Bayesian series and its likeliest link."""
        found, ids = self.weighed.crimes, self.unsolved.ids
        partners = found["partner"].fillna(-1).to_numpy(int)
        columns = {
            "crime": ids,
            "bayesian_series": found["series"],
            "likeliest_link": pd.Series(ids[partners]).mask(partners < 0),
            "probability": found["probability"].round(6),
        }
        return pd.DataFrame(columns).join(about(self._crimes, self.unsolved.line.order))

    def beside(self, clusters: Clusters) -> pd.DataFrame:
        """What series.csv holds: both clusterings, with the strongest series first."""
        both = clusters.frame.join(self.frame.drop(columns="crime"))
        return both.sort_values(["series", "bayesian_series"], kind="stable")

    def geojson(self, clusters: Clusters) -> dict[str, bytes]:
        """series.geojson by name, with a point for each crime in a series; nothing on a grid."""
        if self._crimes.unit != "degrees":
            return {}
        rows = self.beside(clusters).dropna(subset="longitude")
        rows = rows.dropna(subset=["series", "bayesian_series"], how="all")
        features = []
        for row in rows.astype(object).where(rows.notna(), None).to_dict("records"):
            point = {"type": "Point", "coordinates": [row.pop("longitude"), row.pop("latitude")]}
            features.append({"type": "Feature", "geometry": point, "properties": row})
        collection = {"type": "FeatureCollection", "features": features}
        return {"series.geojson": json.dumps(collection, allow_nan=False).encode()}

    def figures(self) -> dict[str, Any]:
        """The numbers of series and of likely links."""
        series, probability = self.weighed.crimes["series"], self.weighed.pairs["probability"]
        figures = {"series": series.nunique(), "crimes": series.count()}
        figures |= {"perhaps_one_event": series[self.weighed.crimes["one_event"]].nunique()}
        figures |= {"likely_links": int((probability > 0.5).sum()), "best": probability.max()}
        return figures | {"calibrated_on_solved_crimes": self.weighed.calibrated}

    def headline(self) -> Prose:
        """The number of candidate series and the strongest, in a sentence."""
        figures = self.figures()
        if len(self.unsolved) < 2:
            return prose("**No series can be found** among fewer than two unsolved crimes.")
        if not figures["series"]:
            return prose("**No candidate series** stands out among the unsolved crimes.")
        first, doubtful = self._series(1).iloc[0], figures["perhaps_one_event"]
        return prose(
            "The unsolved crimes hold **{series}**, of {crimes} crimes in all, and {links} more "
            "likely than not. The strongest series has {size} crimes{offence}, dated {dates}. "
            "{doubt}",
            series=count(figures["series"], "candidate series", "candidate series"),
            crimes=figures["crimes"],
            links=count(figures["likely_links"], "link"),
            doubt=f"Of the series, {doubtful:,} may be one event reported more than once, at one "
            "point and date." * bool(doubtful),
            size=first["Crimes"],
            offence=first["Offence"] and prose(" ({offence})", offence=first["Offence"]),
            dates=first["Dates"] or "at an unknown time",
        )

    def summary(self) -> Prose:
        """The series, and what their probabilities rest on."""
        if self.weighed.pairs.empty:
            return self.headline()
        basis = prose(
            "No solved crimes can check these probabilities. Each is {share:.0%} of the chance "
            "that the two crimes lie in one chain, since a crime can follow another and be "
            "someone else's work.",
            share=SAME_OFFENDER,
        )
        if self.weighed.calibrated:
            basis = prose(
                "The probabilities are calibrated on the solved crimes, and then lowered to "
                "{share:.0%} of that to be safe.",
                share=CAUTION,
            )
        return paragraphs(self.headline(), basis)

    def table(self) -> Table | Unavailable:
        """The strongest series."""
        series = self._series(SERIES_SHOWN)
        if series.empty:
            return Unavailable("no candidate series was found")
        caption = (
            "The candidate series that are expected to hold most true links. Probability is the "
            "mean, over a series' pairs, of the chance that they share an offender."
        )
        return Table(series.loc[:, (series != "").any()], caption, {"Probability": chance})

    def plot(self) -> Plot | Unavailable:
        """How likely the links are."""
        return plot_chances(self.weighed.pairs["probability"], "link")

    def members(self, most: int) -> list[np.ndarray]:
        """The crimes of each of the strongest series, by position and in order of time."""
        return [self.unsolved.line.order[rows] for rows in self._rows(most)]

    def sheets(self, most: int = SERIES_SHOWN) -> list[CaseSheet]:
        """A case sheet for each of the strongest series."""
        return [self._sheet(number, rows) for number, rows in enumerate(self._rows(most), 1)]

    @property
    def _crimes(self) -> Crimes:
        return self.unsolved.line.crimes

    def _rows(self, most: int) -> list[np.ndarray]:
        series = self.weighed.crimes["series"].to_numpy(int, na_value=0)
        last = min(most, series.max(initial=0))
        return [np.flatnonzero(series == number) for number in range(1, last + 1)]

    def _series(self, most: int) -> pd.DataFrame:
        found = []
        for number, rows in enumerate(self._rows(most), 1):
            crimes = about(self._crimes, self.unsolved.line.order[rows])
            days = [date[:10] for date in crimes["date"] if date]
            found.append(
                {
                    "Series": number,
                    "Crimes": len(rows),
                    "Offence": some_ids(crimes["offence"].unique().tolist(), 2),
                    "Dates": " to ".join(dict.fromkeys(days[:1] + days[-1:])),
                    "Probability": self.weighed.crimes["chance"].iloc[rows[0]],
                }
            )
        return pd.DataFrame(found)

    def _sheet(self, number: int, rows: np.ndarray) -> CaseSheet:
        crimes, order, pairs = self._crimes, self.unsolved.line.order, self.weighed.pairs
        shown = rows[:CRIMES_SHOWN]
        inside = pairs[pairs["earlier"].isin(shown) & pairs["later"].isin(shown)]
        steps = inside.drop_duplicates("later").head(REASONS_SHOWN).sort_values("later")
        later = order[steps["later"]]
        whys = between(crimes, later, order[steps["earlier"]])["why"]
        reasons = [
            f"{name} is {why} (probability {chance(probability)})"
            for name, why, probability in zip(
                crimes.ids[later], whys, steps["probability"], strict=True
            )
        ]
        finding = prose(
            "**{size} crimes{part}.** Two of them share an offender with a mean probability of "
            "{chance}.",
            size=len(rows),
            part=f", of which the first {len(shown)} are shown" * (len(shown) < len(rows)),
            chance=chance(self.weighed.crimes["chance"].iloc[rows[0]]),
        )
        return CaseSheet(crimes, f"Series {number}", finding, reasons, order[shown])


def link_probabilities(unsolved: Unsolved) -> Posterior:
    """Work out the chance that each two unsolved crimes share an offender.

    Parameters
    ----------
    unsolved : Unsolved
        From `compare_unsolved`.

    Returns
    -------
    Posterior
    """
    return Posterior(unsolved, weigh_links(unsolved))
