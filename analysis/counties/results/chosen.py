"""The model that is read: its coefficients, and what they mean in words."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from analysis.counties.data.north_carolina import meanings
from analysis.counties.methods.effects import (
    EVERY_PREDICTOR,
    HIGH_INFLATION,
    Explanation,
    Model,
    explain_rung,
    findings_in,
)
from analysis.counties.methods.ladder import MEAN, YOURS
from analysis.counties.results.drawing import short_name
from analysis.counties.results.ladder import Ladder
from analysis.counties.results.regression import Regression, interval_plot, p_value
from analysis.display import (
    Plot,
    Prose,
    Result,
    Table,
    bullets,
    count,
    interval,
    listing,
    number,
    prose,
)
from analysis.display.recall import recalled
from analysis.runtime.errors import UsageError
from analysis.runtime.wording import in_words

MOST_READ, MOST_DRAWN = 8, 10


@dataclass(frozen=True, eq=False)
class Chosen(Explanation, Result):
    """What goes with the target, by a model that no search has flattered.

    Attributes
    ----------
    differences : DataFrame
        What `effects` returns.
    """

    @property
    def findings(self) -> list[str]:
        """The predictors that are clear after Holm's adjustment, the largest difference first."""
        return findings_in(self.differences)

    @property
    def regression(self) -> Regression:
        """The fit itself."""
        return Regression(**vars(self.estimates))

    def effects(self) -> pd.DataFrame:
        """The target's change across each predictor's quartiles; a share, if it is logged."""
        return self.differences

    def summary(self) -> Prose:
        """The findings, by name."""
        model, findings = self.model, self.findings
        others = "each other" if model.crowded else "the others"
        overlapping = int((self.inflation > HIGH_INFLATION).sum())
        overlap = (
            f" {overlapping:,} of the terms overlap so much with others that a real relation among "
            "them may go unfound, however strong."
        )
        verdict = (
            "Of {tested}, **{found} clearly {go} with {target}**{held}: {names}.{overlap}"
            if findings
            else "Of {tested}, none clearly goes with {target}{held}: chance could give what is "
            "seen for each. That doesn't show that there is no relation.{overlap}"
        )
        return prose(
            verdict,
            tested=count(model.tested, "predictor"),
            found=len(findings),
            go="goes" if len(findings) == 1 else "go",
            target=model.response.target,
            held=f", with {others} held alike" if len(self.differences) > 1 else "",
            names=listing(findings),
            overlap=Prose(overlap if overlapping else ""),
        )

    def reading(self, most: int = MOST_READ) -> Prose:
        """The largest findings, in words."""
        model, lines = self.model, []
        for name in self.findings[:most]:
            found, (low, high) = self.differences.loc[name], model.spans.loc[name]
            meaning = meanings(model.areas.values).get(name, "").partition(";")[0]
            line = prose(
                "Where **{name}**{meaning} is {high} rather than {low}, {target} is "
                "**{size} {way}** ({interval}).",
                name=name,
                meaning=Prose(f" ({meaning[0].lower()}{meaning[1:]})" if meaning else ""),
                high=_plain(high),
                low=_plain(low),
                target=model.response.target
                + (f" + {shift:g}" if (shift := model.response.shift) else ""),
                size=change_text(model, abs(found["estimate"])).replace("+", ""),
                way="higher" if found["estimate"] > 0 else "lower",
                interval=interval(found["low"], found["high"], partial(change_text, model)),
            )
            lines.append(line)
        return bullets(lines)

    def method(self) -> Prose:
        """How the model was made, and why its findings can be trusted."""
        model = self.model
        form = (
            "There are too few areas to fit every predictor at once, so the strongest enter one at "
            "a time, and the intervals are widened for that choice. A finding may stand in for a "
            "predictor that was left out."
            if model.crowded
            else "No term is chosen by its fit, since that overstates what is kept."
        )
        names = listing(self.determined, most=8)
        determined = prose("Left out, since the others determine them: {names}.", names=names)
        years = len(model.design.names) > len(model.terms)
        return prose(
            "The model that is read here explains {response} with {name}{years}. {form} A finding "
            "must pass Holm's test for {tested}, so that noise gives one in at most 5% of tables. "
            "An interval that misses zero is not enough. {determined}",
            determined=determined if self.determined else "",
            response=str(model.response),
            name=model.name
            if model.name in (EVERY_PREDICTOR, YOURS)
            else f"the terms of “{model.name}”",
            years=", and a level for each year" if years else "",
            form=form,
            tested=count(model.tested, "predictor"),
        )

    def table(self) -> Table:
        """The coefficients. A predictor's adjusted p stands beside its terms."""
        table, adjusted = self.regression.table(), self.differences["adjusted_p"]
        alone = {str(term): term.columns[0] for term in self.model.terms if len(term.columns) == 1}
        frame = table.frame.assign(**{"Adjusted p": table.frame["Term"].map(alone).map(adjusted)})
        return replace(table, frame=frame, formats=dict.fromkeys(["p", "Adjusted p"], p_value))

    @recalled
    def plot(self) -> Plot:
        """The clearest differences, with their intervals."""
        model, response = self.model, self.model.response
        clearest = self.differences["p"].sort_values().index[:MOST_DRAWN]
        largest = dict.fromkeys([*self.findings, *clearest])
        shown = self.differences.loc[list(largest)[:MOST_DRAWN]].sort_values("estimate")
        if response.logged:
            shown[["estimate", "low", "high"]] *= 100
        caption = (
            f"How {response.target} differs between a high and a low value of each predictor (its "
            "quartiles), with the others held alike, and 95% intervals. Filled points are findings."
            " Among many predictors, some intervals miss zero by chance."
            + f" {len(shown)} of {model.tested} are drawn."
            * (len(shown) < model.tested)
        )
        label = f"Difference in {short_name(response.target)}{', %' if response.logged else ''}"
        return interval_plot(shown[::-1], caption, label)

    def figures(self) -> dict[str, Any]:
        """The findings, each predictor's difference across its quartiles, and the coefficients."""
        effects = self.differences.drop(columns=["clear", "rank"]).reset_index(names="predictor")
        return {
            "findings": self.findings,
            "response": str(self.model.response),
            "effects": effects.to_dict("records"),
            "coefficients": self.regression.figures()["coefficients"],
            "error_likeness": self.model.design.likeness,
        }


