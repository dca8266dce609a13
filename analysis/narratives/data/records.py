"""From one table, or from remarks, calls and offences, to one record an incident."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.incidents.audit import Audit
from analysis.incidents.casting import Needs
from analysis.incidents.records import Records, load_records
from analysis.narratives.data.labels import clean_labels
from analysis.runtime.errors import InputError
from analysis.tables.columns import column_key, match_column, named_column
from analysis.tables.filters import period
from analysis.tables.sheet import Sheet


class DayNeeds(Needs):
    """The study uses days only, so a column of times is not read, and can't stop it."""

    @property
    def roles(self) -> list[str]:
        return [role for role in super().roles if role not in ("time", "hour", "minute")]


OTHER_KEYS = ("calls_id", "offences_id")
NEEDS = DayNeeds(
    required=["text"],
    optional=["id", "offence", "date"],
    called={"offence": "label"},
    prefer={
        "text": ["text", "narrative", "narratives", "synopsis"],
        "offence": ["label"],
        "date": ["date", "reported", "date_reported", "report_date"],
    },
    elsewhere=["order", *OTHER_KEYS],
)
# Where several tables meet, a plain "id" is more likely each table's own row number.
KEYS = (
    *("incident_number", "incident_no", "incident_num", "incident_id", "incident #"),
    *("case_number", "case_no", "case_id", "report_number", "report_id", "event_number"),
    *("ucpd_id", "incident", "case"),
)
REPEATED = "repeated an id, and got a suffix such as “(2)”; as remarks, such rows would be joined"


@dataclass(frozen=True, eq=False)
class Joined:
    """`rows` has id, text, label and date. `notes` counts rows that were kept, but are odd.

    The first audit is that of the table with the texts.
    """

    rows: pd.DataFrame
    audits: list[Audit]
    notes: dict[str, int]


def from_table(sheet: Sheet, columns: Mapping[str, str], **filters: Any) -> Joined:
    """Each row is an incident. One whose id is blank or taken gets an id of its own."""
    records = load_records(sheet, NEEDS, columns=columns, **filters)
    lines, notes = records.sheet.cells.index, {}
    if "id" in records.columns:
        # The whole file settles the ids, so that no filter changes one.
        given = sheet.text(records.columns["id"])
        ids = _distinct_ids(given)
        notes["had no id, and got one such as “no id 1”"] = int(given[lines].isna().sum())
        notes[REPEATED] = int((given.notna() & given.duplicated())[lines].sum())
    else:
        ids = "row " + pd.Series(range(1, len(sheet) + 1), sheet.cells.index).astype("str")
    labels, label_notes = clean_labels(records.values("offence"))
    texts = records.values("text").fillna("")
    rows = pd.DataFrame({"id": ids[lines], "text": texts, "label": labels, "date": records.days})
    return Joined(rows, [records.audit], notes | label_notes)


def _distinct_ids(given: pd.Series) -> pd.Series:
    turn = given.groupby(given).cumcount().fillna(0).astype(int) + 1
    ids = given.mask(turn > 1, given + " (" + turn.astype("str") + ")")
    ids = ids.fillna("no id " + given.isna().cumsum().astype("str"))
    while (clash := (ids != given) & ids.duplicated(keep=False)).any():
        ids[clash.idxmax()] += "*"
    return ids


