"""The quick, seeded part of benchmarks/claims.py."""

import pytest

from benchmarks.worlds import Trial, judge, trials

QUICK = [
    pytest.param(trial, id=f"{study}: {trial.claim}, {trial.world}")
    for study, listed in trials().items()
    for trial in listed
    if trial.quick_runs
]


@pytest.mark.parametrize("trial", QUICK)
def test_a_claim_holds_at_its_rate(trial):
    outcome = judge(trial, [float(trial.run(seed)) for seed in range(trial.quick_runs)])
    assert outcome.holds, f"{trial.measure}: {outcome.mean:.3f}"


@pytest.mark.parametrize(("false_claims", "holds"), [(0, True), (2, True), (4, False), (20, False)])
def test_the_judge_fails_a_rate_that_chance_does_not_explain(false_claims, holds):
    trial = Trial("a claim", "no effect", "false", float, runs=20, at_most=0.05)
    values = [1.0] * false_claims + [0.0] * (20 - false_claims)
    assert judge(trial, values).holds is holds
