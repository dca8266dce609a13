"""The unsolved crimes in order of time, in blocks small enough to hold all of a block's pairs."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from analysis.runtime.cache import cached
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.background import TINY, Survey, evenly, explain, mix
from analysis.series.methods.measuring import measure
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.timeline import Timeline, arrange

ONE_BLOCK_UP_TO, BLOCK_SIZE = 1500, 250
ROWS_AT_ONCE, MOST_MIXED = 2000, 20_000
LEAST_SHARE = 1e-12


@dataclass(frozen=True, eq=False)
class Unsolved:
    """The unsolved crimes, each with the earlier ones of its kind that it most likely follows.

    A crime is known here by its position in `line`.

    Attributes
    ----------
    line : Timeline
    known : KnownSeries
    scorer : Scorer
    neighbours, scores, follows : ndarray
        A row for each crime: the best earlier ones, with -1 past the last; its score with each;
        and the chance that it follows each.
    may_follow : ndarray or None
        For an untrained scorer: those chances if it takes two other crimes to make a busy corner.
    offsets : ndarray
        What an untrained scorer's score needs to be the log-odds that a crime follows another and
        isn't background. Zero for a trained one.
    block_of : ndarray
    """

    line: Timeline
    known: KnownSeries
    scorer: Scorer
    neighbours: np.ndarray
    scores: np.ndarray
    follows: np.ndarray
    may_follow: np.ndarray | None
    offsets: np.ndarray
    block_of: np.ndarray

    def __len__(self) -> int:
        return len(self.line)

    @property
    def ids(self) -> np.ndarray:
        """The crimes' ids."""
        return self.line.crimes.ids[self.line.order]

    @property
    def blocks(self) -> list[np.ndarray]:
        """The crimes of each block of two or more, in order."""
        ends = np.cumsum(np.bincount(self.block_of))[:-1]
        blocks = np.split(np.argsort(self.block_of, kind="stable"), ends)
        return [block for block in blocks if len(block) > 1]

    @property
    def background(self) -> np.ndarray:
        """The chance that each crime follows no other."""
        return (1 - self.follows.sum(axis=1)).clip(0)

    def separated(self, cut: float) -> tuple[int, int]:
        """How many of the neighbours that reach the cut lie in another block, and how many do."""
        strong = self.scores >= cut
        crossing = self.block_of[self.neighbours] != self.block_of[:, None]
        return int((strong & crossing).sum()), int(strong.sum())

    def score(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """Each pair's score."""
        evidence = measure(self.line.crimes, self.line.order[earlier], self.line.order[later])
        return self.scorer.score(evidence) + self.offsets[later]

    def all_scores(self, block: np.ndarray) -> np.ndarray:
        """Each pair's score, in the order of SciPy's condensed distances."""
        earlier, later = np.triu_indices(len(block), 1)
        return self.score(block[earlier], block[later])


@cached
def compare_unsolved(crimes: Crimes, known: KnownSeries, scorer: Scorer) -> Unsolved:
    """Compare each unsolved crime with the earlier ones of its kind, and with the background.

    Parameters
    ----------
    crimes : Crimes
    known : KnownSeries
    scorer : Scorer

    Returns
    -------
    Unsolved
        What `cluster` and `link_probabilities` start from.
    """
    return compare(arrange(crimes, known.unsolved), known, scorer)


def compare(line: Timeline, known: KnownSeries, scorer: Scorer) -> Unsolved:
    n = len(line)
    neighbours, scores = line.best_earlier(scorer, np.arange(n))
    strict, *lenient = _share_out(line, scorer, neighbours)
    follows, background = strict[:, :-1], strict[:, -1]
    may_follow = lenient[0][:, :-1] if lenient else None
    offsets = np.zeros(n)
    if not scorer.prior:
        odds = np.log(follows[:, 0] + TINY) - np.log(background + TINY)
        offsets = np.where(neighbours[:, 0] >= 0, odds - scores[:, 0], np.log(TINY))
        scores = scores + offsets[:, None]

    block_of = np.unique(line.first, return_inverse=True)[1]
    if n > ONE_BLOCK_UP_TO:
        block_of = _join_strongest(neighbours, scores, max(ONE_BLOCK_UP_TO**2 // n, BLOCK_SIZE))
    return Unsolved(line, known, scorer, neighbours, scores, follows, may_follow, offsets, block_of)


def _share_out(line: Timeline, scorer: Scorer, neighbours: np.ndarray) -> list[np.ndarray]:
    """The chance that each crime follows each neighbour and, last, that it is background. An
    untrained scorer gets a second, lenient reading.

    How many crimes follow another is estimated from these crimes, whatever the scorer saw.
    """
    if len(line) < 2:
        return [np.c_[np.zeros(neighbours.shape), np.ones(len(line))]]
    survey = Survey(line)
    batches = np.array_split(np.arange(len(line)), len(line) // ROWS_AT_ONCE + 1)
    readings = [False] if scorer.prior else [False, True]
    scenes = (survey.scenes(rows, neighbours[rows]) for rows in batches)
    explained = [[explain(each, scorer, lenient) for lenient in readings] for each in scenes]

    shares = []
    for reading in zip(*explained, strict=True):
        densities, pulls = map(np.concatenate, zip(*reading, strict=True))
        weights = mix(densities[evenly(len(line), MOST_MIXED)])
        # An estimate of none would rule out even the plainest link, so one crime is the least.
        pulls *= max(weights[-1], 1 / len(line)) if scorer.links_exist else LEAST_SHARE
        background = (densities[:, :-1] * weights[:-1]).sum(axis=1, keepdims=True) + TINY
        shares.append(np.c_[pulls, background] / (background + pulls.sum(axis=1, keepdims=True)))
    return shares


def _join_strongest(neighbours: np.ndarray, scores: np.ndarray, largest: int) -> np.ndarray:
    """Join crimes along the best-scoring pairs first, unless a block would grow too large."""
    n, found = len(neighbours), neighbours >= 0
    lengths = scores.max(initial=0) + 1 - scores[found]
    graph = coo_array((lengths, (np.nonzero(found)[0], neighbours[found])), (n, n))
    tree, blocks = minimum_spanning_tree(graph).tocoo(), DisjointSet(range(n))
    edges = np.column_stack([tree.row, tree.col])[np.argsort(tree.data, kind="stable")]
    for one, other in edges.tolist():
        if blocks.subset_size(one) + blocks.subset_size(other) <= largest:
            blocks.merge(one, other)
    return np.unique([blocks[crime] for crime in range(n)], return_inverse=True)[1]


def average_linkage(scores: np.ndarray, cut: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Each crime's cluster at the cut, and SciPy's tree, whose heights are `top` less a score."""
    top = max(scores.max(), cut) + 0.3  # so that even the closest pair has a branch
    tree = linkage(top - scores, "average")
    return fcluster(tree, top - cut, "distance") - 1, tree, top
