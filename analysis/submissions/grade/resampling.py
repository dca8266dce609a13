"""Every student's score on the same bootstrap samples of the test rows."""

import numpy as np
import pandas as pd

from analysis.models.threads import serial_blas
from analysis.runtime.seeds import derive_seed

SAMPLES, SAMPLES_AT_ONCE, MOST_HELD = 500, 50, 20_000_000


class Resampler:
    """Takes each student's row-by-row losses, and holds only a bounded number of them."""

    def __init__(self, n_rows: int, seed: int) -> None:
        self._n_rows, self._seed = n_rows, derive_seed(seed, "leaderboard")
        self._waiting: dict[int, np.ndarray] = {}
        self._totals: dict[int, np.ndarray] = {}

    def add(self, student: int, losses: np.ndarray) -> None:
        self._waiting[student] = losses.astype(np.float32)
        if len(self._waiting) * self._n_rows > MOST_HELD:
            self._resample()

    def totals(self) -> pd.DataFrame:
        """The summed loss, with a row for each student and a column for each sample."""
        self._resample()
        return pd.DataFrame.from_dict(self._totals, orient="index", columns=range(SAMPLES))

    def _resample(self) -> None:
        if not self._waiting:
            return
        losses, random, n = (
            np.array([*self._waiting.values()]),
            np.random.default_rng(self._seed),
            self._n_rows,
        )
        parts = []
        for _ in range(SAMPLES // SAMPLES_AT_ONCE):
            draws = (random.integers(n, size=n) for _ in range(SAMPLES_AT_ONCE))
            copies = np.array([np.bincount(rows, minlength=n) for rows in draws], np.float32)
            with serial_blas():
                parts.append(losses @ copies.T)
        self._totals.update(zip(self._waiting, np.hstack(parts), strict=True))
        self._waiting.clear()
