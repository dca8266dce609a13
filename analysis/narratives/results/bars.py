"""The bar chart that several results share."""

import pandas as pd

from analysis.display import Plot, Unavailable, new_plot, shorten
from analysis.display.recall import recalled


@recalled
def bar_chart(values: pd.Series, caption: str, x_label: str, y_label: str) -> Plot | Unavailable:
    """A horizontal bar for each value, the first on top, named by the index."""
    if values.empty:
        return Unavailable("there is nothing to draw", what="The plot")
    alt = f"A bar chart of {x_label.lower()} by {y_label.lower()}."
    with new_plot(caption, alt, height=0.6 + 0.22 * len(values)) as plot:
        names = [shorten(name, 48) for name in values.index]
        plot.ax.barh(range(len(values)), values, tick_label=names)
        plot.ax.set(xlabel=x_label, ylabel=y_label, ylim=(len(values) - 0.4, -0.6))
        plot.ax.xaxis.set_major_formatter("{x:,g}")
        plot.ax.grid(False, axis="y")
    return plot
