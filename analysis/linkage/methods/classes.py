"""How linked and unlinked pairs differ, one variable at a time."""

import numpy as np
import pandas as pd

from analysis.linkage.data.pairs import MATCHES
from analysis.models.metrics import auc
from analysis.runtime.cache import cached


@cached
def describe_classes(X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """Each variable's mean and median by class, and its AUC in whichever direction is better."""
    described = pd.DataFrame(index=X.columns)
    for name, pairs in {"linked": X[y == 1], "unlinked": X[y == 0]}.items():
        described[f"mean_{name}"] = pairs.mean()
        described[f"median_{name}"] = pairs.drop(columns=MATCHES).median()
    alone = X.apply(lambda column: auc(y, column))
    return described.assign(auc=np.maximum(alone, 1 - alone))
