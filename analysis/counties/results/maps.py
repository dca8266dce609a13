"""Maps of the target and of what the best model misses, and how alike neighbours are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.ticker import FuncFormatter

from analysis.counties.methods.regression import LEVEL
from analysis.counties.methods.spatial import Likeness, measure_likeness
from analysis.counties.results.areas import Areas
from analysis.counties.results.drawing import short_name, short_number
from analysis.counties.results.ladder import Ladder
from analysis.counties.results.regression import p_value
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, maps, new_plot, prose
from analysis.display.recall import recalled
from analysis.tables.boundaries import Boundaries


@dataclass(frozen=True, eq=False)
class Maps(Likeness, Result):
    """The target and the best model's out-of-fold residuals, by area.

    Attributes
    ----------
    values : DataFrame
        Each mapped area's target and residual, as means over its years.
    moran : DataFrame
        Moran's I of each, and the one-sided p-value of so high an I.
    """

    boundaries: Boundaries

    def summary(self) -> Prose:
        """Whether neighbours are alike, before and after the model."""
        if self.moran["I"].isna().any():
            return prose("Too few areas touch to tell whether neighbours are alike.")
        target, residual = (
            f"{'' if p < LEVEL else 'not clearly '}more alike than other areas"
            for p in self.moran["p"]
        )
        return prose(
            "Neighbours are {target} in {name} (Moran's I = {target_i:z.2f}), and {residual} in "
            "what the best model misses (I = {residual_i:z.2f}). The map has {areas}, of which "
            "{pairs}. The report's intervals allow for that likeness.",
            target=target,
            residual=residual,
            name=self.areas.target,
            target_i=self.moran.at["target", "I"],
            residual_i=self.moran.at["residual", "I"],
            areas=count(len(self.values), "area"),
            pairs=count(self.pairs, "pair touches", "pairs touch"),
        )

    def table(self) -> Table:
        """Moran's I of the target and the residuals."""
        frame = self.moran.set_axis(["Moran's I", "p"], axis=1)
        frame.insert(0, "Of", [self.areas.target, "The residuals"])
        caption = "Moran's I is near 0 if neighbours are unrelated, and nears 1 as they grow alike."
        return Table(frame, caption, {"Moran's I": "z.3f", "p": p_value})

    @recalled
    def plot(self) -> Plot:
        """The two maps."""
        assert self.areas.shapes is not None
        shown = self.values.reindex(self.areas.shapes)
        mapped = [self.boundaries.shapes[at] for at in np.flatnonzero(shown["target"].notna())]
        bounds, in_degrees = (
            Boundaries("", mapped, pd.DataFrame()).bounds,
            self.boundaries.in_degrees,
        )
        # A few extreme areas would leave all the others one colour.
        low, high = self.values["target"].quantile([0.02, 0.98])
        reach = self.values["residual"].abs().quantile(0.98)
        layers = [
            ("target", short_name(self.areas.target), "Blues", Normalize(low, high)),
            ("residual", "Actual less predicted", "PuOr_r", Normalize(-reach, reach)),
        ]
        shape = maps.map_shape(bounds, in_degrees)
        wide = shape < 0.5
        years = ", as means over the years" if self.areas.n_years > 1 else ""
        caption = (
            f"{self.areas.target}, and how far it is from its out-of-fold prediction{years}. Grey "
            "areas have no data."
        )
        layout = (2, 1, 3.5) if wide else (1, 2, min(3.1 * shape + 0.8, 3.5))
        with new_plot(caption, "Two maps of the areas.", *layout) as plot:
            for ax, (name, label, colours, norm) in zip(plot.axes, layers, strict=True):
                fills = maps.fill_shapes(ax, self.boundaries, shown[name], colours, norm)
                maps.frame_map(ax, bounds, in_degrees)
                side = "right" if wide else "bottom"
                key = plot.figure.colorbar(
                    fills, location=side, shrink=0.8, extend="both", label=label
                )
                ax.set_anchor("C")
                key.ax.locator_params(nbins=4)
                key.formatter = FuncFormatter(short_number)
        return plot

    def figures(self) -> dict[str, Any]:
        """Moran's I and p of the target and the residuals, and what they were computed on."""
        return {
            "moran": self.moran.to_dict("index"),
            "areas": len(self.values),
            "pairs": self.pairs,
        }


def map_areas(areas: Areas, ladder: Ladder) -> Maps | Unavailable:
    """Map the target and the residuals, and test whether neighbours are alike.

    Parameters
    ----------
    areas : Areas
        Loaded with `boundaries`.
    ladder : Ladder
        Its best model gives the residuals.

    Returns
    -------
    Maps or Unavailable
    """
    if areas.boundaries is None:
        why = (
            "no outlines were given with -P boundaries:FILE; the intervals treat areas as unrelated"
        )
        return Unavailable(why, "A map")
    likeness = measure_likeness(areas.data, ladder.predicted[ladder.best].to_numpy())
    return Maps(**vars(likeness), boundaries=areas.boundaries)
