import numpy as np
import pytest
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Lda
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from analysis import linkage
from analysis.runtime.errors import InputError

DATA = linkage.load(*linkage.simulate(3, rows=1200, share=0.1))
ROWS = np.arange(1200)
ONE = {"lda": Lda()}


@pytest.mark.parametrize(
    "cv",
    [
        4,
        selection.KFold(3, shuffle=True, random_state=1),
        selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=1),
        selection.TimeSeriesSplit(3),
        selection.PredefinedSplit(ROWS % 3 - 1),
        [(ROWS[:500], ROWS[900:])],
        [(ROWS < 600, ROWS >= 600)],
    ],
)
def test_any_cv_scores_as_in_scikit_learn(cv):
    scores = selection.cross_val_score(Lda(), DATA.X, DATA.y, cv=cv, scoring="neg_log_loss")
    assert linkage.compare(ONE, DATA, cv).figures()["log_loss"] == pytest.approx(-scores.mean())


def test_folds_by_row_by_group_and_from_a_generator_agree():
    groups, splitter = ROWS % 4, selection.LeaveOneGroupOut()
    p = selection.cross_val_predict(
        Lda(), DATA.X, DATA.y, groups=groups, cv=splitter, method="predict_proba"
    )[:, 1]
    (_, alarms), (misses, _) = confusion_matrix(DATA.y, p > 1 / 9)
    for folds in (groups, list("abcd" * 300), splitter, splitter.split(ROWS, groups=groups)):
        contest = linkage.compare(ONE, DATA, folds, groups=groups)
        np.testing.assert_allclose(contest.probabilities["lda"], p)
        assert contest.figures()["log_loss"] == pytest.approx(log_loss(DATA.y, p))
        assert f"{alarms} false positives and {misses} false negatives" in contest.cost_summary()
        assert contest.figures()["cost"] == alarms + 8 * misses


def test_the_seed_drives_a_shuffling_splitter_and_unscored_rows_are_counted():
    splitter = selection.ShuffleSplit(2, test_size=100)
    first, again, other = (linkage.compare(ONE, DATA, splitter, seed) for seed in (1, 1, 2))
    assert first.figures() == again.figures() != other.figures()
    assert splitter.random_state is None and "of the 1,200 rows" in first.summary()


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (ROWS[:50] % 2, "1,200 training rows, but folds for 50"),
        (selection.GroupKFold(), "groups"),
        ([(ROWS, ROWS[:10])], "also holds out"),
        (DATA.y, "leaves a class out"),
        (1, "can't split"),
        ("ten", "can't split"),
    ],
)
def test_bad_folds_are_named(folds, message):
    with pytest.raises(InputError, match=message):
        linkage.compare(ONE, DATA, folds)


class Vandal(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        X["spatial"], y[:] = -1.0, 0
        return self

    def predict_proba(self, X):
        X.loc[:, "tod"] = -1.0
        return np.full((len(X), 2), 0.5)


def test_a_candidate_gets_its_own_copy_of_the_data():
    X, y, test = DATA.X.copy(), DATA.y.copy(), DATA.test.copy()
    linkage.compare({"vandal": Vandal()}, DATA, 2).predict()
    linkage.repeat_holdout({"vandal": Vandal()}, DATA, repeats=2, size=100)
    assert DATA.X.equals(X) and DATA.test.equals(test) and np.array_equal(DATA.y, y)


SETTING = {"power": 1.0}


class Power(TransformerMixin, BaseEstimator):
    """Depends on a global, and keeps no sign of having been fitted."""

    def fit(self, X, y):
        return self

    def transform(self, X):
        return X ** SETTING["power"]


@pytest.mark.parametrize("step", [Power(), FunctionTransformer(lambda X: X ** SETTING["power"])])
def test_a_users_step_always_runs_and_the_library_step_after_it_is_recalled(
    step, monkeypatch, tmp_path
):
    monkeypatch.setenv("CASEBRIEF_CACHE", str(tmp_path))
    model = make_pipeline(step, StandardScaler(copy=False), Lda())

    def entry(power):
        monkeypatch.setitem(SETTING, "power", power)
        contest = linkage.compare({"mine": model}, DATA, 2)
        expected = clone(model).fit(DATA.X, DATA.y).predict_proba(DATA.test)[:, 1]
        np.testing.assert_allclose(contest.predict(), expected)
        return contest.figures()["log_loss"], len([*tmp_path.rglob("*.result")])

    first, other, again = entry(0.1), entry(0.9), entry(0.1)
    assert first[0] == again[0] != other[0]
    assert (first[1], other[1], again[1]) == (3, 6, 6)  # Two folds and the final fit, once each.
