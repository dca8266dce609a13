"""An incident's items. Each kind has its `words`, and a row holds a word's place; 0 is no item."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from analysis.incidents.clock import LEAST
from analysis.tables.columns import MISSING
from analysis.tables.filters import value_key
from analysis.tables.parts import Values

# Spelt out, since the calendar module's names follow the locale.
WEEKDAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
MONTHS = (
    *("JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE", "JULY"),
    *("AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER"),
)
PERIODS = ("MORNING", "AFTERNOON", "EVENING", "NIGHT")
PERIOD_OF_HOUR = np.repeat(np.array([4, 1, 2, 3, 4], np.int32), [6, 6, 5, 5, 3])
NATURAL_ORDER = {item: at for at, item in enumerate((*WEEKDAYS, *MONTHS, *PERIODS))}
CLOCK_WORDS = {
    "weekday": ("", *WEEKDAYS),
    "weekend": ("", "WEEKDAY", "WEEKEND"),
    "month": ("", *MONTHS),
    "period": ("", *PERIODS),
}


def weeks_and_weekdays(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weeks start on Monday, which is 0. Day 0 was a Thursday."""
    return np.divmod(days + 3, 7)


def months_of(days: np.ndarray) -> np.ndarray:
    """Months since January 1970."""
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int32)


def clock_items(kind: str, days: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Each row's place in `CLOCK_WORDS`."""
    if kind == "period":
        return PERIOD_OF_HOUR.take(seconds // 3600, mode="clip") * (seconds > LEAST)
    if kind == "month":
        return (months_of(days) % 12 + 1) * (days > LEAST)
    weekdays = weeks_and_weekdays(days)[1]
    return ((weekdays >= 5) + 1 if kind == "weekend" else weekdays + 1) * (days > LEAST)


def column_items(
    values: Values, title: str, is_role: bool, groups: Mapping[str, str]
) -> tuple[list[str], np.ndarray]:
    """A column's words, and each text's place among them.

    Spellings that differ only in case take the commonest of them. A number, or a cell of a column
    that plays no role, is shown with the column's `title`.
    """
    rows = Counter[str]()
    for text, amount in zip(values.texts, values.rows.tolist(), strict=True):
        rows[text] += amount
    word_of, spellings = dict.fromkeys(rows, ""), dict[str, str]()
    for text in sorted(rows.keys() - MISSING, key=lambda text: (-rows[text], text)):
        value = groups.get(value_key(text), text)
        key = value_key(" ".join(value.split()))
        value = key if key.isdigit() else spellings.setdefault(key, value)
        word_of[text] = value if is_role and not key.isdigit() else _qualified(title, value)
    words = sorted({"", *word_of.values()})
    place_of = {word: at for at, word in enumerate(words)}
    return words, np.array([place_of[word_of[text]] for text in values.texts], np.int32)


def label_items(
    words: Mapping[str, Sequence[str]], codes: Mapping[str, np.ndarray], titles: Mapping[str, str]
) -> tuple[dict[str, str], np.ndarray]:
    """Each label with its kind, and all `codes`, end to end, as places among the labels."""
    used = {
        kind: sorted(np.flatnonzero(np.bincount(own)).tolist(), key=words[kind].__getitem__)
        for kind, own in codes.items()
    }
    uses = Counter(chain(*([words[kind][code] for code in own] for kind, own in used.items())))
    kind_of, items = dict[str, str](), []
    for kind, own in used.items():
        place_of = np.zeros(len(words[kind]), np.int64)
        for code in own:
            label = words[kind][code]
            is_own = uses[label] == 1  # The same word in two columns is two items.
            while not is_own:
                label = _qualified(titles[kind], label)
                is_own = label not in uses and label not in kind_of
            place_of[code], kind_of[label] = len(kind_of), kind
        items.append(place_of[codes[kind]])
    return kind_of, np.concatenate(items)


def _qualified(title: str, value: str) -> str:
    return f"{title.upper()}={value}"
