"""The layout in which the compiled loops read crimes."""

from typing import NamedTuple

from analysis.models.arrays import Array

# Columns of `Packed.geometry` after x, y and z. DAY and WEEK each start a phase, half and share.
MIDDLE, HALF, DAY, WEEK = 3, 4, 5, 8


class Packed(NamedTuple):
    """Crimes as the loops read them. Lengths are in km and times in days."""

    geometry: Array
    radius: float  # of the Earth, or 0 on a plane
    # A distinct MO cell is a sorted run of `codes`. One numbering serves all the MO columns.
    cells: Array  # each crime's cell in each column, or -1
    listing: Array  # which columns have cells of several codes
    code_starts: Array
    codes: Array
    rarities: Array  # of each code: one over the share of crimes that have it
    # A narrative is a dense row and a sparse one in CSR form. Without narratives there are none.
    meanings: Array
    word_starts: Array
    words: Array
    word_weights: Array
