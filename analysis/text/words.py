"""Split a text into tokens, and reduce a token to its plain spelling and its stem."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

APOSTROPHES = "'’‘`´ʼʻʹ′‛＇ꞌ\x92"
# In these, any mark at all stands for the apostrophe.
NEGATED_VERB = re.compile(
    r"(?:did|does|do|was|were|is|are|has|have|had|could|would|should|ca|wo)n(?:â€™|[^\w\s])t\b",
    re.IGNORECASE,
)
# A word, or a mark that ends a clause. A slash or a hyphen does so only after a space.
TOKEN = re.compile(
    rf"w/o\b|{NEGATED_VERB.pattern}|[^\W_]+(?:[{APOSTROPHES}][^\W_]+)*|[.,;:!?()=–—]|(?<!\S)[/-]",
    re.IGNORECASE,
)
MARKS = frozenset(".,;:!?()=–—/-")
# A line's end closes a clause, unless the line was wrapped: it is long, or goes on in lower case.
LINE_END = re.compile(r"\n(?<![^\n]{60}\n)(?=\s{0,20}[^\sa-z])|\n(?=[\w ]{1,25}:)")
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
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


def close_lines(text: str) -> str:
    """The text, at the same length, with a semicolon for each line end that closes a clause."""
    return LINE_END.sub(";", text) if "\n" in text else text


def plain_letters(text: str) -> str:
    """Without capitals or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text)
    return "".join(each for each in letters if not unicodedata.combining(each)).casefold()


def fold(token: str) -> str:
    """Without capitals, accents or a possessive ending, and with a plain apostrophe."""
    if NEGATED_VERB.fullmatch(token):
        token = token[: token.lower().rindex("n") + 1] + "'t"
    return plain_letters(token.translate(_PLAIN_APOSTROPHES)).removesuffix("'s")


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
