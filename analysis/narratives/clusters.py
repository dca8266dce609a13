"""Cluster rows by k-means, and lay a sample of them out in a plane."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from analysis.runtime.cache import cached
from analysis.runtime.seeds import derive_seed
from analysis.text.vectors import Vectors, unit_rows

MOST_FITTED, MOST_DRAWN, SPARSE_DIRECTIONS = 10_000, 800, 32


@cached
def cluster(points: Vectors, groups: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's group, the rows that are drawn, and their places."""
    order = np.random.default_rng(derive_seed(seed, "groups")).permutation(len(points))
    fitted, drawn = order[:MOST_FITTED], order[:MOST_DRAWN]
    state = derive_seed(seed, "clusters")
    with threadpool_limits(1):
        vectors = points.dense
        if points.sparse.nnz:
            *_, axes = randomized_svd(
                points.sparse[fitted], SPARSE_DIRECTIONS, n_iter=2, random_state=state
            )
            vectors = unit_rows(np.hstack([vectors, points.sparse @ axes.T]))
        groups = min(groups, len(np.unique(vectors[drawn].round(3), axis=0)))
        if groups < 2:
            return np.zeros(len(points), int), drawn, np.zeros((len(drawn), 2))
        means = KMeans(groups, n_init=3, random_state=state).fit(vectors[fitted])
        layout = TSNE(perplexity=min(30, len(drawn) / 3), max_iter=400, random_state=state)
        return means.predict(vectors), drawn, layout.fit_transform(vectors[drawn])
