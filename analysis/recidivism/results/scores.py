"""The verdict on a set of scores, with its table and its picture."""

import numpy as np
import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Table, interval, prose
from analysis.display.recall import recalled
from analysis.recidivism.methods.scores import HONEST, Scores
from analysis.recidivism.results.features import SETS

ANSWERS = {
    "improves": "The network improves the prediction of re-arrest",
    "slight": "The network slightly improves the prediction of re-arrest",
    "mixed": "The evidence that the network improves prediction is mixed",
    "none": "The network gives no clear gain in predicting re-arrest",
}


def verdict(scores: Scores) -> Prose:
    name, model = scores.best(*HONEST)
    best, clear = scores.gains[name, model], scores.n_clear
    return prose(
        "**{answer}.** Of the {gains} gains that use no future, {clear} a 95% interval above zero "
        "and an AUC above every BASELINE. The highest is {name} with the {model} model, which "
        "goes from {before:.3f} to {after:.3f}, a change of {gain:+.3f} ({span}).",
        answer=ANSWERS[scores.verdict],
        gains=len(scores.honest_gains),
        clear={0: "none has", 1: "1 has"}.get(clear, f"{clear} have"),
        name=SETS[name],
        model=model,
        before=scores.auc["baseline", model].value,
        after=scores.auc[name, model].value,
        gain=best.value,
        span=interval(best.low, best.high, "+.3f"),
    )


def score_table(scores: Scores, caption: str) -> Table:
    rows = []
    for (name, model), area in scores.auc.items():
        gain, low, high = scores.gains.get((name, model), [np.nan] * 3)
        own = area.value, interval(area.low, area.high, ".3f")
        rows.append((SETS[name], model, *own, gain, interval(low, high, "+.3f")))
    names = ["Features", "Model", "AUC", "95% interval", "Gain", "Paired 95% interval"]
    return Table(pd.DataFrame(rows, columns=names), caption, {"AUC": ".3f", "Gain": "+.3f"})


@recalled
def gain_plot(panels: dict[str, Scores]) -> Plot:
    """The gains that use no future, in a panel under each title."""
    caption = (
        "What the network adds to the AUC, which is how often a model picks right, with 95% "
        "intervals. Where a line crosses zero, the gain may be chance."
    )
    alt = "The gain in AUC from a person's own links and from their companions', for each model."
    with display.new_panels(caption, alt, len(panels), sharex=True, sharey=True) as plot:
        for ax, (title, scores) in zip(plot.axes, panels.items(), strict=True):
            for index, model in enumerate(scores.models):
                gain, low, high = np.transpose([scores.gains[name, model] for name in HONEST])
                places = np.arange(len(HONEST)) + 0.24 * (index - (len(scores.models) - 1) / 2)
                style = display.series_style(index, marker=True) | {"linestyle": "none"}
                ax.errorbar(gain, places, xerr=[gain - low, high - gain], label=model, **style)
            ax.axvline(0, color=display.DARK_GREY, linewidth=0.8)
            ax.locator_params("x", nbins=5)
            ax.set(title=title, xlabel="Gain in AUC", ylim=(1.5, -0.5))
        ax.set_yticks([0, 1], ["Own links\n(SELF)", "Companions' links\n(NEIGHBOUR)"])
        plot.figure.legend(*ax.get_legend_handles_labels(), loc="outside right center")
    return plot
