"""The one section that each student is ranked in.

Canvas writes a student's sections as a sentence, "A and B" or "A, B, and C", and a section's own
name may hold an "and". Only the rest of the roster can tell the two apart.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

MOST_PIECES = 40
FEW = 3  # So few students with one cell would all win the bonus.


def choose_sections(cells: Sequence[str], listed: Collection[str]) -> dict[str, str]:
    """For each distinct cell: the largest of its sections that is `listed`, or else of them all."""
    counts = Counter(cells)
    preferred = {name.casefold() for name in listed}
    known = preferred | {cell.casefold() for cell in counts}
    sections = {cell: _split(cell, known, preferred, counts[cell] <= FEW) for cell in counts}
    sizes = Counter(section for cell in cells for section in set(sections[cell]))

    def precedence(section: str) -> tuple[bool, int, str]:
        return section.casefold() not in preferred, -sizes[section], section

    return {cell: min(own, key=precedence) for cell, own in sections.items()}


def _split(cell: str, known: set[str], preferred: set[str], is_rare: bool) -> list[str]:
    joints = list(re.finditer(", and |, | and " if ", and " in cell else " and ", cell))
    if cell.casefold() in preferred or not 0 < len(joints) < MOST_PIECES:
        return [cell]
    starts = [0, *(joint.end() for joint in joints)]
    ends = [*(joint.start() for joint in joints), len(cell)]

    def is_section(piece: str) -> bool:
        """Someone is in it alone, the contest lists it, or it is numbered like Lab 7."""
        return piece.casefold() in known or _is_numbered(piece)

    @cache
    def finest(first: int) -> list[str] | None:
        """The most sections that the words from this piece on divide into."""
        if first == len(starts):
            return []
        ways = []
        for last in range(first, len(ends)):
            piece, rest = cell[starts[first] : ends[last]], finest(last + 1)
            if rest is not None and is_section(piece):
                ways.append([piece, *rest])
        return max(ways, key=len, default=None)

    if len(divided := finest(0) or []) > 1:
        return divided
    # "Lecture 1 and Honors": one section is certain, and nothing else is known of the other.
    pieces = {cell[start:end] for start in starts for end in ends if start < end} - {cell}
    certain = [
        piece
        for piece in sorted(pieces)
        if piece.casefold() in preferred
        or (piece.casefold() in known and (is_rare or _is_numbered(piece)))
    ]
    return certain or [cell]


def _is_numbered(piece: str) -> bool:
    return bool(re.match(r"[^\W\d].*\d", piece))
