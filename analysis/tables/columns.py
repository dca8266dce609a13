"""Find a column by name, whatever its case, spacing or punctuation."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from analysis.runtime.errors import InputError, UsageError, did_you_mean
from analysis.runtime.wording import in_words

MISSING = (
    *("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "(null)", "<NA>", "NaT"),
    *("?", "<Null>"),
)
MOST_LISTED = 60


def column_key(name: str) -> str:
    """What `Date From`, `DATE_FROM` and `date.from` have in common."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_.\-\ufeff\u200b]+", "", folded)


def list_columns(names: Sequence[str]) -> str:
    named = list(filter(None, names))
    return in_words(named, most=MOST_LISTED) if len(named) > MOST_LISTED else ", ".join(named)


def match_column(file: str, names: Sequence[str], wanted: Iterable[str]) -> str | None:
    """The file's own name for the first wanted column that it has."""
    for name in wanted:
        found = [own for own in names if own and column_key(own) == column_key(name)]
        if len(found) > 1:
            raise twins_error(file, name, len(found))
        if found:
            return found[0]
    return None


def twins_error(file: str, name: str, columns: int) -> InputError:
    return InputError(
        f"{file} has {columns} columns named {name}, and they disagree. Rename or delete one."
    )


def named_column(file: str, names: Sequence[str], name: str) -> str:
    """A column that the user named, which must exist."""
    if found := match_column(file, names, [name]):
        return found
    raise InputError(
        f"{file} has no column {name}.{did_you_mean(name, names)} "
        f"Its columns are: {list_columns(names)}."
    )


class ColumnFinder:
    """Finds each of a study's roles in one file: as the user mapped it, or by its usual names.

    `roles` maps each role to its other usual names; `columns` is the user's parameter.
    """

    def __init__(
        self,
        file: str,
        names: Sequence[str],
        roles: Mapping[str, Sequence[str]],
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self.file, self.names, self.roles = file, list(names), roles
        self.chosen = {column_key(role): name for role, name in (columns or {}).items()}
        for role in columns or {}:
            if column_key(role) not in map(column_key, roles):
                raise UsageError(
                    f"There is no column role {role}.{did_you_mean(role, roles)} "
                    f"The roles are: {', '.join(roles)}."
                )

    def optional(self, role: str) -> str | None:
        if chosen := self.chosen.get(column_key(role)):
            return named_column(self.file, self.names, chosen)
        return match_column(self.file, self.names, [*self.roles[role], role])

    def required(self, role: str) -> str:
        if found := self.optional(role):
            return found
        raise InputError(
            f"{self.file} has no column for {role}. Its columns are: {list_columns(self.names)}. "
            f"If one of them holds it, add -P {shlex.quote(f'columns.{role}:NAME')}."
        )
