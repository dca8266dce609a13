"""An audit in words. Only a study's results import this, since it uses `display`."""

from analysis.display import Prose, count, left_out, listing, prose
from analysis.incidents.audit import Audit


def opening_notes(audit: Audit, unit: str = "row") -> list[Prose]:
    """The size, the dates and the columns' roles, as `notes` for `display.header`."""
    dates = prose("dated {period}", period=audit.period) if audit.period else "with no dates"
    zone = prose(" (moved from UTC to {zone})", zone=audit.zone) if audit.zone else ""
    size = prose("{rows}, {dates}{zone}", rows=count(audit.rows, unit), dates=dates, zone=zone)
    roles = [
        prose("{column} as the {role}", column=column, role=role.replace("_", " "))
        for role, column in audit.columns.items()
    ]
    return [size, prose("Columns: {roles}", roles=listing(roles))] if roles else [size]


def account(audit: Audit) -> Prose:
    """The rows that were left out, merged, or kept with a gap."""
    sentences = [left_out(audit.file, audit.left_out)]
    for rule, rows in audit.merged.items():
        merged = "Merged into an earlier row: {rows} ({rule})."
        sentences.append(prose(merged, rows=count(rows, "row"), rule=rule))
    gaps = [
        prose("{rows} with {fault}", rows=count(rows, "row"), fault=fault)
        for fault, rows in audit.faults.items()
    ]
    if gaps:
        sentences.append(prose("The rest include {gaps}.", gaps=listing(gaps)))
    return Prose(" ".join(sentences))
