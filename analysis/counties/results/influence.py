"""What a model concludes without the areas that sway it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.methods.influence import UNCHANGED, Sway
from analysis.counties.results.chosen import change_text
from analysis.counties.results.drawing import GUIDE, draw_points, short_name
from analysis.counties.results.regression import intervals
from analysis.display import Plot, Prose, Result, Table, count, listing, new_plot, prose

MOST_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Influence(Sway, Result):
    """The areas with a large Cook's `distance`, and the model's differences `without` them."""

    def summary(self) -> Prose:
        """The conclusions that depend on the influential areas."""
        if not self.influential:
            return prose("No area is influential enough to refit without it.")
        changed = self.changes[~self.changes.isin(UNCHANGED)]
        details = listing((f"{name} ({change})" for name, change in changed.items()), most=8)
        changes = prose("the finding changes for {details}", details=details)
        return prose(
            "Without {areas} ({id_name} {names}), {verdict}.",
            areas=count(len(self.influential), "influential area"),
            id_name=self.model.areas.id_name,
            names=listing(self.influential, most=6),
            verdict=changes if len(changed) else Prose("no finding changes"),
        )

    def table(self) -> Table:
        """The clearest differences, with and without the influential areas."""
        before, change = self.before, partial(change_text, self.model)
        columns = {
            "Predictor": before.index,
            "All areas": before["estimate"],
            "95% interval": intervals(before, change),
            "Without": self.without["estimate"],
            "Its interval": intervals(self.without, change),
            "Conclusion": self.changes,
        }
        frame = pd.DataFrame(columns).loc[before["p"].sort_values().index[:MOST_SHOWN]]
        cut = f" These are the {MOST_SHOWN} clearest." if len(before) > MOST_SHOWN else ""
        caption = (
            f"The difference in {self.model.response.target} across each predictor's quartiles, "
            f"with and without the influential areas.{cut}"
        )
        return Table(frame, caption, dict.fromkeys(["All areas", "Without"], change))

    def plot(self) -> Plot:
        """Each area's Cook's distance."""
        with new_plot("Each area's influence, with the threshold.", "Falling points.") as plot:
            self.draw(plot.ax)
        return plot

    def draw(self, ax: Any) -> None:
        """Put that plot on these axes."""
        draw_points(ax, np.arange(len(self.distance)) + 1, self.distance)
        ax.axhline(self.threshold, **GUIDE)
        top = f"{short_name(self.model.areas.id_name, 14)} {short_name(self.distance.index[0], 24)}"
        ax.annotate(top, (1, self.distance.iloc[0]), (6, -4), textcoords="offset points", size=7.5)
        ax.set(xlabel="Areas, most influential first", ylabel="Cook's distance")

    def figures(self) -> dict[str, Any]:
        """The influential areas."""
        return {"influential": self.influential}
