"""Split a text into tokens, and reduce a token to its plain spelling and its stem."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

# A word, or a mark that ends a clause. A slash does so only after a space.
TOKEN = re.compile(r"[wW]/[oO]\b|[^\W_]+(?:['’][^\W_]+)*|[.,;:!?()]|(?<!\S)/")
MARKS = frozenset(".,;:!?()/")
EMAIL = re.compile(r"(?<![\w.+'%-])[\w.+'%-]+@[\w-]+(?:\.[\w-]+)+")


@cache
def stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS - {"bill", "cry", "fire", "found", "system", "take", "empty"}


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem import SnowballStemmer

    return lru_cache(maxsize=2**17)(SnowballStemmer("english").stem)


def tokenise(text: str) -> list[str]:
    """The tokens as written. An e-mail address holds no words."""
    text = unicodedata.normalize("NFC", text)
    return TOKEN.findall(EMAIL.sub(" ", text) if "@" in text else text)


def fold(token: str) -> str:
    """Without capitals, accents or a possessive ending."""
    letters = (
        each for each in unicodedata.normalize("NFKD", token) if not unicodedata.combining(each)
    )
    return "".join(letters).casefold().replace("’", "'").removesuffix("'s")


def spelling(phrase: str) -> str:
    """A word or phrase as its folded words, between single spaces."""
    return " ".join(fold(token) for token in tokenise(phrase) if token not in MARKS)


# The stemmer would make these common people into places: office and residence.
OWN_STEMS = {word + s: word for word in ("officer", "resident") for s in ("", "s")}


def stem(term: str) -> str:
    return " ".join(OWN_STEMS.get(word) or _stemmer()(word) for word in term.split(" "))


def has_meaning(term: str) -> bool:
    """Whether a vector can say anything of a term: not for "the", a number or a case number."""
    digits = sum(map(str.isdigit, term))
    return term not in stop_words() and digits < min(3, len(term)) and term not in MARKS
