from sklearn.utils.estimator_checks import parametrize_with_checks

from analysis.models import (
    AdditiveLogistic,
    Forest,
    ForestRegressor,
    PenalizedLinear,
    PenalizedLogistic,
)


@parametrize_with_checks(
    [
        PenalizedLinear(),
        PenalizedLinear(0.5, 0.01),
        PenalizedLogistic(cv=3),
        PenalizedLogistic(0.5, 0.01),
        Forest(10, n_jobs=1),
        ForestRegressor(10, n_jobs=1),
        AdditiveLogistic(),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
