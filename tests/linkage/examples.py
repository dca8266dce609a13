from sklearn.dummy import DummyClassifier

from analysis import linkage
from analysis.models import Forest, PenalizedLinear, PenalizedLogistic


def results(data, repeats, size):
    net = PenalizedLogistic(0.75, cv=3, random_state=0)
    logistic = linkage.fit_penalized(net, data)
    forest = linkage.fit_forest(Forest(repeats**2, random_state=0), data)
    contest = linkage.compare({"constant": DummyClassifier(), "logistic": net}, data, 2)
    return [
        data,
        linkage.fit_penalized(PenalizedLinear([0, 1], cv=3, random_state=0), data),
        logistic,
        forest,
        linkage.training_roc(data.y, logistic=logistic.scores, forest=forest.scores),
        linkage.repeat_holdout({"logistic": net}, data, repeats, size),
        contest,
        linkage.measure_shift(data, contest.predict()),
    ]


def usual():
    return results(linkage.load(*linkage.simulate(0, rows=1500)), repeats=3, size=200)


def tiny():
    """The fewest rows allowed, with columns that never vary and no test file."""
    train = linkage.simulate(0, rows=1000)[0].groupby("y").head(11)
    return results(linkage.load(train.assign(LOC=0, POA=0, MOA=0, tod=1.0)), repeats=1, size=2)
