"""From one table, or from remarks, calls and offences, to one record an incident."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from analysis.runtime.errors import InputError
from analysis.tables.columns import column_key, match_column, named_column
from analysis.tables.sheet import Sheet

IDS = (
    *("ucpd_id", "incident_number", "incident_no", "incident_num", "incident_id", "incident #"),
    *("case_number", "case_no", "case_id", "report_number", "report_id", "event_number"),
)
ROLES = {
    "id": (*IDS, "id", "incident", "case"),
    "text": ("text", "narrative", "narratives", "comments", "comment", "remarks", "remark")
    + ("notes", "summary", "description"),
    "label": ("label", "offence", "offense", "offence_type", "offense_type", "incident_type")
    + ("crime_type", "primary_type", "category", "type", "call_type", "incident"),
    "date": ("date", "reported", "date_reported", "report_date", "incident_date", "occurred")
    + ("date_occurred", "call_date", "received", "datetime", "timestamp"),
    "order": ("sequence", "seq", "remark_number", "line_number"),
    "calls_id": (),
    "offences_id": (),
}
# Where several tables meet, a plain "id" is more likely each table's own row number.
KEYS = (*IDS, "incident", "case", "id")
REPEATED = "repeated an id, and got a suffix such as “(2)”; as remarks, such rows would be joined"


@dataclass(frozen=True, eq=False)
class Records:
    """`rows` has id, text, label and date. `notes` counts rows that were kept, but are odd."""

    rows: pd.DataFrame
    sheets: list[Sheet]
    notes: dict[str, int]


def from_table(sheet: Sheet, columns: Mapping[str, str], where: Mapping[str, str]) -> Records:
    """Each row is an incident. One whose id is blank or taken gets an id of its own."""
    finder = sheet.finder(ROLES, columns)
    key, text = finder.required("id"), finder.required("text")
    ids = sheet.text(key)
    turn = ids.groupby(ids).cumcount().fillna(0).astype(int) + 1
    odd = pd.Series(ids.isna() | (turn > 1))
    number = ids.isna().cumsum()
    own = ids.mask(turn > 1, ids + " (" + turn.astype("str") + ")")
    own = own.fillna("no id " + number.astype("str"))
    while (clash := odd & own.duplicated(keep=False)).any():
        own[clash.idxmax()] += "*"

    sheet = sheet.where(where)
    rows = pd.DataFrame({"id": own.loc[sheet.cells.index], "text": sheet.text(text).fillna("")})
    for role in ("label", "date"):
        column = finder.optional(role)
        rows[role] = _values(sheet, role, None if column == key else column)
    notes = {
        "had no id, and got one such as “no id 1”": int(ids.loc[rows.index].isna().sum()),
        REPEATED: int((turn.loc[rows.index] > 1).sum()),
    }
    return Records(rows, [sheet], notes)


def from_remarks(
    remarks: Sheet,
    others: Mapping[str, Sheet],
    columns: Mapping[str, str],
    where: Mapping[str, str],
) -> Records:
    """An incident's remarks become its text. `others` holds "offences" or "calls" or both."""
    chosen = {column_key(role): name for role, name in columns.items()}
    finder = remarks.finder(ROLES | {"id": KEYS}, columns)
    keys, text = {"remarks": finder.required("id")}, finder.required("text")
    for name, sheet in others.items():
        roles = ROLES | {f"{name}_id": (keys["remarks"], *KEYS)}
        keys[name] = sheet.finder(roles, columns).required(f"{name}_id")
    sheets = {
        name: sheet.keep(sheet.text(keys[name]).notna(), "no incident number")
        for name, sheet in {**others, "remarks": remarks}.items()
    }

    def ids(name: str) -> pd.Series:
        return sheets[name].cells[keys[name]]

    notes = {}
    for name, sheet in others.items():
        sheets[name] = sheets[name].keep(ids(name).isin(ids("remarks")), "matching no remark")
        if not len(sheets[name]):
            raise InputError(
                f"No {keys[name]} in {sheet.name} is a {keys['remarks']} in {remarks.name}. Check "
                f"that both keep their leading zeros, or add -P columns.{name}_id:NAME."
            )
        unmatched = ~ids("remarks").isin(ids(name))
        notes[f"of {remarks.name} matched nothing in {sheet.name}"] = int(unmatched.sum())

    for column, value in where.items():
        name = _holder(sheets, column)
        passing = sheets[name].where({column: value}).cells[keys[name]]
        kept = ids("remarks").isin(passing)
        sheets["remarks"] = sheets["remarks"].keep(kept, f"{column} is not {value}")

    remarks = sheets["remarks"]
    lines = pd.DataFrame({"id": ids("remarks"), "text": remarks.text(text)})
    rows = lines[["id"]].drop_duplicates()
    if order := finder.optional("order"):
        lines = lines.loc[remarks.numbers(order, "missing").sort_values(kind="stable").index]
    parts: dict[str, list[str]] = {key: [] for key in rows["id"].tolist()}
    for key, line in lines.dropna().itertuples(index=False):
        parts[key].append(line)
    rows["text"] = pd.array([" / ".join(each) for each in parts.values()], "str")

    for role in ("label", "date"):
        wanted = [chosen[role]] if role in chosen else ROLES[role]
        if role in chosen:
            _holder(sheets, chosen[role])
        rows[role] = _values(remarks, role, None)
        for name, sheet in sheets.items():
            names = [each for each in sheet.names if each != keys[name]]
            if found := match_column(sheet.name, names, wanted):
                first = _values(sheet, role, found).groupby(ids(name)).first()
                rows[role] = rows[role].fillna(first.reindex(rows["id"]).set_axis(rows.index))
                # A call's type and an offence are different scales, so they are never mixed.
                if role == "label":
                    break
    return Records(rows, list(sheets.values()), notes)


def _holder(sheets: Mapping[str, Sheet], column: str) -> str:
    """The first table that has a column."""
    for name, sheet in sheets.items():
        if match_column(sheet.name, sheet.names, [column]):
            return name
    files = " with ".join(sheet.name for sheet in sheets.values())
    return named_column(files, [name for each in sheets.values() for name in each.names], column)


def _values(sheet: Sheet, role: str, column: str | None) -> pd.Series:
    if column is None:
        return pd.Series(None, sheet.cells.index, "datetime64[s]" if role == "date" else "str")
    if role == "date":
        return sheet.dates(column, empty="missing", bad="missing")
    labels = sheet.text(column).str.lower().str.replace(r"\s+", " ", regex=True)
    return labels.str.replace(r"^information ?/ ?(.)", r"\1", regex=True)
