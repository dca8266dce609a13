"""A student's name, as files hold it."""

import re
import unicodedata

from analysis.runtime.errors import InputError

SAMPLE = "sample"
PLACEHOLDER = "lastname_firstname"
LONGEST_NAME = 100

# Letters that Unicode doesn't write as a plain letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("\u2010\u2011\u2013", "-")
)


def tidy(name: str) -> str:
    """O'Brien as obrien, De la Cruz as delacruz, Núñez as nunez. Other scripts keep their own."""
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(PLAIN_LETTERS).lower()
    unaccented = re.sub("[\u02b0-\u036f]", "", letters)
    kept = (each for each in unaccented if each == "-" or unicodedata.category(each)[0] in "LMN")
    return unicodedata.normalize("NFC", "".join(kept)).strip("-")


def spelling(*parts: str) -> str:
    """A name with nothing between its letters, which is how Canvas writes it."""
    return tidy("".join(parts)).replace("-", "")


def file_safe(name: str) -> str:
    """The part of a tidy name that every file system and upload form keeps."""
    return re.sub(r"[^a-z0-9-]", "", tidy(name)).strip("-")


def student_stem(last_name: str, first_name: str) -> str:
    """The name as lastname_firstname.

    Examples
    --------
    >>> student_stem("De la Cruz", "Søren")
    'delacruz_soren'
    """
    for parameter, name in {"last_name": last_name, "first_name": first_name}.items():
        if not name.strip():
            raise InputError(f"The files need both names. Add -P {parameter}:NAME.")
        if not 0 < len(file_safe(name)) <= LONGEST_NAME:
            raise InputError(
                f"{parameter} is {name!r}, but a file name keeps only 1 to {LONGEST_NAME} of the "
                "letters a to z, digits and hyphens. Give the name in Latin letters."
            )
    return f"{file_safe(last_name)}_{file_safe(first_name)}"


def submission_stem(
    last_name: str, first_name: str, simulated: bool, remedy: str = "Run `casebrief fetch linkage`"
) -> str | None:
    """Whose name the files get: the student's, or `SAMPLE`. None if there is no name to give."""
    named = bool(last_name.strip() or first_name.strip())
    if simulated and named:
        raise InputError(
            "A name was given, but this is not the real data, and files from a simulated sample "
            f"must never be handed in. {remedy}, then render again."
        )
    if simulated:
        return SAMPLE
    return student_stem(last_name, first_name) if named else None
