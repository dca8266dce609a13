"""Plain negation: "no weapon", "did not have a gun or a knife", "a weapon was not seen"."""

import numpy as np

from analysis.text.compiled import kernel
from analysis.text.words import MARKS, stop_words

WORD, FILLER, CUE, END, COMMA, OR, BE, BE_NOT, SEEN, COLON, NONE = range(11)
# How many words a cue reaches ahead, and behind. Fillers such as "the" are not counted.
AHEAD, BEHIND = 4, 2

_WORDS = {
    CUE: "no not never without w/o neither cannot denied denies deny denying didnt doesnt dont",
    END: (
        "and but however although though yet except so then until when while after before because "
        "since as who which from at by near during just only suspect victim subject offender "
        # What follows these did happen: "without warning fired", "would not drop the knife".
        "warning provocation permission consent reason drop stop release wearing carrying holding"
    ),
    COMMA: ",",
    OR: "or nor",
    BE: "was were is are",
    BE_NOT: "wasn't weren't isn't aren't wasnt werent",
    SEEN: "seen used displayed shown involved present observed",
    COLON: ":",
    NONE: "none",
}
ROLES = dict.fromkeys(MARKS, END)
ROLES |= {word: role for role, words in _WORDS.items() for word in words.split()}


def role_of(word: str) -> int:
    return ROLES.get(
        word, CUE if word.endswith("n't") else FILLER if word in stop_words() else WORD
    )


@kernel
def find_negated(roles: np.ndarray) -> np.ndarray:
    """Which tokens are negated. Every text must close with an `END`."""
    negated = np.zeros(len(roles), np.bool_)
    reach, in_clause = 0, False
    for at, role in enumerate(roles):
        if role in (CUE, BE_NOT):
            reach, in_clause = AHEAD, True
            if roles[at + 1] == SEEN and (role == BE_NOT or roles[at - 1] == BE):
                _negate_behind(roles, negated, at - (role == CUE))
            elif roles[at - 1] == COLON and roles[at + 1] in (END, COMMA):
                _negate_behind(roles, negated, at - 1)
        elif role == NONE and roles[at - 1] == COLON:
            _negate_behind(roles, negated, at - 1)
        elif in_clause and (role == OR or (role == COMMA and _list_goes_on(roles, at))):
            reach = max(reach, BEHIND)
        elif role in (END, COMMA, COLON):
            reach, in_clause = 0, False
        elif role in (WORD, SEEN):
            negated[at], in_clause, reach = reach > 0, reach > 0, max(reach - 1, 0)
    return negated


@kernel
def _negate_behind(roles: np.ndarray, negated: np.ndarray, end: int) -> None:
    for at in range(end - 1, max(end - 1 - BEHIND, -1), -1):
        if roles[at] != WORD:
            break
        negated[at] = True


@kernel
def _list_goes_on(roles: np.ndarray, comma: int) -> bool:
    """Whether short items lead from this comma to an "or", as in "no gun, knife or bat"."""
    words = 0
    for role in roles[comma + 1 : comma + 20]:
        words = 0 if role == COMMA else words + (role == WORD)
        if words > BEHIND or role not in (WORD, FILLER, COMMA):
            return role == OR
    return False
