"""The layout in which the compiled loops read crimes."""

from typing import NamedTuple

from analysis.models.arrays import Array

# Columns of `Packed.geometry` after x, y and z. DAY and WEEK each start a phase, half and share.
MIDDLE, HALF, DAY, WEEK = 3, 4, 5, 8


class Packed(NamedTuple):
    """Crimes as the loops read them. Lengths are in km and times in days."""

    geometry: Array
    radius: float  # of the Earth, or 0 on a plane
    codes: Array  # each MO value's number, or -1
    word_starts: Array  # TF-IDF rows in CSR form; empty without narratives
    words: Array
    word_weights: Array
