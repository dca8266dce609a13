"""The target within each group, and the groups as one region variable."""

from dataclasses import dataclass
from typing import Any

from analysis.counties.methods.exploration import FEWEST_AREAS, GroupLines, fit_group_lines
from analysis.counties.results.areas import Areas
from analysis.counties.results.drawing import (
    Scale,
    draw_line,
    draw_points,
    name_rows,
    short_name,
    small_panels,
)
from analysis.counties.results.exploration import Exploration
from analysis.counties.results.regression import intervals
from analysis.display import (
    PALETTE,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    listing,
    new_plot,
    paragraphs,
    prose,
)
from analysis.display.recall import recalled

MOST_CORRELATED = 8
SIDEWAYS: dict[str, Any] = {"orientation": "horizontal", "widths": 0.85}
NO_GROUPS = Unavailable("the table has none; name some with -P groups:COLUMN", "A study of groups")


@dataclass(frozen=True, eq=False)
class Groups(GroupLines, Result):
    """The target in each group of areas.

    Attributes
    ----------
    region : Series
        Each row's one group, or "other".
    fits : DataFrame
        Each group's size, and its line on the strongest predictor.
    correlations : DataFrame
        Each predictor's correlation with the target, with a column for each group.
    """

    @property
    def _absent(self) -> bool:
        return len(self.medians) < 2

    def summary(self) -> Prose:
        """The regions with the least and the greatest median."""
        if self._absent:
            return NO_GROUPS.summary()
        order = listing(self.areas.groups.columns[::-1], "then")
        overlap = prose("A row in several takes the first of {order}.", order=order)
        return prose(
            "The median {target} runs from {least} in {lowest} to {most} in {highest}. Each row "
            "has one region, and a row in no listed group is “other”. {overlap}",
            target=self.areas.target,
            least=self.medians.iloc[0],
            lowest=self.medians.index[0],
            most=self.medians.iloc[-1],
            highest=self.medians.index[-1],
            overlap=overlap if (self.areas.groups.sum(axis=1) > 1).any() else "",
        )

    def evidence(self) -> Prose:
        """Every table and plot; nothing if there are no groups."""
        if self._absent:
            return Prose("")
        return paragraphs(self.plot(), self.table(), *self._fit_plots(), self._correlation_table())

    def table(self) -> Table | Unavailable:
        """Each group's line."""
        if self._absent:
            return NO_GROUPS
        frame = self.fits[["areas", "rows", "r", "estimate"]].reset_index()
        frame = frame.set_axis(["Group", "Areas", "Rows", "r", "Slope"], axis=1)
        frame["95% interval"] = intervals(self.fits)
        caption = (
            f"The line of {self.areas.target} on {self.predictor.name} in each group. A row counts "
            f"in every group that it belongs to. Fewer than {FEWEST_AREAS} areas get no line."
        )
        return Table(frame, caption, {"r": "z.2f"})

    @recalled
    def plot(self) -> Plot | Unavailable:
        """The target's box and violin in each region."""
        if self._absent:
            return NO_GROUPS
        parts = [self.areas.y[self.region == name] for name in self.medians.index]
        sizes = self.areas.area.groupby(self.region).nunique()
        names = [
            f"{short_name(name, 18)} ({count(sizes[name], 'area')})" for name in self.medians.index
        ]
        caption = f"Box and violin plots of {self.areas.target} by region."
        with new_plot(caption, "The target in each region.", height=0.6 + 0.3 * len(parts)) as plot:
            places = name_rows(plot, names)
            for place, part in zip(places, parts, strict=True):
                if part.min() < part.max():
                    shape = plot.ax.violinplot([part], [place], **SIDEWAYS, showextrema=False)
                    shape["bodies"][0].set(facecolor=PALETTE[5], alpha=0.5)
            boxes = {"flierprops": {"markersize": 2.5}, "medianprops": {"color": PALETTE[0]}}
            boxes |= SIDEWAYS | {"widths": 0.3}
            plot.ax.boxplot(parts, positions=places, manage_ticks=False, showcaps=False, **boxes)
            plot.ax.set_xlabel(short_name(self.areas.target))
        return plot

    def figures(self) -> dict[str, Any]:
        """The target's median in each region."""
        return NO_GROUPS.figures() if self._absent else {"medians": self.medians.to_dict()}

    def _correlation_table(self) -> Table:
        frame = self.correlations.head(MOST_CORRELATED)
        caption = f"The strongest predictors' correlations with {self.areas.target}, in each group."
        frame = frame.reset_index(names="Predictor", allow_duplicates=True)
        return Table(frame, caption, dict.fromkeys(self.correlations, "z.2f"))

    @recalled
    def _fit_plots(self) -> list[Plot]:
        groups, x, y = self.areas.groups, self.predictor, self.areas.y

        def draw(ax: Any, at: int, along: Scale, up: Scale) -> None:
            members = groups.iloc[:, at].to_numpy()
            draw_points(ax, along(x[members]), up(y[members]))
            draw_line(ax, along, up, *self.fits[["intercept", "estimate"]].iloc[at])

        caption = f"{self.areas.target} against {x.name} in each group."
        return small_panels([(name, x) for name in groups], y, self.areas.target, caption, draw)


def compare_groups(areas: Areas, exploration: Exploration) -> Groups:
    """Compare the target, and its line on the strongest predictor, between groups of areas.

    Parameters
    ----------
    areas : Areas
    exploration : Exploration
        What `explore` returned for them.

    Returns
    -------
    Groups
    """
    return Groups(**vars(fit_group_lines(areas.data, exploration.variables, exploration.ranked)))
