from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from analysis import series
from analysis.series.methods.posterior import same_tree


def labels(frame):
    """A crime in no series is a cluster of its own."""
    return frame["series"].fillna(-1 - frame.index.to_series())


def test_average_linkage_agrees_with_scikit_learn(messy):
    unsolved = series.compare_unsolved(messy.crimes, messy.known, messy.models.scorer)
    frame = series.cluster(unsolved, cut=2.0).frame
    first, second = (frame["crime"].to_numpy()[side] for side in np.triu_indices(len(frame), 1))
    scores = messy.models.scorer.score(series.evidence(messy.crimes, first, second))
    options = {"metric": "precomputed", "linkage": "average", "distance_threshold": 98}
    expected = AgglomerativeClustering(None, **options).fit_predict(squareform(100 - scores))
    assert frame["series"].nunique() > 10
    assert adjusted_rand_score(expected, labels(frame)) == 1


def test_the_chance_of_one_tree_agrees_with_enumeration():
    chances = np.tril(np.random.default_rng(3).lognormal(0, 2, (6, 6)))
    chances /= chances.sum(axis=1, keepdims=True)  # The diagonal is the background's share.
    expected = np.zeros((6, 6))
    for parents in product(*(range(crime + 1) for crime in range(6))):
        roots = np.arange(6)
        for crime, parent in enumerate(parents):
            roots[crime] = roots[parent]
        expected += chances[range(6), parents].prod() * np.equal.outer(roots, roots)
    np.testing.assert_allclose(same_tree(np.tril(chances, -1)), expected)


def test_blocks_change_little(messy, monkeypatch):
    def run():
        nobody = series.read_offenders(None, messy.crimes)
        unsolved = series.compare_unsolved.__wrapped__(messy.crimes, nobody, messy.models.scorer)
        links = series.link_probabilities(unsolved).links.set_index(["crime_1", "crime_2"])
        return len(unsolved.blocks), series.cluster(unsolved), links["probability"]

    one, whole, exact = run()
    monkeypatch.setattr("analysis.series.methods.unsolved.ONE_BLOCK_UP_TO", 100)
    several, split, approximate = run()
    assert one == 1 < several and "blocks" in split.summary() and "blocks" not in whole.summary()
    assert adjusted_rand_score(labels(whole.frame), labels(split.frame)) > 0.9
    likely = exact[exact > 0.2]
    assert len(likely) > 30
    assert (approximate.reindex(likely.index, fill_value=0) - likely).abs().mean() < 0.01


@pytest.mark.parametrize("unsolved_crimes", [0, 1, 2])
def test_hardly_any_unsolved_crimes(messy, unsolved_crimes):
    crimes, scorer = messy.crimes, messy.models.scorer
    table = crimes.places.assign(offender=crimes.ids, crimeID=crimes.ids)[unsolved_crimes:]
    known = series.read_offenders(table, crimes)
    unsolved = series.compare_unsolved(crimes, known, scorer)
    candidates = series.rank_candidates(crimes, known, scorer)
    clusters, posterior = series.cluster(unsolved), series.link_probabilities(unsolved)
    assert len(posterior.beside(clusters)) == len(candidates.frame) / 10 == unsolved_crimes
    assert ("Every crime is solved" in candidates.summary()) == (unsolved_crimes == 0)
    assert ("fewer than two" in posterior.summary()) == (unsolved_crimes < 2)
    assert ("nothing to cluster" in clusters.summary()) == (unsolved_crimes < 2)
