"""Each variable alone, against the target, and against the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps

from analysis.counties.methods.exploration import Description, describe
from analysis.counties.results.areas import Areas
from analysis.counties.results.drawing import (
    Scale,
    draw_line,
    draw_points,
    new_canvas,
    short_name,
    small_panels,
)
from analysis.display import PALETTE, Plot, Prose, Result, Table, prose
from analysis.display.recall import recalled

MOST_SHOWN, MOST_MAPPED, STRONGEST, MOST_POINTS = 47, 26, 9, 5000


@dataclass(frozen=True, eq=False)
class Exploration(Description, Result):
    """The variables, before any model.

    Attributes
    ----------
    variables : DataFrame
        The target, and then the predictors after the audit.
    correlations : DataFrame
        Pearson's, pair by pair.
    ranked : Series
        Each predictor's correlation with the target, strongest first.
    """

    @property
    def target(self) -> str:
        """The target's name."""
        return str(self.variables.columns[0])

    def _shown(self, most: int = MOST_SHOWN) -> list[str]:
        """The target and the predictors that fit on the page, in the file's order."""
        wanted = {self.target, *self.ranked.index[:most]}
        return [name for name in self.variables if name in wanted]

    def summary(self) -> Prose:
        """The target's middle values."""
        hidden = len(self.ranked) - MOST_SHOWN
        cut = f"The {hidden:,} predictors least correlated with it are not drawn."
        return prose(
            "The **median {target} is {median}**, and the middle half of the rows lie between "
            "{lower_quartile} and {upper_quartile}. {cut}",
            target=self.target,
            cut=cut if hidden > 0 else "",
            **self.figures(),
        )

    def table(self) -> Table:
        """Each variable's mean, spread and range."""
        described = self.described.loc[self._shown(), ["mean", "std", "min", "50%", "max"]]
        headers = ["Variable", "Mean", "SD", "Least", "Median", "Greatest"]
        return Table(described.reset_index().set_axis(headers, axis=1), "Each variable in brief.")

    def plot(self) -> Plot:
        """The target against the predictors most correlated with it."""
        return self.target_plots()[0]

    def figures(self) -> dict[str, Any]:
        """The target's quartiles."""
        lower, median, upper = self.described.loc[self.target, ["25%", "50%", "75%"]]
        return {"median": median, "lower_quartile": lower, "upper_quartile": upper}

    @recalled
    def distribution_plots(self) -> list[Plot]:
        """Each variable's histogram and cumulative distribution."""
        panels = [(name, self.variables[name].dropna()) for name in self._shown()]

        def draw(ax: Any, at: int, along: Scale, up: Scale) -> None:
            values = np.sort(panels[at][1])
            edges = along.spaced(min(int(np.sqrt(len(values))) + 5, 30))
            counts = np.histogram(values, np.sort(edges))[0]
            tops = np.r_[0, np.repeat(counts / max(counts.max(), 1), 2), 0]
            ax.fill(along(np.repeat(edges, 2)), up(tops), color=PALETTE[5], alpha=0.6, linewidth=0)
            ranks = np.unique(np.linspace(0, len(values) - 1, 100).astype(int))
            x, shares = values[np.r_[0, ranks]], np.r_[0, ranks + 1] / len(values)
            ax.step(along(x), up(shares), where="post", color="black", linewidth=0.8)

        caption = (
            "Each variable's histogram, scaled to its tallest bar, and its cumulative distribution."
        )
        return small_panels(panels, [0, 1], "Share of rows", caption, draw)

    def target_summary(self) -> Prose:
        """The strongest correlation with the target."""
        return prose(
            "The largest of the correlations with {target} is {r:z.2f}, for {name}.",
            target=self.target,
            r=self.ranked.iloc[0],
            name=self.ranked.index[0],
        )

    @recalled
    def target_plots(self) -> list[Plot]:
        """The target against each predictor."""
        rows = self.variables[:: -(-len(self.variables) // MOST_POINTS)]
        panels = [(name, self.variables[name]) for name in self.ranked.index[:MOST_SHOWN]]

        def draw(ax: Any, at: int, along: Scale, up: Scale) -> None:
            name = panels[at][0]
            draw_points(ax, along(rows[name]), up(rows[self.target]), size=2.4)
            draw_line(ax, along, up, *self.lines.loc[name])
            corner = along.start + along.length, up.start + up.length - 0.05
            ax.text(*corner, f"r = {self.ranked[name]:z.2f}", ha="right", size=6)

        y = self.variables[self.target]
        thinned = f" {len(rows):,} evenly spaced rows are drawn." if len(rows) < len(y) else ""
        caption = f"{self.target} against each predictor, with its least-squares fit.{thinned}"
        return small_panels(panels, y, self.target, caption, draw)

    def correlation_summary(self) -> Prose:
        """The two predictors that overlap most."""
        if len(self.ranked) < 2:
            return prose("There is only one predictor, so none can overlap with another.")
        first, second = self.closest
        return prose(
            "The two predictors that overlap most are {first} and {second} (r = {r:z.2f}).",
            first=first,
            second=second,
            r=self.correlations.at[first, second],
        )

    def heat_maps(self) -> list[Plot]:
        """The strongest correlations in numbers and, if there are more variables, the pattern."""
        strongest = [self.target, *self.ranked.index[:STRONGEST]]
        caption = "Correlations of the target and the predictors most correlated with it."
        numbered = self._heat_map(strongest, caption)
        if len(self.ranked) <= STRONGEST:
            return [numbered]
        names = self._shown(MOST_MAPPED)
        caption = f"The correlation of every pair of {len(names)} variables."
        return [self._heat_map(names, caption), numbered]

    @recalled
    def _heat_map(self, names: list[str], caption: str) -> Plot:
        """The lower triangle, with each name at the top of its column and the end of its row."""
        size, numbered = len(names), len(names) <= STRONGEST + 1
        matrix = self.correlations.loc[names, names].to_numpy()
        matrix = np.where(np.tri(size, k=-1), matrix, np.nan)
        wide, high = (0.44, 0.2) if numbered else (4.4 / size, 0.12)
        height = size * high + 0.1
        colours: dict[str, Any] = {"cmap": colormaps["RdBu_r"], "vmin": -1, "vmax": 1}
        with new_canvas(caption, "A heat map of correlations.", height) as plot:
            ax, x, y = plot.ax, 0.2 + wide * np.arange(size + 1), high * np.arange(size, -1, -1)
            ax.pcolormesh(x, y, matrix, **colours)
            for at, name in enumerate(names):
                ax.text(x[at] + 0.04, y[at] - high / 2, short_name(name), va="center", size=7)
            for row, column in np.argwhere(np.isfinite(matrix)) if numbered else ():
                r, middle = matrix[row, column], (x[column] + wide / 2, y[row] - high / 2)
                colour = "white" if abs(r) > 0.6 else "black"
                ax.text(*middle, f"{r:z.2f}", ha="center", va="center", color=colour, size=7)
            if not numbered:
                scale, top = np.linspace(-1, 1, 21)[None], height - 0.1
                ax.pcolormesh(np.linspace(4.6, 6.2, 22), [top - 0.12, top], scale, **colours)
                for place, label in ((4.6, "-1"), (5.4, "Correlation"), (6.2, "1")):
                    ax.text(place, top - 0.26, label, ha="center", size=7)
        return plot


def explore(areas: Areas) -> Exploration:
    """Describe each variable, and correlate it with the target and the others.

    Parameters
    ----------
    areas : Areas

    Returns
    -------
    Exploration
    """
    return Exploration(**vars(describe(areas.data)))
