"""Curves that several studies draw: ROC and calibration."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.display.plot import GREY


def draw_roc(ax: Any, false_rate: np.ndarray, true_rate: np.ndarray, **style: Any) -> None:
    """One curve, through its corners only, since a large table has a point for each row."""
    across, up = np.diff(false_rate), np.diff(true_rate)
    corner = np.r_[True, across[:-1] * up[1:] != across[1:] * up[:-1], True]
    ax.plot(false_rate[corner], true_rate[corner], **style)


def frame_roc(ax: Any) -> None:
    """The axes' labels, and the diagonal that guessing would follow."""
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, zorder=1)
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    ax.set(xlim=(-0.02, 1), ylim=(0, 1.02))


def draw_calibration(ax: Any, bins: pd.DataFrame, **style: Any) -> None:
    """Observed against predicted shares, with intervals, from `metrics.calibration`."""
    spread = [bins["observed"] - bins["low"], bins["high"] - bins["observed"]]
    options = {"marker": "o", "linestyle": "none", "elinewidth": 0.8} | style
    ax.errorbar(bins["predicted"], bins["observed"], np.maximum(spread, 0), **options)
    ax.axline((0.01, 0.01), (0.02, 0.02), color=GREY, linewidth=0.7, zorder=1)
    ax.set(xlabel="Predicted probability", ylabel="Observed share")
