"""What a page may show. Narratives hold names and addresses, and pages get forwarded."""

import re
import unicodedata

import numpy as np

from analysis.text.keywords import MATCH, Features
from analysis.text.words import EMAIL

MASK = "[•••]"
DIGITS = re.compile(r"\d{4}-\d\d-\d\d(?![\d-])|\d\d?/\d\d?/\d{2,4}\b|\+?\(?\d[\d\s()./‐-―-]{5,}\d")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}")


def mask(text: str) -> str:
    """Without e-mail addresses, or runs of seven digits or more however they are spaced."""

    def hide(found: re.Match[str]) -> str:
        is_phone = sum(map(str.isdigit, found[0])) >= 7 and not DATE.fullmatch(found[0])
        return MASK if is_phone else found[0]

    return DIGITS.sub(hide, EMAIL.sub(MASK, unicodedata.normalize("NFC", text)))


def showable(features: Features, quotes: bool) -> np.ndarray:
    """Which terms may appear on a page.

    Without `quotes`: those that match a keyword, unless the match is inexact and the term
    usually has a capital, as a name does.
    """
    terms, best = features.terms, features.score.max(axis=1)
    if quotes:
        return terms.meaningful | (best == 1)
    near = (best >= MATCH) & (terms.capital <= terms.lower)
    return (best == 1) | (terms.meaningful & near)
