"""The first page: what was found, in plain words and one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, prose
from analysis.recidivism.data.cohorts import Cohort
from analysis.recidivism.methods.scores import HONEST
from analysis.recidivism.results.audit import Audit
from analysis.recidivism.results.evaluation import Evaluation
from analysis.recidivism.results.rearrests import Rearrests
from analysis.recidivism.results.scores import gain_plot

ORDINALS = {1: "first", 2: "second"}
ANSWERS = {
    "improves": "knowing the network helps to predict the next",
    "slight": "knowing the network helps to predict the next, but only slightly",
    "mixed": "the models disagree on whether the network helps",
    "none": "the network gives no clear help",
}


@dataclass(frozen=True, eq=False)
class Findings(Result):
    """The answer for each cohort, for a reader who stops at page 1. `findings` makes it."""

    checks: Audit
    fits: Sequence[tuple[Cohort, Evaluation | Unavailable]]

    def figures(self) -> dict[str, Any]:
        """For each cohort: the verdict, and the best AUC without the network and with it."""
        return {ORDINALS[cohort.number]: _headline(fit) for cohort, fit in self.fits}

    def summary(self) -> Prose:
        """A point for each cohort, and then the data that they rest on."""
        points = display.bullets(_point(cohort, fit) for cohort, fit in self.fits)
        return display.paragraphs(points, self.checks.coverage())

    def table(self) -> Table | Unavailable:
        """Each cohort's size and its share re-arrested."""
        return Rearrests(self.checks.cohorts).table()

    def plot(self) -> Plot:
        """What the network adds or, if no cohort is modelled, how soon people are re-arrested."""
        modelled = {
            cohort.name: fit.scores for cohort, fit in self.fits if isinstance(fit, Evaluation)
        }
        return gain_plot(modelled) if modelled else Rearrests(self.checks.cohorts).plot()


def _headline(fit: Evaluation | Unavailable) -> dict[str, Any]:
    if isinstance(fit, Unavailable):
        return fit.figures()
    scores, sets = fit.scores, {"without": ["baseline"], "with": HONEST}
    areas = {side: scores.auc[scores.best(*names)].value for side, names in sets.items()}
    beats_chance = any(scores.auc[scores.best(*names)].low > 0.5 for names in sets.values())
    return {"verdict": scores.verdict, "auc": areas, "beats_chance": beats_chance}


def _point(cohort: Cohort, fit: Evaluation | Unavailable) -> Prose:
    ordinal, found = ORDINALS[cohort.number], _headline(fit)
    if isinstance(fit, Unavailable):
        sentence = "**After a {ordinal} arrest, there is no answer**, because {because}."
        return prose(sentence, ordinal=ordinal, **found)
    return prose(
        "**After a {ordinal} arrest, {answer}.** Of {people} people{who}, {share:.0%} were "
        "re-arrested within {horizon}. Shown one who was and one who was not, the best model picks "
        "right {auc[without]:.1%} of the time without the network, and {auc[with]:.1%} with it. "
        "{coin}",
        coin="A coin gets 50%." if found["beats_chance"] else "Neither clearly beats a coin.",
        ordinal=ordinal,
        answer=ANSWERS[found["verdict"]],
        people=len(cohort),
        who=Prose("" if cohort.everyone else " arrested with someone else"),
        share=Rearrests([cohort]).figures()[cohort.name]["share"],
        horizon=display.count(cohort.horizon_days, "day"),
        **found,
    )


def findings(checks: Audit, *fits: Evaluation | Unavailable) -> Findings:
    """Say in plain words what the study found.

    Parameters
    ----------
    checks : Audit
        From `audit`.
    *fits : Evaluation or Unavailable
        From `evaluate`, one for each of the audit's cohorts, in their order.

    Returns
    -------
    Findings
    """
    return Findings(checks, list(zip(checks.cohorts, fits, strict=True)))
