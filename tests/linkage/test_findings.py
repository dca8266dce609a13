import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from analysis import linkage
from analysis.linkage.methods.importance import clear_ranks
from analysis.models import Forest
from analysis.runtime.errors import InputError


@pytest.fixture(scope="module")
def data(real_data):
    return linkage.load(real_data / "linkage_train.csv", real_data / "linkage_test.csv")


@pytest.mark.parametrize("seed", [1, 2])
def test_other_seeds_name_the_same_variables(data, seed):
    fit = linkage.fit_forest(Forest(150, max_features=2, random_state=seed), data)
    assert "relies most on **spatial**, then on **temporal**." in fit.summary()
    assert fit.importance.loc["temporal", "drop"] == pytest.approx(0.0063, abs=0.0015)
    assert fit.importance.loc["tod", "drop"] == pytest.approx(0.0001, abs=0.0015)


@pytest.mark.parametrize(
    ("means", "ranks"),
    [
        ((0, 0, 0), []),
        ((0.5, 1, 0), [["b"], ["a"]]),
        ((1, 1.01, 0), [["a", "b"]]),
        ((0, -1, -1), []),  # Clearly the first, but no better than nothing.
    ],
)
def test_only_clear_gaps_order_the_variables(means, ranks):
    costs = np.random.default_rng(0).normal(means, size=(2000, 3))
    assert clear_ranks(pd.DataFrame(costs, columns=list("abc"))) == ranks


def test_the_test_files_offset_is_shown_and_left_to_the_user(data):
    p = np.full(len(data.test), 0.12)
    shift = linkage.measure_shift(data, p)
    assert shift.offset.value == pytest.approx(-0.38, abs=0.01)
    assert 0.075 < shift.offset.error < 0.12  # The test rows alone give 0.075.
    np.testing.assert_allclose(logit(shift.adjusted) - logit(p), shift.offset.value)
    assert "change 32,455 of the labels" in shift.summary().replace("\\", "")
    with pytest.raises(InputError, match="32,455 test pairs"):
        linkage.measure_shift(data, p[1:])


@pytest.mark.parametrize("flaw", ["one test row", "no distances"])
def test_an_offset_that_the_data_does_not_bound_is_not_given(flaw):
    train, test = linkage.simulate(0, rows=1000)
    if flaw == "one test row":
        data = linkage.load(train, test[:1])
    else:
        data = linkage.load(train.assign(spatial=1), test.assign(spatial=1))
    shift = linkage.measure_shift(data, np.full(len(data.test), 0.1))
    assert "is not available, because" in shift.summary()
    np.testing.assert_allclose(shift.adjusted, 0.1)
