"""Offence types as a page may show them. Free text in their place may name people."""

import pandas as pd

from analysis.incidents.content import PHONE_OR_MAIL, is_free_text

FREE_TEXT = "had free text for a label, which is left out since it may name people"
LEAST_ROWS, MOST_WORDS, MOST_WORDS_WITH_NUMBER = 3, 10, 3


def clean_labels(cells: pd.Series) -> tuple[pd.Series, dict[str, int]]:
    """The labels in lower case, without a leading "Information /"; and a note on any left out."""
    labels = cells.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True)
    labels = labels.str.replace(r"(\w)\.$", r"\1", regex=True)
    labels = labels.str.replace(r"^information ?/ ?(.)", r"\1", regex=True)
    filled = labels.dropna()
    if filled.empty:
        return labels, {}

    rows = filled.value_counts()
    distinct = rows.index.to_series()
    # Several charges may stand between slashes.
    words = distinct.map(lambda label: max(len(part.split()) for part in label.split("/")))
    has_address = distinct.str.contains(r"\w.* \d+ \w|^\d+ \w+ \w+ ")
    is_long = (words > MOST_WORDS) | ((words > MOST_WORDS_WITH_NUMBER) & has_address)
    is_account = (is_long & (rows < LEAST_ROWS)) | distinct.str.contains(PHONE_OR_MAIL.pattern)
    # The loader passes over a column of free text, unless the user names it.
    is_account |= is_free_text(filled.iloc[:: 1 + len(filled) // 1000].tolist())
    hidden = labels.isin(distinct[is_account])
    return labels.mask(hidden), {FREE_TEXT: int(hidden.sum())}
