"""The checked table and its audit."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.counties.data.areas import AreaTable, Finding
from analysis.counties.data.loading import LEAK, Choices, audit_sheet
from analysis.display import Plot, Prose, Result, Table, count, new_plot, prose, shorten
from analysis.runtime.wording import in_words
from analysis.tables.boundaries import Boundaries, read_boundaries
from analysis.tables.reader import Source, read_table

MOST_FINDINGS = 40


@dataclass(frozen=True, eq=False)
class Areas(AreaTable, Result):
    """A checked table with one row an area, or an area and year.

    Attributes
    ----------
    values : DataFrame
        The target and every column that a formula may use, as the file has them.
    predictors : list of str
        The columns that the audit kept.
    area, year : Series
        Each row's area, and its period if the table has one.
    findings : tuple of Finding
        The audit.
    boundaries : Boundaries or None
        The areas' outlines, if a map was given.
    """

    boundaries: Boundaries | None = None

    @property
    def data(self) -> AreaTable:
        """The table without its outlines and its prose, which no cached fit depends on."""
        return AreaTable(**{field.name: getattr(self, field.name) for field in fields(AreaTable)})

    def summary(self) -> Prose:
        """The number of faults, and the size of the study."""
        faults = sum(finding.fault for finding in self.findings)
        return prose(
            "The audit found **{faults}**. The study uses {size}, and models {target} with {used}.",
            faults=count(faults, "likely fault") if faults else "no likely fault",
            size=self.size(),
            target=self.target,
            used=count(len(self.predictors), "predictor"),
        )

    def size(self) -> str:
        """The areas, years and rows, in words."""
        years = f" over {self.n_years:,} years" if self.n_years > 1 else ""
        rows = f" ({len(self):,} rows)" if len(self) > self.n_areas else ""
        return count(self.n_areas, "area") + years + rows

    def years(self) -> list[str]:
        """The first and the last period; none if the table has no column for it."""
        known = [] if self.year is None else [year for year in self.year.unique() if year]
        known.sort(key=lambda year: year.zfill(12) if year.isdigit() else year)
        return [known[0], known[-1]] if known else []

    def coverage(self) -> Prose:
        """The table's size and years, each column's role, and what was left out or joined."""
        span = " to ".join(dict.fromkeys(self.years()))
        roles = {"Target": self.target, "Area": self.id_name, "Year": self.year_name}
        roles["Groups"] = ", ".join(self.group_columns)
        played = [f"{role}: {name}." for role, name in roles.items() if name]
        leaks = [name for name, why in self.barred.items() if why == LEAK]
        notes = [f"Set aside as the target or its parts: {in_words(leaks, most=4)}."] * bool(leaks)
        for finding in self.findings:
            if finding.rule == "join":
                notes.append(f"{finding.subject}: {finding.found}.")
            elif finding.rule == "totals row":
                notes.append(f"{finding.found}. {finding.done}.")
        return prose(
            "**The data** has {size}, and {span}. {roles} {notes}",
            size=self.size(),
            span=f"covers the year{'s' * (self.n_years > 1)} {span}" if span else "gives no dates",
            roles=" ".join(played),
            notes=" ".join(notes),
        )

    def audit(self) -> pd.DataFrame:
        """Every finding, the faults first."""
        ordered = sorted(self.findings, key=lambda finding: not finding.fault)
        return pd.DataFrame(map(asdict, ordered), columns=list(Finding.__dataclass_fields__))

    def table(self) -> Table:
        """The audit."""
        audit = self.audit()
        if audit.empty:
            audit.loc[0] = ["nothing", "the table", "No rule applies", "Nothing", False]
        audit["rule"] = audit.pop("fault").map({True: "Fault: ", False: "Note: "}) + audit["rule"]
        audit.columns = pd.Index(["Finding", "In", "What was found", "What was done"])
        more = f" These are the first {MOST_FINDINGS} of {len(audit):,} findings."
        caption = f"The data audit.{more if len(audit) > MOST_FINDINGS else ''}"
        return Table(audit.head(MOST_FINDINGS), caption)

    def plot(self) -> Plot:
        """The target's histogram."""
        with new_plot(f"The values of {self.target}.", "A histogram.", height=2) as plot:
            plot.ax.hist(self.y, 30, histtype="stepfilled")
            plot.ax.set(xlabel=shorten(self.target), ylabel="Rows")
        return plot

    def figures(self) -> dict[str, Any]:
        """The study's size, its predictors and the audit."""
        return {
            "target": self.target,
            "n_used": len(self),
            "n_areas": self.n_areas,
            "n_years": self.n_years,
            "years": self.years(),
            "columns": {"target": self.target, "id": self.id_name, "year": self.year_name},
            "predictors": self.predictors,
            "audit": self.audit().to_dict("records"),
        }


def load(
    data: Source,
    target: str = "",
    columns: Mapping[str, str] | None = None,
    *,
    groups: Sequence[str] = (),
    exclude: Sequence[object] = (),
    ignore: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
    clean: bool = True,
    extra: Source | None = None,
    boundaries: str | Path | Boundaries | None = None,
) -> Areas:
    """Read a table of areas, audit it, and settle which columns are predictors.

    Parameters
    ----------
    data : path or DataFrame
        One row an area, or an area and year.
    target : str
        The column to model. By default, `crmrte` or `crime rate`.
    columns : mapping, optional
        The table's own names for the roles `id` and `year`; `extra_id`, `extra_year` and
        `boundary_id` name the other files' own.
    groups : list of str
        Columns of 0 and 1, or one column of categories.
    exclude, ignore : list
        Areas to leave out, and columns that are not to be predictors.
    where : mapping, optional
        Keeps the rows that have these values.
    read : mapping, optional
        Settles an ambiguous file.
    clean : bool
        If false, repeated rows and stray values are reported and left as they are.
    extra : path or DataFrame, optional
        A second table, whose columns are joined on the area and the year.
    boundaries : path, optional
        The areas' polygons, as GeoJSON. Intervals then allow for neighbours.

    Returns
    -------
    Areas

    Examples
    --------
    >>> from analysis import counties
    >>> areas = counties.load(counties.north_carolina(), where={"year": "87"})
    >>> areas.n_areas, len(areas.predictors)
    (90, 22)
    """
    choices = Choices(target, columns, groups, exclude, ignore, where, clean)
    sheet = read_table(data, read, input="data")
    second = (
        None if extra is None else read_table(extra, read, name="the extra table", input="extra")
    )
    outlines = None if boundaries is None else read_boundaries(boundaries)
    return Areas(**vars(audit_sheet(sheet, choices, second, outlines)), boundaries=outlines)
