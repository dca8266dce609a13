"""The audit: what was cleaned, whether the records thin out, and the flow from rows to cohorts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, count, listing, new_plot, prose
from analysis.display.recall import recalled
from analysis.incidents import page
from analysis.recidivism.data.cohorts import Cohort
from analysis.recidivism.data.records import NEEDS, OLDEST, YOUNGEST, Records, as_dates


@dataclass(frozen=True, eq=False)
class Audit(Result):
    """What was read and left out, and whether the records thin out. `audit` makes it."""

    records: Records
    cohorts: Sequence[Cohort]

    def figures(self) -> dict[str, Any]:
        """The counts, the end of follow-up and any collapse."""
        reading, (_, lasting, gap) = self.records.reading, self.records.volume
        return reading.figures() | {
            "rows_read": reading.rows + sum(reading.left_out.values()),
            "impossible_ages": self.records.impossible_ages,
            "events_on_several_days": self.records.events_on_several_days,
            "people": len(self.records.ids),
            "arrests": len(self.records.arrests),
            "observed_until": str(as_dates(self.cohorts[0].end)),
            "collapse": lasting and lasting._asdict(),
            "gap": gap and gap._asdict(),
        }

    def coverage(self) -> Prose:
        """The size and dates of the records, and which column played which role."""
        return prose(
            "The records hold **{arrests}** of **{people}**, dated {period}. {columns}.",
            arrests=count(len(self.records.arrests), "arrest"),
            people=count(len(self.records.ids), "person", "people"),
            period=self.records.reading.period,
            columns=page.opening_notes(self.records.reading)[-1],
        )

    def summary(self) -> Prose:
        """What the records cover, and how they were cleaned."""
        return Prose(f"{self.coverage()} {self.cleaning()}")

    def cleaning(self) -> Prose:
        """Whether the records thin out, and what was left out of them."""
        records = self.records
        parts = [self._volume(), page.account(records.reading)]
        if any("stand-in" in reason for reason in records.reading.left_out):
            parts.append(prose("A stand-in, such as UNKNOWN, links nobody and is no companion."))
        if records.reading.precision == "month":
            parts.append(prose("The dates are months, so a month's events count as one arrest."))
        if "birth_year" in records.reading.columns:
            ages = count(records.impossible_ages, "impossible age")
            parts.append(
                prose(
                    "Set to missing: {ages} (under {low} or over {high}).",
                    ages=ages,
                    low=YOUNGEST,
                    high=OLDEST,
                )
            )
        if spread := records.events_on_several_days:
            sentence = "In {events}, the rows differ in date, so each person joins on theirs."
            parts.append(prose(sentence, events=count(spread, "event")))
        if absent := [role for role in NEEDS.optional if role not in records.reading.columns]:
            parts.append(prose("The file has no column for {}.", listing(absent, "or")))
        return Prose(" ".join(parts))

    def warning(self) -> str:
        """Plain text on any collapse that ended follow-up or falls inside it, or else nothing."""
        _, lasting, gap = self.records.volume
        end, sentences = str(as_dates(self.cohorts[0].end)), []
        for collapse in filter(None, [gap, lasting]):
            month, before, after, last_sound_day = collapse
            fall = (
                f"Volume collapses in {month.strftime('%B %Y')}, from {before:,.0f} rows a month "
                f"to {after:,.0f}"
            )
            if str(month) <= end:
                sentences.append(
                    f"{fall}. If the records are incomplete from then on, re-arrests are missed. "
                    f"To end follow-up earlier, add -P observed_until:{last_sound_day}"
                )
            elif collapse is lasting and end == last_sound_day:
                sentences.append(
                    f"{fall}, and stays down, so follow-up ends on {end}. If the later rows are "
                    f"complete, add -P observed_until:{as_dates(self.records.rows['day'].max())}"
                )
        return "; also: ".join(sentences)

    def alert(self) -> Prose:
        """The warning as a callout, or nothing."""
        warning = self.warning()
        return display.callout("The records thin out", warning) if warning else prose("")

    def _volume(self) -> Prose:
        _, lasting, gap = self.records.volume
        months = [collapse.month.strftime("%B %Y") for collapse in (gap, lasting) if collapse]
        found = f"**Volume collapses in {listing(months)}.**" if months else ""
        return Prose(found or "The monthly volume shows no collapse.")

    def table(self) -> Table:
        """The flow from rows to cohorts."""
        records, first = self.records, self.cohorts[0]
        steps: list[tuple[str, int]] = [("Rows read", self.figures()["rows_read"])]
        steps += [
            (f"Left out: {reason}", -rows) for reason, rows in records.reading.left_out.items()
        ]
        steps += [("Rows of a person and event", len(records.rows))]
        steps += [("Arrests: a person's events on one day count once", len(records.arrests))]
        for cohort in self.cohorts:
            steps += [(f"{cohort.name}: people at the index arrest", cohort.n_arrested)]
            if not cohort.everyone:
                steps += [("… who were arrested with someone else", len(cohort.eligible))]
            steps += [(f"… who can be followed for {cohort.horizon_days:,} days", len(cohort))]
        caption = f"From rows to cohorts. Follow-up ends on {as_dates(first.end)}."
        return Table(pd.DataFrame(steps, columns=["Step", "Count"]), caption)

    @recalled
    def plot(self) -> Plot:
        """The rows in each month."""
        caption = "Rows in each month. The dashed line is the end of follow-up."
        with new_plot(caption, "The number of rows in each month.", height=1.9) as plot:
            monthly = self.records.volume.monthly
            months = monthly.index
            edges = pd.period_range(months[0], months[-1] + 1).to_timestamp()
            plot.ax.stairs(monthly, edges, fill=True)
            plot.ax.axvline(as_dates(self.cohorts[0].end), color="black", linestyle="--")
            plot.ax.set(xlabel="Month", ylabel="Rows")
        return plot


def audit(*cohorts: Cohort) -> Audit:
    """Account for every row, from the file to the cohorts.

    Parameters
    ----------
    *cohorts : Cohort
        One or more from `follow`, of the same records.

    Returns
    -------
    Audit
    """
    return Audit(cohorts[0].records, cohorts)
