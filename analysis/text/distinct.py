"""Find the texts that are the same, so that each is read and counted once."""

import unicodedata
from hashlib import sha256

import numpy as np
import pandas as pd


def distinct_texts(texts: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each text's position among the distinct texts, or -1 if it is empty; and those texts."""
    # `factorize` on the texts themselves would copy them twice.
    digests = pd.Series([_digest(text) for text in texts.fillna("")], dtype=object)
    is_first = digests.notna() & ~digests.duplicated()
    return digests.factorize()[0], texts[is_first.to_numpy()].reset_index(drop=True)


def _digest(text: str) -> bytes | None:
    """The same for texts that look the same, however their accents and spaces are stored."""
    words = unicodedata.normalize("NFC", text).split()
    return sha256(" ".join(words).encode()).digest() if words else None
