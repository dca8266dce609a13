"""Take text out of a page's content, so that what is cut off can't be searched or copied."""

from collections.abc import Callable, Iterable
from typing import Any

import pikepdf

SHOWS = ("Tj", "TJ", "'", '"')
IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
Matrix = tuple[float, ...]


class PageText:
    """A page's instructions, with the point at which each run of text starts."""

    def __init__(self, page: pikepdf.Page) -> None:
        self._instructions = pikepdf.parse_content_stream(page)
        self._starts = dict(_text_starts(self._instructions))

    def keeping(self, is_kept: Callable[[float, float], bool]) -> bytes:
        """The page's content, with only the text that starts at a kept point."""
        kept = list(self._instructions)
        for at, start in self._starts.items():
            if not is_kept(*start):
                *spacing, text = kept[at].operands  # type: ignore[misc]
                nothing = pikepdf.Array() if isinstance(text, pikepdf.Array) else pikepdf.String("")
                kept[at] = pikepdf.ContentStreamInstruction([*spacing, nothing], kept[at].operator)
        return pikepdf.unparse_content_stream(kept)


def _text_starts(instructions: list[Any]) -> Iterable[tuple[int, tuple[float, float]]]:
    """Follow the two matrices that place text (PDF 32000, 9.4.2): the page's, and the line's."""
    page: Matrix = IDENTITY
    line: Matrix = IDENTITY
    leading, saved = 0.0, []
    for at, instruction in enumerate(instructions):
        operator = str(instruction.operator)
        if operator in ("c", "l", "m"):  # Most of a page with plots.
            continue
        if operator == "q":
            saved.append((page, leading))
        elif operator == "Q" and saved:
            page, leading = saved.pop()
        elif operator == "cm":
            page = _times(_numbers(instruction), page)
        elif operator == "BT":
            line = IDENTITY
        elif operator == "Tm":
            line = _numbers(instruction)
        elif operator == "TL":
            (leading,) = _numbers(instruction)
        elif operator in ("Td", "TD"):
            right, up = _numbers(instruction)
            line = _times((1, 0, 0, 1, right, up), line)
            leading = -up if operator == "TD" else leading
        elif operator in ("T*", "'", '"'):
            line = _times((1, 0, 0, 1, 0, -leading), line)
        if operator in SHOWS:
            placed = _times(line, page)
            yield at, (placed[4], placed[5])


def _numbers(instruction: Any) -> Matrix:
    return tuple(map(float, instruction.operands))


def _times(first: Matrix, then: Matrix) -> Matrix:
    a, b, c, d, x, y = first
    e, f, g, h, u, v = then
    return (
        *(a * e + b * g, a * f + b * h),
        *(c * e + d * g, c * f + d * h),
        *(x * e + y * g + u, x * f + y * h + v),
    )
