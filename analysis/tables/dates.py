"""Dates and times in their usual spellings. Callers parse each distinct text once."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta

from analysis.runtime.errors import InputError

DAY = 86_400
ORDERS = ("mdy", "dmy", "ymd")
MONTH_NAMES = "janfebmaraprmayjunjulaugsepoctnovdec"
MONTHS = {MONTH_NAMES[3 * at : 3 * at + 3]: at + 1 for at in range(12)}
STAMP = re.compile(
    r"([^:]*?\d)(?:T|,?\s+(?:at )?|(?<=[A-Za-z]\d{4}):)"
    r"(\d{1,2}:\d\d.*|\d{1,2} ?[AaPp]\.?[Mm]\.?|(?<=\d[-/]\d\d[-/]\d{4} )\d{4})"
)
CLOCK = re.compile(
    r"(\d{1,2})(?:[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?\s*(?:([ap])\.?m?\.?)?"
    r"\s*(?:z|utc|gmt|bst|a?[ecmpw]e?[sd]?t)?\s*(?:[-+]\d\d?(?::?\d\d)?)?"
)
NUMERIC_DATE = re.compile(r"(\d+)[-/.](\d+)[-/.](\d+)")
COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\.0)?")
COMPACT_STAMP = re.compile(
    r"((?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))[T _]?"
    r"([01]\d|2[0-4])([0-5]\d)?([0-5]\d)?(?:\.0)?(Z?)"
)
LONG_NUMBER = re.compile(r"-?\d{9,19}(?:\.\d+)?")
EPOCH = re.compile(r"(0|-?\d{9,19})(?:\.\d+)?")
UTC = re.compile(r"(?:z|utc|gmt|[-+]00(?::?00)?)$", re.IGNORECASE)
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
EXCEL_EPOCH, UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)


def split_stamps(texts: Sequence[str]) -> list[tuple[str, str]]:
    """Each of a column's cells as its date and its time.

    201901011230 could also count milliseconds from 1970, so the whole column decides.
    """
    numbers = [text for text in texts if LONG_NUMBER.fullmatch(text)]
    compact = sum(bool(COMPACT_STAMP.fullmatch(text)) for text in numbers)
    are_epochs = 2 * compact < len(numbers)
    return [split_stamp(text, are_epochs) for text in texts]


def split_stamp(text: str, is_epoch: bool = False) -> tuple[str, str]:
    """A cell's date and its time; either is "" where the cell has none."""
    if is_epoch and (found := EPOCH.fullmatch(text)):
        return _from_epoch(found[1])
    if NUMERIC_DATE.fullmatch(text):
        return text, ""
    if ":" in text[:3]:
        return "", text
    if found := STAMP.fullmatch(text):
        return found[1], found[2]
    if found := COMPACT_STAMP.fullmatch(text):
        day, hour, minute, second, zone = found.groups("")
        return day, f"{hour}:{minute or '00'}:{second or '00'}{zone}"
    if re.fullmatch(r"\d{5}\.\d+", text):  # a spreadsheet's serial number
        return text[:5], "0" + text[5:]
    if re.fullmatch(r"-?\d{11,13}", text):
        return _from_epoch(text)
    return ("", text) if ":" in text else (text, "")


