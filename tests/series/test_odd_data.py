import numpy as np
import pytest

from analysis import series
from tests.series.examples import every_result
from tests.test_results import check_contract

CHANGES = {
    "no places": lambda table: table.assign(X=0, Y=0),
    "no dates": lambda table: table.assign(DATE_FROM=""),
    "no times and no MO": lambda table: table[["crimeID", "X", "Y", "DATE_FROM"]],
    "all alike": lambda table: table.assign(**table.iloc[0, 1:]).assign(narrative="the")[
        ["crimeID", "X", "Y", "DATE_FROM", "MO1", "narrative"]
    ],
    "an offence each": lambda table: table.assign(offence="theft " + table["crimeID"]),
    "two crimes": lambda table: table[:2],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("solved", [True, False])
def test_every_step_copes(change, solved):
    table, offenders = series.simulate(5, 120)
    crimes = series.read_crimes(CHANGES[change](table), model="none")
    results = every_result(crimes, series.read_offenders(offenders if solved else None, crimes))
    for result in results.values():
        check_contract(result)
    candidates, validation = results["candidates"], results["validation"]
    assert np.isfinite(candidates.frame["score"]).all()
    assert not (candidates.frame.groupby("crime")["probability"].sum() > 1).any()
    assert len(results["posterior"].beside(results["clusters"])) == len(candidates.known.unsolved)
    if change == "all alike":
        assert np.abs(candidates.frame["score"]).max() < 0.01
        assert "**beat" not in validation.summary()
        assert "No candidate series" in results["posterior"].summary()
