"""The one rule for a column's values, and what is wrong with a value that breaks it."""

import re
from array import array
from collections.abc import Callable

from analysis.submissions.check.findings import Verdict
from analysis.submissions.contest import Column
from analysis.submissions.contest.terms import BINARY

FloatParser = Callable[[list[bytes]], "array[float]"]
Fault = tuple[str, str]  # What is wrong, and the remedy.

NUMERALS = b"0123456789.eE+- "
LARGEST = 1e15  # Its square still fits the bootstrap's 32-bit floats.
MISSING = r"|na|nan|n/a|null|none|#n/a"
DECIMAL_COMMA = r"-?\d*,\d+(e.*)?"
AS_INTEGERS = "Write 1 and 0: astype(int), or as.integer() in R"
WORDS = {"true": "1", "t": "1", "yes": "1", "false": "0", "f": "0", "no": "0"}


def python_floats(cells: list[bytes]) -> "array[float]":
    return array("d", map(float, cells))


def parse(
    cells: list[bytes], column: Column, floats: FloatParser = python_floats
) -> "array[float] | None":
    """The numbers, or None if any cell breaks the rule."""
    if column.kind == "label":
        return _parse_labels(cells, column.score.classes)
    if b"".join(cells).translate(None, NUMERALS):
        return None
    try:
        values = floats(cells)
    except ValueError:
        return None
    low, high = (0, 1) if column.kind == "probability" else (-LARGEST, LARGEST)
    return values if not values or (min(values) >= low and max(values) <= high) else None


def _parse_labels(cells: list[bytes], classes: tuple[str, ...]) -> "array[float] | None":
    places = {name.encode(): place for place, name in enumerate(classes)}
    try:
        return array("d", map(places.__getitem__, cells))
    except KeyError:
        return None


def diagnose(
    cells: list[bytes], first_line: int, column: Column, verdict: Verdict, named: bool
) -> "array[float] | None":
    """Report each kind of bad value with its lines. Returns the numbers if all can be repaired."""
    kinds = [(re.compile(look), fault) for look, fault in _faults_of(column).items()]
    texts = [cell.decode() for cell in cells]
    # 1,250 might be a thousand and more, unless another cell shows what the comma means.
    commas_are_decimal = column.kind == "probability" or (
        any(re.search(r",(\d{1,2}|\d{4,})$", text) for text in texts)
        and not any("." in text for text in texts)
    )
    found: dict[tuple[Fault, bool], list[int]] = {}
    repaired = list(cells)
    for at, text in enumerate(texts):
        if parse([cells[at]], column) is None:
            fault = next(fault for look, fault in kinds if look.fullmatch(text.lower()))
            repaired[at] = _one_reading(text, column, commas_are_decimal).encode()
            mended = parse([repaired[at]], column) is not None
            found.setdefault((fault, mended), []).append(at)

    place = f" in {column.name}" if named else ""
    for ((problem, remedy), mended), rows in found.items():
        example = texts[rows[0]][:30]
        reading = f"read values such as {example!r} as {repaired[rows[0]].decode()[:30]}"
        lines = [first_line + row for row in rows]
        verdict.fault(f"the value {example!r}{place} {problem}", remedy, lines, reading * mended)
    return parse(repaired, column)


def _one_reading(text: str, column: Column, commas_are_decimal: bool) -> str:
    if column.kind != "label":
        return text.replace(",", ".") if commas_are_decimal else text
    by_case = {name.casefold(): name for name in column.score.classes}
    plain = re.sub(r"(?<=\d)[.,]0*(e\+00)?$", "", text.casefold())
    return by_case.get(plain) or WORDS.get(plain, text)


def _faults_of(column: Column) -> dict[str, Fault]:
    """What each kind of bad value looks like. The first match is reported."""
    faults = {MISSING: ("is missing", "Predict every test row")}
    if column.kind == "label" and column.score.classes != BINARY:
        classes = ", ".join(column.score.classes)
        return faults | {r".*": ("is not a class", f"Write one of: {classes}")}
    faults |= {
        r".*%": ("is a percentage", "Divide by 100 and leave out the sign"),
        DECIMAL_COMMA: (
            "has a decimal comma or a thousands separator",
            "Use a point only; in R, write.csv and not write.csv2",
        ),
    }
    if column.kind == "number":
        return faults | {
            r"[-+]?(inf|infinity|[\d.]+(e\+?\d+)?)": ("is far too large", "Look at your model"),
            r".*": ("is not a number", "Write plain numbers, with no unit or currency sign"),
        }
    faults["|".join(WORDS)] = "is a word", AS_INTEGERS
    if column.kind == "probability":
        return faults | {
            r"-.*\d": (
                "is below 0",
                "Write probabilities, not log-odds or a linear model's output",
            ),
            r"\+?[\d.]+(e\+?\d+)?": (
                "is above 1",
                "Write probabilities; divide percentages by 100",
            ),
            r".*": ("is not a number from 0 to 1", "Write one probability on each line"),
        }
    rule = f"Write 1 if it is above {column.score.threshold:.4g}, else 0"
    return faults | {
        r"[01]\.0*(e\+00)?": ("is not an integer", AS_INTEGERS),
        r"0?\.\d+|[\d.]+e-\d+": ("is a probability", rule),
        r".*": ("is not 0 or 1", "Write one label on each line"),
    }
