"""How the test pairs differ from the training pairs."""

import numpy as np
import pandas as pd

from analysis.models.arrays import varies


def compare_means(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> pd.DataFrame:
    """Each variable's two means, their gap in training sds, and the share of links it implies."""
    changes = varies(X.to_numpy(float).T)
    spread = X.std().where(changes, 1)
    linked, unlinked = X[y == 1], X[y == 0]
    class_gap = linked.mean() - unlinked.mean()
    # Only a variable that clearly tells the classes apart can speak to their shares.
    tells = changes & (class_gap.abs() > 5 * np.hypot(linked.sem(), unlinked.sem()))
    variables = {
        "train": X.mean(),
        "test": test.mean(),
        "shift": (test.mean() - X.mean()) / spread,
        "error": np.hypot(X.sem(), test.sem()) / spread,
        "implied_share": (test.mean() - unlinked.mean()) / class_gap.where(tells),
    }
    return pd.DataFrame(variables)
