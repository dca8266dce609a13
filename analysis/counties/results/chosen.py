"""The model that is read: its coefficients, and what they mean in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.methods.effects import Explanation, Model, explain_rung
from analysis.counties.results.drawing import short_name
from analysis.counties.results.ladder import Ladder
from analysis.counties.results.regression import Regression, interval_plot
from analysis.display import (
    Plot,
    Prose,
    Result,
    Table,
    bullets,
    count,
    interval,
    number,
    paragraphs,
    prose,
)

MOST_READ, MOST_DRAWN = 8, 12


@dataclass(frozen=True, eq=False)
class Chosen(Explanation, Result):
    """What goes with the target, by one linear model."""

    @property
    def regression(self) -> Regression:
        """The fit itself."""
        return Regression(**vars(self.estimates))

    def effects(self) -> pd.DataFrame:
        """The target's change across each predictor's quartiles; a share, if it is logged."""
        return self.differences

    def summary(self) -> Prose:
        """The model, and how many of its predictors are clear."""
        return prose(
            "The chosen model, {name}, explains {response} with {predictors}, and **the 95% "
            "interval excludes zero for {clear} of them**.",
            name=self.model.name,
            response=str(self.model.response),
            predictors=count(len(self.differences), "predictor"),
            clear=int(self.differences["clear"].sum()),
        )

    def reading(self, most: int = MOST_READ) -> Prose:
        """The largest clear differences, in words."""
        model, clear = self.model, self.differences[self.differences["clear"]]
        if clear.empty:
            return Prose("")
        largest = clear.sort_values("estimate", key=np.abs, ascending=False).head(most)
        lines = [
            prose(
                "Where **{name}** is {high} rather than {low}, {target} differs by **{size}** "
                "({interval}).",
                name=name,
                high=_plain(model.spans.at[name, "high"]),
                low=_plain(model.spans.at[name, "low"]),
                target=model.response.target,
                size=change_text(model, found["estimate"]),
                interval=interval(found["low"], found["high"], lambda x: change_text(model, x)),
            )
            for name, found in largest.iterrows()
        ]
        shifted = f"The percentages are of the target plus {model.response.shift:g}."
        return paragraphs(bullets(lines), shifted if model.response.shift else "")

    def table(self) -> Table:
        """The coefficients."""
        return self.regression.table()

    def plot(self) -> Plot:
        """The clearest differences, with their intervals."""
        response = self.model.response
        shown = self.differences.sort_values("p").head(MOST_DRAWN).sort_values("estimate")
        if response.logged:
            shown[["estimate", "low", "high"]] *= 100
        caption = (
            f"How {response.target} differs between a high and a low value of each predictor (its "
            "quartiles), with the others held alike, and 95% intervals. Filled points are findings."
        )
        label = f"Difference in {short_name(response.target)}{', %' if response.logged else ''}"
        return interval_plot(shown[::-1], caption, label)

    def figures(self) -> dict[str, Any]:
        """The coefficients."""
        return {"coefficients": self.regression.figures()["coefficients"]}


def change_text(model: Model, size: float) -> str:
    if model.response.logged:
        return f"{size:+,.1%}" if abs(size) < 100 else "over +10,000%"
    return f"{'+' if size > 0 else ''}{number(size)}"


def _plain(value: float) -> str:
    return number(int(value) if value % 1 == 0 else value)


def explain(ladder: Ladder, name: str | None = None) -> Chosen:
    """The ladder's best model, or the one named."""
    return Chosen(
        **vars(explain_rung(ladder.areas, ladder.rungs[name or ladder.best], ladder.seed))
    )