def _from_epoch(digits: str) -> tuple[str, str]:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, told by their size."""
    number = int(digits)
    # In milliseconds, a midnight of early 1970 is as short as a time in seconds.
    is_short_midnight = number % (1000 * DAY) == 0 and abs(number) > 2 * 10**9
    thousands = max((len(digits.lstrip("-")) - 8) // 3, int(is_short_midnight))
    days, rest = divmod(number // 1000**thousands, DAY)
    return str(UNIX_EPOCH + timedelta(days)), f"{rest // 3600}:{rest // 60 % 60:02}:{rest % 60:02}Z"


def is_utc(time: str) -> bool:
    """Whether a time says that it is in UTC."""
    return time[-1:] in "0zZcCtT" and bool(UTC.search(time[-6:]))


def parse_time(text: str) -> int | None:
    """Seconds after midnight, or None. 24:00 is the day's end; 2355 is 23:55 and 5 is 00:05.

    A UTC offset is dropped: the local clock is what a time of day means.
    """
    text = text.lower()
    is_number = ":" not in text
    if is_number and re.fullmatch(r"0[.,]\d+", text):  # a spreadsheet's fraction of a day
        return round(float(text.replace(",", ".")) * DAY)
    if is_number and (digits := re.fullmatch(r"(\d{1,6})(?:\.0)?", text)):
        padded = digits[1].zfill(4 if len(digits[1]) <= 4 else 6)
        text = ":".join(padded[at : at + 2] for at in range(0, len(padded), 2))
    found = CLOCK.fullmatch(text)
    if not found or not (found[2] or found[4]):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4]:
        if hour > 12:
            return None
        hour = hour % 12 + 12 * (found[4] == "p")
    total = hour * 3600 + minute * 60 + second
    return total if minute < 60 and second < 60 and total <= DAY else None


def refuse_bare_hours(distinct: Collection[str], where: str) -> None:
    """A lone 5 is 00:05, but a whole column within 0 to 24 is more likely to hold hours."""
    if len(distinct) > 5 and all(re.fullmatch(r"1?\d|2[0-4]", text) for text in distinct):
        raise InputError(f"{where} may hold hours or minutes. Write the times as 17:00 or 1700.")


def parse_date(text: str, order: str) -> date | None:
    """The date, or None. `order` matters only where the spelling leaves it open."""
    if found := NUMERIC_DATE.fullmatch(text) or COMPACT_DATE.fullmatch(text):
        parts: Sequence[str] = found.groups()
    elif re.fullmatch(r"\d{5}(\.0)?", text):
        return EXCEL_EPOCH + timedelta(int(text[:5]))
    else:
        text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", WEEKDAY.sub("", text.lower()))
        if len(parts := re.findall(r"\d+|[a-z]+", text)) != 3:
            return None
        order = "mdy" if parts[0].isalpha() else "dmy" if parts[1].isalpha() else order
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    y, m, d = parts[order.index("y")], parts[order.index("m")], parts[order.index("d")]
    if len(y) not in (2, 4) or len(d) > 2:
        return None
    try:
        year = int(y)
        if len(y) == 2:  # Records are of the past: 67 is 1967 until 2066.
            year += 2000 if 2000 + year <= date.today().year + 1 else 1900
        return date(year, MONTHS.get(m[:3]) or int(m), int(d))
    except (ValueError, OverflowError):
        return None


def parse_month(text: str) -> date | None:
    """The first day of a month that is written alone: 2020-04, 04/2020, April 2020 or Apr-20."""
    parts = re.findall(r"\d+|[a-z]+", text.lower())
    if re.fullmatch(r"(19|20)\d{4}", text):
        parts = [text[:4], text[4:]]
    if len(parts) != 2:
        return None
    month, year = sorted(parts, key=lambda part: part.isdigit() and len(part))
    if month.isdigit() and len(year) != 4:
        return None
    return parse_date(f"{month} 1 {year}", "mdy")


def parse_dates(
    texts: Iterable[str], where: str, order: str | None = None, usual: str | None = None
) -> dict[str, date | None]:
    """Each distinct date text's date, in the one order that reads the most of them.

    `order` is the user's choice. `usual` is a known export's order, used only if the texts
    don't settle it. `where` names the file and column for the error if nothing does.
    """
    distinct = list(dict.fromkeys(texts))
    # Only 19-12-31 is commonly written with a two-digit year first.
    possible = ORDERS if any(re.fullmatch(r"\d\d-\d\d-\d\d", t) for t in distinct) else ORDERS[:2]
    readings = {
        each: [parse_date(text, each) for text in distinct]
        for each in ([order] if order else possible)
    }
    fewest = min(dates.count(None) for dates in readings.values())
    best = {each: dates for each, dates in readings.items() if dates.count(None) == fewest}
    first = next(iter(best.values()))
    if usual in best:
        first = best[str(usual)]
    elif rival := next((dates for dates in best.values() if dates != first), None):
        example = next(t for t, a, b in zip(distinct, first, rival, strict=True) if a != b)
        options = " or ".join(f"-P read.dates:{each}" for each in best)
        raise InputError(
            f"{where}: the order of day and month in dates such as {example} can't be told. "
            f"Add {options}."
        )
    for other in (dates for each, dates in readings.items() if each != "ymd"):
        _refuse_mixed_orders(distinct, first, other, where)
    return dict(zip(distinct, first, strict=True))


def _refuse_mixed_orders(
    texts: list[str], ours: list[date | None], other: list[date | None], where: str
) -> None:
    """A stray impossible date is a typing slip. Many in another order put all the rest in doubt."""
    for_ours = [text for text, a, b in zip(texts, ours, other, strict=True) if a and not b]
    for_other = [text for text, a, b in zip(texts, ours, other, strict=True) if b and not a]
    if for_ours and 10 * len(for_other) > len(for_ours):
        raise InputError(
            f"{where} mixes two orders of day and month, as in {for_ours[0]} and {for_other[0]}. "
            "Write every date as year-month-day."
        )
