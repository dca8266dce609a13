"""Split a text into tokens, and reduce a token to its plain spelling and its stem."""

import re
import unicodedata
from functools import lru_cache

from nltk.stem import SnowballStemmer
from nltk.tokenize import RegexpTokenizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, strip_accents_unicode

# A word, or a mark that ends a clause. A slash does so only after a space.
TOKEN = r"[wW]/[oO]\b|[^\W_]+(?:['’][^\W_]+)*|[.,;:!?()]|(?<!\S)/"
MARKS = frozenset(".,;:!?()/")
STOP_WORDS = ENGLISH_STOP_WORDS - {"bill", "cry", "fire", "found", "system", "take", "empty"}
EMAIL = re.compile(r"(?<![\w.+'%-])[\w.+'%-]+@[\w-]+(?:\.[\w-]+)+")

_tokenizer = RegexpTokenizer(TOKEN)
_stem = lru_cache(maxsize=2**17)(SnowballStemmer("english").stem)


def tokenise(text: str) -> list[str]:
    """The tokens as written. An e-mail address holds no words."""
    text = unicodedata.normalize("NFC", text)
    return _tokenizer.tokenize(EMAIL.sub(" ", text) if "@" in text else text)


def fold(token: str) -> str:
    """Without capitals, accents or a possessive ending."""
    return strip_accents_unicode(token).casefold().replace("’", "'").removesuffix("'s")


def spelling(phrase: str) -> str:
    """A word or phrase as its folded words, between single spaces."""
    return " ".join(fold(token) for token in tokenise(phrase) if token not in MARKS)


# The stemmer would make these common people into places: office and residence.
OWN_STEMS = {word + s: word for word in ("officer", "resident") for s in ("", "s")}


def stem(term: str) -> str:
    return " ".join(OWN_STEMS.get(word) or _stem(word) for word in term.split(" "))


def has_meaning(term: str) -> bool:
    """Whether a vector can say anything of a term: not for "the", a number or a case number."""
    digits = sum(map(str.isdigit, term))
    return term not in STOP_WORDS and digits < min(3, len(term)) and term not in MARKS
