"""Turn text cells into numbers, flags, categories and groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from analysis.counties.data.areas import Finding, a_few
from analysis.runtime.errors import InputError
from analysis.runtime.wording import shorten
from analysis.tables.columns import column_key
from analysis.tables.sheet import Sheet

MOST_LEVELS, MOST_GROUP_LEVELS, MOST_GROUPS = 12, 60, 8
NO_VALUE = [".", "..", "...", "*", "-", "--", "–", "—"]
LEAST_FILLED = 0.4
GROUP_NAMES = ("region", "group")


@dataclass
class Variables:
    """`unusable` gives the reason for each column that is neither numbers nor categories."""

    numbers: dict[str, pd.Series] = field(default_factory=dict)
    categories: dict[str, pd.Series] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def without_marks(sheet: Sheet) -> Sheet:
    """Marks for no value as empty cells, and $1,200 and 12% as numbers if a column is all so."""
    cells = sheet.cells.mask(sheet.cells.isin(NO_VALUE), "")
    for name in sheet.names:
        for sign in set("%$€£") & set("".join(cells[name].iloc[:1000].tolist())):
            known = replace(sheet, cells=cells).text(name).dropna()
            bare = known.str.replace(sign, "", n=1).str.strip()
            if (
                known.str.contains(sign, regex=False).all()
                and bare.str.fullmatch(r"[-\d.,]+").all()
            ):
                cells.loc[bare.index, name] = bare
    return replace(sheet, cells=cells)


def is_flag(values: pd.Series) -> bool:
    return set(values.dropna().unique()) == {0, 1}


def read_variables(
    sheets: Sequence[Sheet], skipped: Sequence[str], groups: Sequence[str], labels: pd.Series
) -> Variables:
    """The columns of sheets that have the same rows. `labels` is what to call each row."""
    found = Variables()
    for sheet, name in ((s, name) for s in sheets for name in s.names if name not in skipped):
        text = sheet.text(name)
        values = sheet.numbers(name, "missing", "missing")
        # One word, such as "unknown", may stand in most rows of a column of numbers.
        numeric = values.nunique() > 2 and text[values.isna()].nunique() == 1
        if not numeric and values.count() <= text.count() / 2:
            values = sheet.flags(name, "missing", "missing")
        numeric |= values.count() > text.count() / 2
        grouping = name in groups or column_key(name) in GROUP_NAMES
        most = MOST_GROUP_LEVELS if grouping else min(MOST_LEVELS, len(sheet) // 3)
        if (values if numeric else text).count() < len(sheet) * LEAST_FILLED:
            found.unusable[name] = "Empty in most rows"
        elif (values if numeric else text).nunique() < 2:
            found.unusable[name] = "The same in every row"
        elif numeric and (is_flag(values) or not grouping):
            found.numbers[name] = values
            if (unread := text.notna() & values.isna()).any():
                cells = a_few(labels[unread] + " has " + text[unread].map(shorten))
                found.findings.append(Finding("no number", name, cells, "Taken as missing", True))
        elif text.nunique() <= most:
            found.categories[name] = text.groupby(text.str.casefold()).transform("first")
        else:
            found.unusable[name] = "Text with too many different values"
    return found


def level_columns(name: str, category: pd.Series) -> pd.DataFrame:
    """A 0/1 column for each level but the commonest, which the others are compared with."""
    sizes = category.value_counts().sort_index()
    others = sizes.index.drop(sizes.idxmax())
    known = category.notna()
    return pd.DataFrame(
        {f"{name}: {level}": (category == level).astype(float).where(known) for level in others}
    )


def find_groups(
    file: str, variables: Variables, asked: Sequence[str], predictors: Sequence[str]
) -> tuple[list[str], pd.DataFrame]:
    """The columns that form groups, and each group's members.

    They are those asked for; else a region column, the flags with the rarest last, or a category.
    """
    flags = [name for name, values in variables.numbers.items() if is_flag(values)]
    for name in asked:
        fits = len(asked) <= MOST_GROUPS if name in flags else len(asked) == 1
        if not fits or name not in (*flags, *variables.categories):
            raise InputError(
                f"{file}, column {name} can't form groups in these rows. -P groups takes up to "
                f"{MOST_GROUPS} columns of 0 and 1, or one of 2 to {MOST_GROUP_LEVELS} categories."
            )
    regions = [name for name in variables.categories if column_key(name) in GROUP_NAMES]
    usable = sorted(set(flags) & set(predictors), key=lambda f: (-variables.numbers[f].sum(), f))
    names = list(asked) or regions[:1] or usable[:MOST_GROUPS] or sorted(variables.categories)[:1]
    if names and names[0] in variables.categories:
        category = variables.categories[names[0]]
        largest = category.value_counts().sort_index().nlargest(MOST_GROUPS).index
        return names, pd.DataFrame({level: category == level for level in largest})
    return names, pd.DataFrame(
        {name: variables.numbers[name] == 1 for name in names}, dtype=np.bool_
    )
