"""Arrest records whose truth is known, and the recidivism report's claims about them."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from analysis import recidivism
from analysis.models import Forest

from . import Trial

# The report's own models, with fewer trees.
MODELS = {
    "logistic": LogisticRegression(C=0.1, max_iter=1000),
    "forest": Forest(30, min_samples_split=100),
}
CHANCE = {"effect": 0, "demographics": 0}
WORLDS: dict[str, dict[str, Any]] = {
    "noise": {"people": 5000, **CHANCE},
    "risk drifts with the date": {"people": 5000, "effect": 0, "drift": 0.3},
    "own history, no network effect": {"people": 9000, "effect": 0, "frailty": 1.5},
    "a network effect": {"people": 12_000},
}


@cache
def study(world: str, seed: int) -> Any:
    """The second cohort where own history matters, and otherwise the first."""
    table = recidivism.simulate(seed, **WORLDS[world])
    # No model sees these teams, and they go with nothing. Companions share one.
    table["team"] = np.random.default_rng(seed).integers(6, size=len(table))[table["SeqE"]]
    number = 2 if "frailty" in WORLDS[world] else 1
    records = recidivism.load(table, groups=["team"])
    features = recidivism.build_features(recidivism.follow(records, number))
    return recidivism.evaluate(features, MODELS, seed=seed)


def covers_a_half(seed: int) -> float:
    intervals = study("noise", seed).figures()["auc_interval"]
    honest = [
        found for name in ("baseline", "self", "neighbour") for found in intervals[name].values()
    ]
    return float(np.mean([found["low"] <= 0.5 <= found["high"] for found in honest]))


def claims_any_gain(world: str, seed: int) -> bool:
    """Even "the evidence is mixed" counts."""
    return study(world, seed).figures()["verdict"] != "none"


def finds_the_gain(seed: int) -> bool:
    return study("a network effect", seed).figures()["verdict"] == "improves"


def claims_a_gap(seed: int) -> bool:
    """The models see sex and age, so only between teams is a gap sure to be false."""
    rates = recidivism.errors_by_group(study("noise", seed), "self", "forest").rates
    teams = recidivism.GroupErrors("", rates[rates["column"].isin(["All", "team"])], {})
    return teams.figures()["widest_gap"]["beyond_chance"]


def follow_up_end(collapses: bool, seed: int) -> tuple[str, str]:
    """When follow-up ends, and when the complete records do. Past that, a tenth are kept."""
    table = recidivism.simulate(seed, people=3000)
    dates = pd.to_datetime(table["dateInf"])
    cut = pd.Timestamp(2008, 1 + seed % 12, 1)
    if collapses:
        table = table[(dates < cut) | (table["SeqE"] % 10 == 0)]
    complete = cut - pd.Timedelta(days=1) if collapses else dates.max()
    found = recidivism.audit(recidivism.follow(recidivism.load(table))).figures()
    return found["observed_until"], str(complete.date())


def ends_early(seed: int) -> bool:
    found, complete = follow_up_end(False, seed)
    return found != complete


def ends_at_the_collapse(seed: int) -> bool:
    found, complete = map(pd.Timestamp, follow_up_end(True, seed))
    return 0 <= (complete - found).days <= 92


HELPS, ENDS = "The network helps", "Follow-up ends at a collapse"
TRIALS = [
    Trial("An AUC's 95% interval", "noise", "covers 0.5", covers_a_half, 200, 4, at_least=0.93),
    Trial(HELPS, "noise", "false", partial(claims_any_gain, "noise"), 200, 4, at_most=0.05),
    *(
        Trial(HELPS, world, "false", partial(claims_any_gain, world), 60, at_most=0.05)
        for world in ("risk drifts with the date", "own history, no network effect")
    ),
    Trial(HELPS, "a network effect", "found", finds_the_gain, 40, 1, at_least=0.8),
    Trial("Groups differ in false positives", "noise", "false", claims_a_gap, 200, 4, at_most=0.05),
    Trial(ENDS, "complete records", "false", ends_early, 60, 2, at_most=0.05),
    Trial(ENDS, "nine rows in ten are lost", "found", ends_at_the_collapse, 60, 2, at_least=0.9),
]
