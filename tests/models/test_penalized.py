import numpy as np
import pytest
from scipy.special import expit
from sklearn.model_selection import PredefinedSplit

from analysis.models import AdditiveLogistic, PenalizedLinear, PenalizedLogistic
from analysis.models.metrics import auc

# From R's glmnet at mixture 0.75 and penalty 0.001: the intercept, then the columns.
GLMNET = {
    PenalizedLinear: (
        [0.08988766, -0.002281858, -0.0001508000, -0.001997971, -0.005127809]
        + [0.04149103, 0.008095717, 0.005668164, 0.00002118156],
        0.9219542,
    ),
    PenalizedLogistic: (
        [-0.4115564, -0.2377926, -0.01115728, -0.09420401, -0.1964913]
        + [1.337088, 0.3543942, 0.1199414, 0.0005077161],
        0.9352605,
    ),
}


@pytest.mark.parametrize("kind", GLMNET)
def test_coefficients_match_glmnet(kind, linkage_train):
    X, y = linkage_train
    model = kind(0.75, 0.001).fit(X, y)
    coefficients, area = GLMNET[kind]
    np.testing.assert_allclose([model.intercept_, *model.coef_], coefficients, rtol=1e-5)
    assert auc(y, X @ model.coef_) == pytest.approx(area, abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "length", "least", "one_se"),
    [(PenalizedLogistic, 66, 7.337e-5, 0.002762), (PenalizedLinear, 61, 1.168e-4, 0.01618)],
)
def test_cross_validation_matches_glmnet(kind, length, least, one_se, linkage_train):
    folds = PredefinedSplit(np.arange(30_000) % 10)
    model = kind(0.75, cv=folds).fit(*linkage_train)
    assert model.path_.penalties[0] == pytest.approx(0.03103068, rel=1e-6)
    assert (len(model.path_.penalties), model.path_.best) == (length, length - 1)
    assert model.penalty_ == pytest.approx(least, rel=1e-3)
    careful = kind(0.75, cv=folds, rule="1se").fit(*linkage_train)
    assert careful.penalty_ == pytest.approx(one_se, rel=1e-3)


@pytest.mark.parametrize("kind", GLMNET)
@pytest.mark.parametrize("seed", range(25))
def test_random_problems_meet_the_optimality_conditions(kind, seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(20, 200), random.integers(1, 60)
    shared = random.normal(size=(rows, 1)) * random.choice([0, 3])
    X = (random.standard_t(3, (rows, columns)) + shared) * 10.0 ** random.integers(-3, 4, columns)
    signal = X[:, 0] / X[:, 0].std() + random.choice([0, 1]) * random.normal(size=rows)
    y = signal if kind is PenalizedLinear else (signal > np.median(signal)).astype(int)
    mixture, penalty = random.choice([0, 0.3, 1]), 10 ** random.uniform(-4, -0.5)

    model = kind(mixture, penalty).fit(X, y)
    scores = X @ model.coef_ + model.intercept_
    residual = y - (scores if kind is PenalizedLinear else expit(scores))
    coef = model.coef_ * X.std(axis=0)
    ridge = penalty * (1 - mixture) / (y.std() if kind is PenalizedLinear else 1)
    pull = ((X - X.mean(axis=0)) / X.std(axis=0)).T @ residual / rows - ridge * coef
    assert abs(residual.mean()) < 1e-7
    assert np.all(np.abs(pull) <= penalty * mixture + 1e-7)
    active = coef != 0
    np.testing.assert_allclose(pull[active], penalty * mixture * np.sign(coef[active]), atol=1e-7)


def test_a_constant_column_gets_no_coefficient_and_mixtures_are_tuned():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(150, 40)), np.full(150, 0.1)])
    model = PenalizedLinear([0, 1], random_state=0).fit(X, 3 * X[:, 0] + random.normal(size=150))
    assert model.coef_[-1] == 0
    assert model.mixture_ == 1  # One true predictor among forty is the lasso's case.


# From R's glmnet, fully converged, at mixture 0.75, with weights 0, 0.5, ..., 3: the fit
# at penalty 0.001; then the path's length, its first penalty, lambda.1se, and cvm and cvsd there.
WEIGHTED_GLMNET = {
    PenalizedLinear: (
        [0.09308707, -0.002358439, -0.0001566895, -0.002186500, -0.005109181]
        + [0.04538671, 0.009022914, 0.005589175, 0.00001370019],
        [61, 0.03212555, 0.02017578, 0.01624898, 0.0009511161],
    ),
    PenalizedLogistic: (
        [-0.3615113, -0.2452801, -0.01146045, -0.09841714, -0.1858949]
        + [1.393618, 0.3825736, 0.09421905, 0.0003781276],
        [66, 0.03212555, 0.002605803, 0.09471842 / 2, 0.004643229 / 2],
    ),
}


@pytest.mark.parametrize("kind", GLMNET)
def test_weights_have_glmnets_meaning(kind, linkage_train):
    rows = np.arange(30_000)
    coefficients, tuning = WEIGHTED_GLMNET[kind]
    model = kind(0.75, 0.001).fit(*linkage_train, sample_weight=rows % 7 / 2)
    np.testing.assert_allclose([model.intercept_, *model.coef_], coefficients, rtol=1e-5)
    path = kind(0.75, cv=PredefinedSplit(rows % 10)).fit(*linkage_train, rows % 7 / 2).path_
    at_one_se = [each[path.one_se] for each in (path.penalties, path.loss, path.standard_error)]
    np.testing.assert_allclose([len(path.penalties), path.penalties[0], *at_one_se], tuning, 1e-4)


def test_ridge_goes_on_until_it_matches_the_other_mixtures(linkage_train):
    ridge, lasso = PenalizedLogistic([0, 1], cv=4, random_state=0).fit(*linkage_train).paths_
    assert len(ridge.penalties) > 100
    assert ridge.loss.min() == pytest.approx(lasso.loss.min(), abs=2e-5)


@pytest.mark.parametrize("kind", [*GLMNET, AdditiveLogistic])
def test_a_column_that_varies_only_by_rounding_is_constant(kind):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 300)
    signal = y + random.normal(size=300)
    rounded = np.column_stack([signal, np.where(y, 0.3, 0.1 + 0.2)])
    exact = np.column_stack([signal, np.full(300, 0.3)])
    model = kind() if kind is AdditiveLogistic else kind(0.5, 0.001)
    score = "predict" if kind is PenalizedLinear else "decision_function"
    scores = [getattr(model.fit(X, y), score)(X) for X in (rounded, exact)]
    np.testing.assert_allclose(*scores)


def test_a_small_spread_about_a_large_value_is_not_rounding():
    seconds = np.linspace(0, 1, 50)
    model = PenalizedLinear(penalty=0).fit(1.7e9 + seconds[:, None], 2 * seconds)
    assert model.coef_[0] == pytest.approx(2)