def from_remarks(
    sheets: Mapping[str, Sheet],
    columns: Mapping[str, str],
    where: Mapping[str, str],
    since: str,
    until: str,
) -> Joined:
    """An incident's remarks become its text. `sheets` has any offences and calls, then remarks."""
    tables = _load_tables(sheets, columns)
    remarks, notes = tables.pop("remarks"), {}
    for name, other in tables.items():
        tables[name] = other.keep(
            other.values("id").isin(remarks.values("id")), "matching no remark"
        )
        if not len(tables[name]):
            raise InputError(
                f"No {other.columns['id']} in {other.sheet.name} is a {remarks.columns['id']} in "
                f"{remarks.sheet.name}. Check that both keep their leading zeros, or add "
                f"-P columns.{name}_id:NAME."
            )
        unmatched = ~remarks.values("id").isin(other.values("id"))
        notes[f"of {remarks.sheet.name} matched nothing in {other.sheet.name}"] = int(
            unmatched.sum()
        )

    sources = [*tables.values(), remarks]
    # A call's type and an offence are different scales, so only one table gives labels.
    labelled = next((each for each in sources if "offence" in each.columns), remarks)
    labels = labelled.values("offence").groupby(labelled.values("id")).first()
    dates = pd.concat(each.days.set_axis(each.values("id")) for each in sources)
    dates = dates.groupby(level=0).first()

    for column, value in where.items():
        holder = list(sheets).index(_holder(sheets, column))
        passing = sources[holder].sheet.where({column: value}).cells[sources[holder].columns["id"]]
        remarks = remarks.keep(remarks.values("id").isin(passing), f"{column} is not {value}")
    if since or until:
        if dates.isna().all():
            raise InputError(f"{remarks.sheet.name} has no dates. Add -P columns.date:NAME.")
        inside = dates.index[dates.between(*map(np.datetime64, period(since, until)))]
        reason = "not dated inside the chosen period"
        remarks = remarks.keep(remarks.values("id").isin(inside), reason)

    texts = _joined_texts(remarks)
    labels, label_notes = clean_labels(labels.reindex(texts.index))
    rows = pd.DataFrame({"text": texts, "label": labels, "date": dates.reindex(texts.index)})
    audits = [each.audit for each in (remarks, *tables.values())]
    return Joined(rows.reset_index(names="id"), audits, notes | label_notes)


def _load_tables(sheets: Mapping[str, Sheet], columns: Mapping[str, str]) -> dict[str, Records]:
    """Each table's rows that have an incident number."""
    optional = ["offence", "date", "order"]
    needs = replace(NEEDS, required=["id", "text"], optional=optional, elsewhere=OTHER_KEYS)
    own_keys = {column_key(role): column for role, column in columns.items()}
    chosen: dict[str, dict[str, str]] = defaultdict(dict)
    for role, column in needs.chosen(columns).items():
        holder = "remarks" if role in ("id", "text", "order") else _holder(sheets, column)
        chosen[holder][role] = column

    needs = replace(needs, prefer={**NEEDS.prefer, "id": KEYS})
    remarks = load_records(sheets["remarks"], needs, columns=chosen["remarks"])
    tables = {"remarks": remarks}
    for name in sheets.keys() - {"remarks"}:
        called = {**NEEDS.called, "id": f"{name}_id"}
        prefer = {**NEEDS.prefer, "id": [remarks.columns["id"], *KEYS]}
        key = {"id": own_keys.get(column_key(f"{name}_id"), "")}
        side = DayNeeds(["id"], NEEDS.optional, called, prefer)
        tables[name] = load_records(sheets[name], side, columns=chosen[name] | key)

    named_label = next((name for name in chosen if "offence" in chosen[name]), None)
    for name, records in tables.items():
        if named_label not in (None, name):
            rest = {role: own for role, own in records.columns.items() if role != "offence"}
            records = replace(records, columns=rest)
        tables[name] = records.keep(records.values("id").notna(), "no incident number")
    return {name: tables[name] for name in sheets}


def _joined_texts(remarks: Records) -> pd.Series:
    """Each incident's remarks as one text, in the order in which the incidents first appear."""
    lines = pd.DataFrame({"id": remarks.values("id"), "text": remarks.values("text")})
    parts: dict[str, list[str]] = {key: [] for key in lines["id"].tolist()}
    if order := remarks.columns.get("order"):
        lines = lines.loc[remarks.sheet.numbers(order, "missing").sort_values(kind="stable").index]
    for key, line in lines.dropna().itertuples(index=False):
        parts[key].append(line)
    return pd.Series(map(" / ".join, parts.values()), list(parts), dtype="str")


def _holder(sheets: Mapping[str, Sheet], column: str) -> str:
    """The first table that has a column."""
    for name, sheet in sheets.items():
        if match_column(sheet.name, sheet.names, [column]):
            return name
    files = " with ".join(sheet.name for sheet in sheets.values())
    return named_column(files, [name for each in sheets.values() for name in each.names], column)
