"""A report as a run of sections, and which of them answer which problem."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

WHOLE_REPORT = "report"  # The one problem of a homework that has no others.
PICTURE = "[picture]"  # Stands for one in a section's text.

NUMBERING = r"(?:\d+(?:\.\d+)*\.?\s+)?"  # What number-sections puts before a heading.
PART = (
    r"(?:\.(\d+)\b"  # 1.2
    r"|[.-]?([a-z])\b"  # 1a
    r"|\s*\(([a-z])\)"  # 1 (a)
    r"|,?\s+part\s+\(?([a-z])\b"  # 1, part a
    r"|\.?\s+([a-z])(?=[.):]|$))?"  # 1. a)
)
PROBLEM = re.compile(
    rf"{NUMBERING}(?:problem|question|exercise|task|q)\s*#?\s*(\d{{1,3}})(?!\d){PART}", re.I
)
BARE_PROBLEM = re.compile(rf"(\d{{1,3}})(?!\d){PART}(?:[.):]?(?:\s|$))", re.I)
LETTER = re.compile(rf"{NUMBERING}(?:part\s+\(?([a-z])\b|\(?([a-z])(?:[.):](?!\w\.)|$))", re.I)
FORMULA = re.compile(r"\w|\d+[i-z]\b.*")  # In a PDF, x or 2x may be a line of its own.

UNANSWERED = re.compile(r"add\s+(your\s+)?solution\s+here|^[ \t]*solution:?\s*\Z", re.I | re.M)
ERROR = re.compile(
    r"Traceback \(most recent call last\)|^[ \t]*[\w.]*[A-Za-z](Error|Exception): \S"
    r"|^[ \t]*(## )?Error( in .{1,200}:|: [a-z])",
    re.M,
)
BANNER = re.compile(r"report\s+ran\s+on\s+a\s+simulated\s+sample")


class Strength(IntEnum):
    """How surely a line is a heading."""

    PLAIN = 0
    STYLED = 1  # bold or large
    DECLARED = 2  # a bookmark, or an HTML heading


@dataclass(frozen=True)
class Section:
    """From one possible heading to the next. A report's first section has none."""

    heading: str
    strength: Strength
    text: str


def problem_key(name: str) -> str:
    """What "1a", "1(a)" and "Problem 1.a" have in common. Any other name is its own words."""
    found = PROBLEM.fullmatch(name.strip()) or BARE_PROBLEM.fullmatch(name.strip())
    return "".join(_number_and_part(found)) if found else _words(name)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _number_and_part(found: re.Match[str]) -> tuple[str, str]:
    number, decimal, *letters = found.groups("")
    return str(int(number)), f".{decimal}" if decimal else "".join(letters).lower()


def _is_sentence(found: re.Match[str]) -> bool:
    """As "Problem 2 showed that", which only happens to start a line."""
    return found[0][0].islower() or bool(re.match(r",| +[a-z]", found.string[found.end() :]))


def _labels(sections: Sequence[Section], least: Strength) -> list[tuple[str, str] | None]:
    """The problem's number and part that each section starts; None where it starts none."""
    headings = [each.heading if each.strength >= least else "" for each in sections]
    # A bare "2. Method" is a problem only in a report that never says "Problem", and only if it
    # is set as a heading: numbered lists look the same.
    bare = not any(map(PROBLEM.match, headings))
    labels: list[tuple[str, str] | None] = []
    number = ""
    for section, heading in zip(sections, headings, strict=True):
        label, found = None, PROBLEM.match(heading)
        letter = None if found else LETTER.match(heading)
        if section.strength < Strength.DECLARED and FORMULA.fullmatch(heading):
            labels.append(None)
            continue
        if found and section.strength == Strength.PLAIN and _is_sentence(found):
            found = None
        if not found and not letter and section.strength > Strength.PLAIN:
            found = BARE_PROBLEM.match(heading)
            if found and not bare:  # Beneath "Problem 1", only "1a" and "1.2" are parts.
                own_number, part = _number_and_part(found)
                found = found if own_number == number and part else None
        if found:
            label = _number_and_part(found)
        elif letter and number:
            label = number, (letter[1] or letter[2]).lower()
        number = label[0] if label else number
        labels.append(label)
    return labels


def split(sections: Sequence[Section], problems: Sequence[str]) -> dict[str, list[int]]:
    """The sections of each problem whose heading is found. The surest headings that do best win."""
    ways = [_split_at(sections, problems, least) for least in reversed(Strength)]
    return max(ways, key=len)


def _split_at(
    sections: Sequence[Section], problems: Sequence[str], least: Strength
) -> dict[str, list[int]]:
    by_key = {problem_key(problem): problem for problem in problems}
    named = [key for key in by_key if not key[:1].isdigit()]
    answers: dict[str, list[int]] = {}
    opening: list[int] = []  # What stands between "Problem 1" and its first part.
    current = None
    for at, (section, label) in enumerate(zip(sections, _labels(sections, least), strict=True)):
        words = f"{_words(re.sub(f'^{NUMBERING}', '', section.heading))} "
        titled = [key for key in named if section.strength >= least and words.startswith(f"{key} ")]
        if titled:
            current, opening = by_key[max(titled, key=len)], []
        elif label:
            number, part = label
            if listed := by_key.get(number + part) or by_key.get(number):
                current = listed
            elif not part:
                current, opening = None, [at]
                continue
        if current:
            belongs = label and problem_key(current) == "".join(label) and label[1]
            answers.setdefault(current, []).extend([*(opening if belongs else []), at])
            opening = []
        elif opening:
            opening.append(at)
    return answers


def enclosing(sections: Sequence[Section], problem: str) -> list[int]:
    """For a part whose heading is missing: its whole problem, or else the whole report."""
    number = re.match(r"\d*", problem_key(problem))[0]  # type: ignore[index]
    whole_problem = split(sections, [number]).get(number) if number else None
    return whole_problem or list(range(len(sections)))


def usual_problems(reports: Sequence[Sequence[Section]]) -> list[str]:
    """For a contest that lists none: the problems that at least half of the reports have."""
    seen: Counter[tuple[str, str]] = Counter()
    for sections in reports:
        ways = (set(filter(None, _labels(sections, least))) for least in reversed(Strength))
        seen.update(next(filter(None, ways), set()))
    usual = {label for label, times in seen.items() if 2 * times >= len(reports)}
    with_parts = {number for number, part in usual if part}
    ordered = sorted(usual, key=lambda label: (int(label[0]), len(label[1]), label[1]))
    return [number + part for number, part in ordered if part or number not in with_parts]


def flags_in(text: str) -> list[str]:
    """What a grader should be told of some pages, from their text."""
    looks = {
        "A Solution is unanswered.": UNANSWERED,
        "An error is shown on the page.": ERROR,
    }
    return [flag for flag, look in looks.items() if look.search(text)]