def change_text(model: Model, size: float) -> str:
    if model.response.logged:
        return f"{size:+,.1%}" if abs(size) < 100 else "over +10,000%"
    return f"{'+' if size > 0 else ''}{number(size)}"


def _plain(value: float) -> str:
    return number(int(value) if value % 1 == 0 else value)


def explain(ladder: Ladder, name: str | None = None) -> Chosen:
    """Find the predictors that go with the target, with a false finding in at most 5% of tables.

    Parameters
    ----------
    ladder : Ladder
    name : str, optional
        A model of the ladder, all of whose terms are fitted. By default it is your formula, if
        you gave one, and else a model with one term for every predictor.

    Returns
    -------
    Chosen

    Examples
    --------
    >>> from analysis import counties
    >>> areas = counties.load(counties.north_carolina(), where={"year": "87"})
    >>> ladder = counties.compare_models(areas, "crmrte ~ density + wsta", folds=2)
    >>> counties.explain(ladder).findings
    ['density']
    """
    if name and name not in ladder.rungs:
        raise UsageError(f"The ladder has no model {name}. It has {in_words(ladder.rungs)}.")
    rung = None if name == MEAN else ladder.rungs.get(name or YOURS)
    is_formula = rung is not None and rung.name == YOURS
    return Chosen(**vars(explain_rung(ladder.areas, rung, years=not is_formula)))
