"""A simulated stand-in for the homework's two files."""

import numpy as np
import pandas as pd

from analysis.runtime.seeds import derive_seed


def simulate(
    seed: int = 0, rows: int = 6000, share: float = 0.03
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training pairs, and half as many test pairs. Linked crimes are closer and more alike.

    Parameters
    ----------
    seed : int
        The same seed gives the same pairs.
    rows : int
        The number of training pairs.
    share : float
        Each pair's chance of being linked.

    Returns
    -------
    train, test : DataFrame
        The eight predictors, and in `train` the label `y`.
    """
    random = np.random.default_rng(derive_seed(seed, "linkage sample"))
    total = rows + rows // 2
    linked = random.random(total) < share
    pairs = pd.DataFrame(
        {
            "spatial": random.lognormal(np.where(linked, 0.7, 2.3), np.where(linked, 1.3, 0.7)),
            "temporal": 365 * random.beta(np.where(linked, 0.5, 1.0), np.where(linked, 3.0, 1.3)),
            "tod": 12 * random.beta(np.where(linked, 1.1, 1.6), 1.7),
            "dow": 3.5 * random.beta(np.where(linked, 0.9, 1.2), 1.2),
            "LOC": random.binomial(1, np.where(linked, 0.65, 0.3)),
            "POA": random.binomial(1, np.where(linked, 0.4, 0.25)),
            "MOA": random.binomial(1, np.where(linked, 0.35, 0.2)),
            "TIMERANGE": random.lognormal(1.5, 1.4, total).round(1),
            "y": linked.astype(int),
        }
    )
    return pairs[:rows], pairs[rows:].drop(columns="y")
