"""Split the narratives into groups by k-means, name each, and lay a sample out in a plane."""

import numpy as np
import pandas as pd

from analysis.narratives.methods.privacy import showable
from analysis.narratives.methods.ranking import Ranking
from analysis.runtime.cache import cached
from analysis.runtime.parameters import require_range
from analysis.runtime.seeds import derive_seed
from analysis.text.terms import Terms
from analysis.text.vectors import Vectors, unit_rows

MAX_GROUPS, NAME_TERMS, TEXTS_A_GROUP = 24, 4, 3
MOST_FITTED, MOST_DRAWN, SPARSE_DIRECTIONS = 10_000, 800, 32


def form_groups(
    ranking: Ranking, groups: int, seed: int, quotes: bool
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Each incident with its group; each group's terms, size and usual label; the drawn places."""
    require_range("groups", groups, 2, MAX_GROUPS)
    vectors, written = ranking.likeness.vectors, ranking.incidents.written
    clusters, drawn, places = _cluster(vectors, min(groups, len(vectors) // TEXTS_A_GROUP), seed)
    largest_first = pd.Series(clusters[written["text"]]).value_counts().index
    group_of_text = largest_first.get_indexer(clusters) + 1
    members = written.drop(columns="text").assign(group=group_of_text[written["text"]])

    visible, described = showable(ranking.features, quotes), {}
    for number, labels in members.groupby("group")["label"]:
        shares = labels.value_counts() / len(labels)
        terms = _telling_terms(ranking.features.terms, group_of_text == number, visible)
        described[number] = terms, len(labels), *next(shares.items(), (None, np.nan))
    columns = ["terms", "incidents", "label", "label_share"]
    layout = pd.DataFrame(places, columns=["x", "y"]).assign(group=group_of_text[drawn])
    return members, pd.DataFrame.from_dict(described, "index", columns=columns), layout


@cached
def _cluster(vectors: Vectors, groups: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's cluster, the rows that are drawn, and their places."""
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    order = np.random.default_rng(derive_seed(seed, "groups")).permutation(len(vectors))
    fitted, drawn = order[:MOST_FITTED], order[:MOST_DRAWN]
    state = derive_seed(seed, "clusters")
    with threadpool_limits(1):
        points = vectors.dense
        if vectors.sparse.nnz:
            *_, axes = randomized_svd(
                vectors.sparse[fitted], SPARSE_DIRECTIONS, n_iter=2, random_state=state
            )
            points = unit_rows(np.hstack([points, vectors.sparse @ axes.T]))
        groups = min(groups, len(np.unique(points[drawn].round(3), axis=0)))
        if groups < 2:
            return np.zeros(len(points), int), drawn, np.zeros((len(drawn), 2))
        means = KMeans(groups, n_init=3, random_state=state).fit(points[fitted])
        layout = TSNE(perplexity=min(30, len(drawn) / 3), max_iter=400, random_state=state)
        return means.predict(points), drawn, layout.fit_transform(points[drawn])


def _telling_terms(terms: Terms, inside: np.ndarray, visible: np.ndarray) -> list[str]:
    """The terms that add most to the divergence of some texts from all, with no stem twice."""
    overall = terms.spread() / len(inside)
    share = terms.spread(np.flatnonzero(inside)) / inside.sum()
    telling = visible * share * np.log((share + 1e-9) / (overall + 1e-9))
    names, used = [], set[str]()
    for term in np.argsort(-telling, kind="stable")[: 10 * NAME_TERMS]:
        stems = terms.stems[term].split()
        if telling[term] > 0 and used.isdisjoint(stems):
            names.append(terms.names[term])
            used.update(stems)
    return names[:NAME_TERMS]
