"""The one description of the roles that a column can play.

A column takes a role when its name and its content both fit. Exact names are in data/columns.toml;
the patterns here are for publishers that it doesn't list.
"""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from analysis.incidents import content
from analysis.incidents.content import Cells
from analysis.runtime.paths import SHIPPED
from analysis.tables.columns import column_key


@dataclass(frozen=True)
class Role:
    """`patterns`, the likeliest first, match a whole `name_key`; `never` matches any part of one.

    Under an exact name, content that passes `tolerates` will do when no column passes `holds`.
    """

    expects: str
    holds: Callable[[Cells], bool]
    patterns: tuple[str, ...] = ()
    never: str = "^$"
    tolerates: Callable[[Cells], bool] | None = None


HAPPENED = "occ|offen[cs]e|incident|crime|event|commit|start|begin|from|first"
REPORTED = "report|rpt|receiv|call|dispatch|record"
ENDED = "^end|end(date|time|dt|tm|$)|^to(?!t|w)|to(date|time|dt|tm)|(date|time)to$|last|until"
CLERICAL = "updat|modif|edit|birth|dob|clear|clos|enter|load|approv|dispos|status"
DATE = "date|dt|stamp|fecha|datum|occurred|reported|received"
ID_ENDING = "(unique)?(id|no|num|nbr|number|key|ref|reference|#)"
OFFENCE = "offen[cs]es?|crimes?|incident|nibrs|ucr|charge|delito"
KIND = "type|category|group|class|classification|desc|description|name|literal|text"
ID_PATTERNS = (
    f"(incident|crime|case|event|occurrence|complaint)(report|case)?{ID_ENDING}",
    f"(report|offen[cs]e|call|cad|arrest){ID_ENDING}|reference|ref",
)


def _part_of_date(unit: str, holds: Callable[[Cells], bool]) -> Role:
    patterns = (
        f"({HAPPENED})[a-z]*{unit}|{unit}(of)?({HAPPENED})[a-z]*",
        unit,
        f"({REPORTED}).*{unit}",
    )
    return Role(f"{unit}s", holds, patterns, f"week|{ENDED}")


def _area(words: str) -> Role:
    patterns = (f"({words})(name|nm)", f"(police|pd|arrest)?({words})(id|no|number|code|\\d*)")
    return Role("categories", content.are_categories, patterns)


def _coordinate(letters: str) -> Role:
    before, after = "geo|map|gps|utm|wgs84|blurred|incident|location", "wgs84|dd|co+rd[a-z]*|pos"
    patterns = (f"({before})?({letters})({after})?", f"(point|geometry|({after}))({letters})")
    return Role("coordinates", content.are_numbers, patterns)


ROLES: Mapping[str, Role] = {
    "date": Role(
        "dates",
        content.are_dates_or_months,
        (
            f"(?!.*({REPORTED}))(?=.*({HAPPENED})).*({DATE}|time).*",
            f"(?!.*({REPORTED}|creat)).*({DATE}).*|time|day",
            f".*({DATE}|time|created).*",
            ".*month.*",
        ),
        f"{ENDED}|{CLERICAL}",
        tolerates=bool,
    ),
    "end_date": Role("dates", content.are_dates, (f"(?=.*({ENDED})).*({DATE}|time).*",), CLERICAL),
    "time": Role(
        "times",
        content.are_times,
        (
            f"(?=.*({HAPPENED})).*(time|tm|hour).*",
            f"({REPORTED})?[a-z]{{0,4}}(time|hour|hora)(ofday)?",
        ),
        f"{ENDED}|{CLERICAL}|respon|travel",
        tolerates=bool,
    ),
    "end_time": Role(
        "times", content.are_times, (f"(?=.*({ENDED})).*(time|tm)",), f"{CLERICAL}|date"
    ),
    "year": _part_of_date("year", content.within(1000, 9999)),
    "month": _part_of_date("month", content.are_months),
    "day": _part_of_date("day(ofmonth)?", content.within(1, 31)),
    "hour": _part_of_date("hour(ofday)?", content.within(0, 24)),
    "minute": _part_of_date("min(ute)?", content.within(0, 59)),
    "id": Role("ids", content.are_ids, (*ID_PATTERNS, "uid|uniqueid|recordid")),
    "person": Role(
        "people", content.are_people, (f"(person|offender|suspect|arrestee|defendant){ID_ENDING}",)
    ),
    "event": Role("ids", content.are_ids, ID_PATTERNS),
    "text": Role("text", content.are_words, (".*(narrative|synopsis|remarks|comments|details)",)),
    "offence": Role(
        "categories",
        content.are_named_categories,
        (
            f"(primary|highest|major)?({OFFENCE})[a-z]{{0,6}}(type|category|group)(name)?",
            f"(primary|highest|major)?({OFFENCE})[a-z]{{0,12}}({KIND})|({KIND})of({OFFENCE})",
            "category|type|calltype|nature(ofcall)?|crime|incident|charge",
            f"(primary|highest)?({OFFENCE})(code)?|description",
        ),
        "location|against|status|premis",
        tolerates=content.are_categories,
    ),
    "level": Role("categories", content.are_categories, ("(offen[cs]e|crime)?(level|severity)",)),
    "borough": _area("borough|boro"),
    "district": _area("district"),
    "area": _area("division|neighbou?rhood|ward|zone|sector|area|community|suburb|town|city"),
    "precinct": _area("precinct|beat"),
    "municipality": Role("categories", content.are_categories),
    "latitude": _coordinate("lat|latitude?"),
    "longitude": _coordinate("lon|lng|long|longitude?"),
    "x": _coordinate("x|eastings?"),
    "y": _coordinate("y|northings?"),
    "point": Role(
        "points", content.are_points, ("(geo|new)?(lat|location|point|coord|geom|shape|thegeom).*",)
    ),
    "order": Role("numbers", content.are_numbers, tolerates=bool),
    "birth_year": Role("years", content.are_numbers, ("yob|yearborn",), tolerates=bool),
    "sex": Role("categories", content.are_categories),
}
# Asking for one of these asks for all that may stand in for it.
FAMILIES = {
    "date": ("date", "time", "year", "month", "day", "hour", "minute"),
    "end_date": ("end_date", "end_time"),
    "place": ("latitude", "longitude", "x", "y", "point"),
}
AREA_WORDS = {"boro": "borough", "pct": "precinct", "lsoa": "LSOA", "psa": "PSA"} | {
    word: word
    for word in (
        *("neighbourhood", "neighborhood", "district", "division", "precinct", "ward", "zone"),
        *("sector", "beat", "area"),
    )
}


def name_key(name: str) -> str:
    return re.sub(r"[^\w#]", "", column_key(name))


def area_word(column: str) -> str:
    """The file's own word for its areas: borough for BORO_NM, or else the column's name."""
    return next((word for sign, word in AREA_WORDS.items() if sign in name_key(column)), column)


@cache
def publishers() -> Mapping[str, Mapping[str, Any]]:
    return tomllib.loads((SHIPPED / "data" / "columns.toml").read_text(encoding="utf-8"))


def publisher_of(names: Collection[str]) -> Mapping[str, Any]:
    """The entry of the publisher that most of a file's telling names belong to; or an empty one."""
    keys = set(map(name_key, names))

    def signs(entry: Mapping[str, Any]) -> int:
        return len(keys.intersection(map(name_key, entry.get("known_by", ()))))

    best = max(publishers().values(), key=signs)
    return best if signs(best) else {}
