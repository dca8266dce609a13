"""Find predictions that are another student's: as they were, rounded, or with noise added.

Closeness alone shows nothing, since two fits of one model are close. What tells is the kind of
difference. Two fits differ more on some rows than on others, and in step with the predictions
themselves and with other students'. Added noise is the same size everywhere, and follows nothing.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtrc, logit

from analysis.submissions.check.plausibility import MARGIN

MOST_ROWS = 4000  # of each entry are compared, evenly spaced
FEWEST_VALUES, FEWEST_ROWS_FOR_NOISE = 5, 100
NEIGHBOURS, MOST_WITNESSES, BANDS = 3, 12, 5
# The most noise that is looked for, as a share of the predictions' sd. It takes many rows to tell
# the larger from the difference between two forests.
MOST_NOISE, MOST_NOISE_IN_FEW_ROWS, MANY_ROWS = 0.06, 0.012, 2000
SIGNIFICANCE = 0.005


class Copy(NamedTuple):
    first: int
    second: int
    how: str


def sample_rows(values: np.ndarray) -> np.ndarray:
    """The part of a column that is compared."""
    return values[:: -(-len(values) // MOST_ROWS)].copy()


def find_copies(
    samples: Mapping[int, np.ndarray], digests: Mapping[int, bytes], truth: np.ndarray
) -> Iterator[Copy]:
    """The pairs of students whose columns look like one column. `digests` are of whole columns."""
    groups: dict[bytes, list[int]] = {}
    for student, values in samples.items():
        if len(np.unique(values)) > 1:  # Anyone may predict a constant.
            groups.setdefault(digests[student], []).append(student)
    for group in groups.values():
        yield from (Copy(a, b, "identical to") for a in group for b in group if a < b)

    members = [group for group in groups.values() if _varies(samples[group[0]])]
    if len(members) > 1:
        entries = np.array([samples[group[0]] for group in members])
        for (first, second), how in _near_copies(entries, truth).items():
            yield from (Copy(a, b, how) for a in members[first] for b in members[second])


def _varies(values: np.ndarray) -> bool:
    return len(np.unique(values)) >= FEWEST_VALUES


def _near_copies(entries: np.ndarray, truth: np.ndarray) -> dict[tuple[int, int], str]:
    centred = entries - np.median(entries, axis=0)
    squares = (centred**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * centred @ centred.T
    np.fill_diagonal(distances, np.inf)
    found = {}
    for at, entry in enumerate(entries):
        nearest, *others = np.argsort(distances[at], kind="stable")[:-1].tolist()
        for other in [nearest, *others][:NEIGHBOURS]:
            if _is_rounding(entry, entries[other]):
                found[min(at, other), max(at, other)] = "the same, but for rounding, as"
                break
        else:
            if _is_jittered(entry, entries[nearest], [truth, *entries[others[:MOST_WITNESSES]]]):
                pair = min(at, nearest), max(at, nearest)
                found.setdefault(pair, "the same, but for slight random noise, as")
    return found


def _is_rounding(rounded: np.ndarray, source: np.ndarray) -> bool:
    """Whether one column is the other, cut to some decimals or some significant digits."""
    if np.allclose(rounded, source, rtol=1e-6, atol=0):
        return True
    gaps = np.abs(rounded - source)
    if gaps.std() > source.std() / 2:
        return False
    # `write_submission` moves a rounded 0 or 1 inward again.
    clipped = (rounded == MARGIN) | (rounded == 1 - MARGIN)
    rounded = np.where(clipped, rounded.round(), rounded)
    gaps = np.where(clipped & (gaps == 0), 0, np.abs(rounded - source))
    magnitudes = 10.0 ** np.floor(np.log10(np.where(rounded == 0, 1, np.abs(rounded))))
    for scale, digits in ((1.0, range(-4, 11)), (magnitudes, range(7))):
        for unit in (scale * 10.0**-each for each in digits):
            steps = rounded / unit
            if np.abs(steps - steps.round()).max() < 1e-4 and np.abs(steps).max() >= 1:
                if (gaps <= unit * 0.5001).all():
                    return True
                break
    return False


def _is_jittered(copy: np.ndarray, source: np.ndarray, witnesses: list[np.ndarray]) -> bool:
    """Whether the difference is plain noise: added, multiplied in, or added to the log-odds."""
    most = MOST_NOISE if len(copy) >= MANY_ROWS else MOST_NOISE_IN_FEW_ROWS
    if np.std(copy - source) > most * source.std():
        return False
    are_chances = min(copy.min(), source.min()) >= 0 and max(copy.max(), source.max()) <= 1
    scales: list[Any] = [np.asarray, np.log, logit] if are_chances else [np.asarray, np.log]
    for scale in scales:
        with np.errstate(all="ignore"):
            base, noise = scale(source), scale(copy) - scale(source)
            kept = np.isfinite(noise)
            if are_chances and kept.any():  # Near 0 and 1, noise was clipped.
                reach = 4 * np.sqrt(np.mean(noise[kept] ** 2))
                kept &= (base - reach > scale(MARGIN)) & (base + reach < scale(1 - MARGIN))
            if kept.sum() < FEWEST_ROWS_FOR_NOISE or not _is_even(noise[kept], base[kept]):
                continue
            scaled = [scale(each[kept]) for each in witnesses]
        usable = [each for each in scaled if np.isfinite(each).all()]
        if _follows_nothing(noise[kept], [base[kept], witnesses[0][kept], *usable]):
            return True
    return False


def _is_even(noise: np.ndarray, base: np.ndarray) -> bool:
    """Whether the noise has light tails, and one size for small predictions and for large."""
    centred, rows = noise - noise.mean(), len(noise)
    if not centred.any():
        return False
    kurtosis = np.mean(centred**4) / np.mean(centred**2) ** 2
    sizes = np.array([band.std() for band in np.array_split(centred[np.argsort(base)], BANDS)])
    unevenness = np.abs(np.log(sizes / centred.std())).max()
    # Each bound is about three standard errors, for normal noise.
    return kurtosis < 3.1 + 3 * np.sqrt(24 / rows) and unevenness < 0.03 + 3 * np.sqrt(2 / rows)


def _follows_nothing(noise: np.ndarray, predictors: list[np.ndarray]) -> bool:
    """An F-test of whether any mix of the predictors explains some of the noise."""
    design = np.column_stack(predictors)
    design, noise = design - design.mean(axis=0), noise - noise.mean()
    weights, _, rank, _ = np.linalg.lstsq(design, noise)
    left = np.sum((noise - design @ weights) ** 2)
    freedom = len(noise) - rank - 1
    explained = max(np.sum(noise**2) - left, 0)
    return bool(left) and fdtrc(rank, freedom, explained / rank / (left / freedom)) > SIGNIFICANCE
