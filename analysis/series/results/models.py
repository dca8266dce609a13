"""The pairwise models, and a picture of what each variable says about a link."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.display import (
    GREY,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    listing,
    new_panels,
    prose,
    series_style,
    shorten,
)
from analysis.display.recall import recalled
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.hawkes import Trigger
from analysis.series.methods.kernels import NODES
from analysis.series.methods.models import FEWEST_GROUPS, FEWEST_PAIRS, Fits, train
from analysis.series.methods.scorer import Scorer
from analysis.series.results.facts import distance
from analysis.series.results.pairs import Pairs

MOST_MO_DRAWN = 8
NOT_TRAINED = Unavailable("no model was trained")
AXES = {
    "spatial": "spatial (km)",
    "temporal": "temporal (days)",
    "tod": "tod (hours)",
    "dow": "dow (days)",
    "TIMERANGE": "TIMERANGE (hours)",
    "narrative": "narrative (likeness)",
}
LOG_ABOVE = {"spatial": 0.1, "temporal": 1, "TIMERANGE": 1}


@dataclass(frozen=True, eq=False)
class Models(Result):
    """What each variable says about a link."""

    fits: Fits
    pairs: Pairs
    mo: tuple[str, ...]

    @property
    def scorer(self) -> Scorer:
        """The model that gives the leads."""
        return self.fits.scorer

    @property
    def fitted(self) -> dict[str, Scorer]:
        """All three trained models, or none if there were too few links."""
        return self.fits.fitted

    def figures(self) -> dict[str, Any]:
        """The prior and each variable's strength, or what the trigger is like."""
        if trigger := self.fits.trigger:
            figures = {name: value for name, value in vars(trigger).items() if name != "scorer"}
            return figures | {"found": self.scorer.links_exist}
        return {"prior": self.scorer.prior, "strengths": self.fits.strengths.to_dict()}

    def summary(self) -> Prose:
        """The strongest variable or, with too few links to learn from, the trigger."""
        if trigger := self.fits.trigger:
            return prose(
                "{finding} The model was fitted to the crimes themselves: learning from solved "
                "ones takes {pairs} linked pairs from {groups} separate groups of offenders, and "
                "the links here number {linked}.",
                finding=_describe_trigger(trigger),
                pairs=FEWEST_PAIRS,
                groups=FEWEST_GROUPS,
                linked=self.pairs.sample.linked,
            )
        return prose(
            "Of the variables, **{strongest} says most about a link**. {pairs} The prior that two "
            "crimes within a year are linked is {prior}.",
            strongest=self.fits.strengths.idxmax(),
            pairs=self.pairs.summary(),
            prior=self.scorer.prior,
        )

    def table(self) -> Table | Unavailable:
        """Each variable's means and strength."""
        table = self.pairs.table()
        if not self.fitted or isinstance(table, Unavailable):
            return NOT_TRAINED
        frame = table.frame.assign(Strength=table.frame["Variable"].map(self.fits.strengths))
        caption = f"{table.caption} Strength is a link's mean log Bayes factor, by naive Bayes."
        return Table(frame, caption, {**table.formats, "Strength": "z.2f"})

    @recalled
    def plot(self) -> Plot | Unavailable:
        """Each model's curve for each variable."""
        if not self.fitted:
            return NOT_TRAINED
        caption = "Each variable's log Bayes factor. Above zero it favours a link."
        alt = "A panel for each variable, with a line or a marker for each model."
        evidence = self.pairs.sample.X
        measured = [name for name in AXES if name in evidence and evidence[name].std() > 1e-6]
        with new_panels(
            caption, alt, max(len(measured) + bool(self.mo), 1), row_height=1.35
        ) as plot:
            for ax, name in zip(plot.axes, measured, strict=False):
                self._draw_curves(ax, name)
            if self.mo:
                self._draw_matches(plot.axes[-1])
            for ax in plot.axes[::3]:
                ax.set_ylabel("Log Bayes factor")
            handles = plot.ax.get_legend_handles_labels()
            plot.figure.legend(*handles, loc="outside upper center", ncols=3)
        return plot

    def _draw_curves(self, ax: Any, name: str) -> None:
        column, values = (
            self.pairs.sample.X.columns.get_loc(name),
            self.pairs.sample.X[name].dropna(),
        )
        low, high = np.searchsorted(NODES, [values.min(), values.quantile(0.99)])
        shown = np.unique(np.r_[low, max(low, min(high, NODES.searchsorted(1e-3))) : high + 2])
        for index, (label, scorer) in enumerate(self.fitted.items()):
            ax.plot(NODES[shown], scorer.curves[column, shown], label=label, **series_style(index))
        if name in LOG_ABOVE and NODES[high] > 10 * LOG_ABOVE[name]:
            ax.set_xscale("symlog", linthresh=LOG_ABOVE[name], linscale=0.5)
            ax.set_xlim(left=0)
        ax.axhline(0, color=GREY, linewidth=0.7, zorder=1)
        ax.set(xlabel=AXES[name], ylim=_at_least(ax.get_ylim()))

    def _draw_matches(self, ax: Any) -> None:
        names = self.fits.strengths[list(self.mo)].nlargest(MOST_MO_DRAWN).index
        columns, places = self.pairs.sample.X.columns.get_indexer(names), np.arange(len(names))
        for index, (label, scorer) in enumerate(self.fitted.items()):
            style = series_style(index, marker=True) | {"linestyle": "none"}
            differ, match = scorer.curves[columns][:, NODES.searchsorted([0, 1])].T
            ax.plot(places + 0.2 * (index - 1), match, label=label, **style)
            ax.plot(places + 0.2 * (index - 1), differ, markerfacecolor="white", **style)
        tilt = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 18 else {}
        ax.set_xticks(places, [shorten(name, 14) for name in names], **tilt)
        ax.axhline(0, color=GREY, linewidth=0.7, zorder=1)
        ax.set(xlabel="Match (filled) or not (open)", ylim=_at_least(ax.get_ylim()))


def _describe_trigger(trigger: Trigger) -> Prose:
    if not trigger.scorer.links_exist:
        return prose(
            "**No crime can be seen to follow from another**: the places that are always busy "
            "explain these crimes about as well as a self-exciting model does."
        )
    habits = [
        prose("{name} {share:.0%}", name=name, share=share)
        for name, share in trigger.habits.items()
    ]
    return prose(
        "A self-exciting model finds that **about {share:.0%} of the crimes follow an earlier "
        "one**, half of those within {distance} and half within {days:.1f} days. The rest are "
        "background. {habits}",
        share=trigger.share,
        distance=distance(round(1000 * trigger.km, -1)),
        days=trigger.days,
        habits=prose(
            "How often one copies from the crime that it follows: {habits}.", habits=listing(habits)
        )
        if habits
        else "",
    )


def _at_least(limits: tuple[float, float]) -> tuple[float, float]:
    """A weak variable must look weak, and a straight line's far end mustn't flatten the rest."""
    return max(min(limits[0], -1), -7), max(limits[1], 1)


def fit_models(
    crimes: Crimes, known: KnownSeries, pairs: Pairs, prior: float | None = None, seed: int = 0
) -> Models:
    """Learn from the solved crimes what makes a link; with too few, fit a self-exciting model.

    Parameters
    ----------
    crimes : Crimes
    known : KnownSeries
    pairs : Pairs
    prior : float, optional
        The probability that two crimes within a year are linked. Left out: their share among the
        solved crimes, and how many unsolved crimes are known offenders' work is estimated.
    seed : int

    Returns
    -------
    Models
    """
    return Models(train(crimes, known, pairs.sample, prior, seed), pairs, crimes.mo)
