"""Put a student's alias where their report has their name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from analysis.submissions.contest.names import PLACEHOLDER


@dataclass(frozen=True)
class Disguise:
    """`names` are like "Doe, Jane", "Jane Doe" or doe_jane.

    Only a whole name is replaced: a surname alone may be a word of the answer, such as Forest.
    """

    alias: str
    names: tuple[str, ...] = ()

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        forms = set()
        for name in set(self.names) - {PLACEHOLDER}:
            parts = (
                re.split(r"[,_]", name, maxsplit=1)
                if re.search("[,_]", name)
                else name.rsplit(" ", 1)
            )
            if len(parts) == 2 and all(part.strip() for part in parts):
                for second in {parts[1], parts[1].split()[0]}:
                    one, other = _loosely(parts[0]), _loosely(second)
                    between = r"[\s,_.-]{0,3}(?:[^\W\d_]\.? )?"  # perhaps with a middle initial
                    forms |= {one + between + other, other + between + one}
        either = "|".join(sorted(forms, key=len, reverse=True)) or "(?!)"
        return re.compile(rf"(?<![^\W\d_])(?:{either})(?![^\W\d_])", re.IGNORECASE)

    def hide(self, text: str) -> str:
        plain = text if text.isascii() else "".join(map(_unaccented, text))
        for found in reversed(list(self._pattern.finditer(plain))):
            text = text[: found.start()] + self.alias + text[found.end() :]
        return text


def _unaccented(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def _loosely(name: str) -> str:
    """delacruz is also De la Cruz, and obrien O'Brien."""
    letters = [re.escape(_unaccented(letter)) for letter in name if letter.isalnum()]
    return "[ '’\u0300-\u036f-]?".join(letters) or "(?!)"
