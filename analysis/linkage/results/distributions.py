"""A picture of how two groups of pairs differ in the eight predictors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.display import PALETTE, Plot, new_plot, series_style
from analysis.display.recall import recalled
from analysis.linkage.data.pairs import MATCHES, PREDICTORS


@recalled
def plot_distributions(groups: Mapping[str, pd.DataFrame]) -> Plot:
    """Six panels: a cumulative distribution for each distance, then bars for the matches."""
    both = " and of ".join(groups).lower()
    caption = f"The share of {both} pairs at or below each value, and that match."
    alt = f"Cumulative distributions of five variables, and bars for three, of {both} pairs."
    shares, places = np.linspace(0, 1, 201), np.arange(len(MATCHES))
    distances = [name for name in PREDICTORS if name not in MATCHES]
    with new_plot(caption, alt, rows=2, columns=3, height=3.2, sharey=True) as plot:
        *curves, bars = plot.axes
        for index, (label, pairs) in enumerate(groups.items()):
            for ax, name in zip(curves, distances, strict=True):
                values = np.quantile(pairs[name], shares)
                ax.plot(values, shares, label=label, **series_style(index))
            style = {"color": PALETTE[index], "hatch": "//" * index, "edgecolor": "white"}
            bars.bar(places + 0.38 * index - 0.19, pairs[MATCHES].mean(), 0.38, **style)
        for ax, name in zip(curves, distances, strict=True):
            # A long tail would squeeze everything else against the axis.
            reach = max(pairs[name].quantile(0.97) for pairs in groups.values()) or 1
            ax.set(xlabel=name, xlim=(-0.02 * reach, 1.05 * reach))
        bars.set_xticks(places, MATCHES)
        bars.set(xlabel="Match", ylim=(0, 1.02), yticks=[0, 0.5, 1])
        for ax in plot.axes[::3]:
            ax.set_ylabel("Share of pairs")
        plot.figure.legend(
            *plot.ax.get_legend_handles_labels(), loc="outside upper center", ncols=2
        )
    return plot
