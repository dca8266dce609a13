"""Which words a text denies: "no weapon", "did not have a gun", "a weapon was not seen".

A cue cancels the words after it, until their clause ends. What is named with "the" or "his" exists
whatever is denied of it: "could not describe the gun" has a gun, and "did not see a gun" has none.
"""

import numpy as np

from analysis.text.compiled import kernel
from analysis.text.roles import Role

# What a cue denies: a thing ("no gun was seen"), a trait of something else ("a car with no
# plates"), or an act ("did not fire").
THING, TRAIT, ACT = range(3)
# The most words that a cue cancels in a row. Fillers such as "a" are not counted.
REACH = 5
CONTENT = (Role.WORD, Role.PAST, Role.SEEN)
PARTICIPLES = (Role.PAST, Role.SEEN)
SUBJECTS = (Role.NOBODY, Role.NO, Role.DENY)
ENDS = (Role.STOP, Role.COMMA, Role.COLON, Role.DASH)


@kernel
def find_negated(roles: np.ndarray) -> np.ndarray:
    """Which tokens are negated. Every text must close with a `STOP`."""
    negated = np.zeros(len(roles), np.bool_)
    for at, role in enumerate(roles):
        if not Role.NO <= role <= Role.NIL:
            continue
        before, after = roles[at - 1], roles[at + 1]
        if _is_answer(roles, at):
            _cancel_subject(roles, negated, at - (before in (Role.COLON, Role.DASH)))
        elif role in (Role.NO, Role.NEGATIVE) and after != Role.ONE:
            _cancel_ahead(roles, negated, at, TRAIT if before == Role.WITH else THING)
        elif role == Role.NOT and before == Role.STOP and after in (Role.A, Role.ONE):
            _cancel_ahead(roles, negated, at, THING)
        elif role == Role.WITHOUT or (role == Role.FREE and after == Role.OF):
            _cancel_ahead(roles, negated, at, TRAIT)
        elif role < Role.ABSENT or (role == Role.ABSENT and after == Role.FILLER):
            _cancel_ahead(roles, negated, at, ACT)

        is_refused = role == Role.REFUSE and (before == Role.BE or after == Role.STOP)
        if is_refused or role == Role.ABSENT or _is_not_seen(roles, at):
            _cancel_subject(roles, negated, at)
        if role == Role.NEGATIVE or (role in (Role.NOBODY, Role.REFUSE) and after in ENDS):
            _cancel_sought(roles, negated, at)
    return negated


@kernel
def _is_answer(roles: np.ndarray, cue: int) -> bool:
    """Whether the cue answers what stands before it: "Weapon: N", "Injuries none"."""
    role, after = roles[cue], roles[cue + 1]
    if role not in (Role.NO, Role.NEGATIVE, Role.NOBODY, Role.NIL):
        return False
    if roles[cue - 1] not in (Role.COLON, Role.DASH):
        return role in (Role.NO, Role.NEGATIVE, Role.NOBODY) and after == Role.STOP
    if after in ENDS or (after == Role.A and roles[cue + 2] in ENDS):
        return True
    if role == Role.NOBODY:
        return after != Role.BE and after != Role.PAST
    # The form's next label may follow at once.
    return roles[cue + 2] == Role.COLON or (
        roles[cue + 2] in CONTENT and roles[cue + 3] == Role.COLON
    )


@kernel
def _is_not_seen(roles: np.ndarray, cue: int) -> bool:
    """Whether the cue stands in "was not seen" or "could not be found"."""
    verb = cue + 1
    while roles[verb] in (Role.BE, Role.FILLER, Role.A):
        verb += 1
    if roles[cue] not in (Role.NOT, Role.BE_NOT) or roles[verb] != Role.SEEN:
        return False
    return roles[cue] == Role.BE_NOT or roles[cue - 1] == Role.BE or roles[verb + 1] in ENDS


@kernel
def _cancel_ahead(roles: np.ndarray, negated: np.ndarray, cue: int, denies: int) -> None:
    words, has_verb, in_complement = 0, False, False
    for at in range(cue + 1, len(roles)):
        role, before = roles[at], roles[at - 1]
        if role == Role.STOP:
            return
        follows_word = before in CONTENT or before == Role.PERSON
        if role in CONTENT:
            if role in PARTICIPLES and follows_word:
                # "No shots fired" goes on, and "a car with no plates fired twice" doesn't.
                if denies != THING and roles[at + 1] not in ENDS and roles[at + 1] != Role.OR:
                    return
                has_verb = True
            elif has_verb and follows_word:
                return
            has_verb |= denies == THING and before == Role.BE and role in PARTICIPLES
            negated[at], words = True, words + 1
            goes_on = words < REACH
        elif role == Role.OR or (role == Role.COMMA and _list_goes_on(roles, at)):
            words, has_verb, goes_on = 0, False, True
        elif role in (Role.OF, Role.FOR, Role.TO):
            in_complement, has_verb, goes_on = denies != ACT, False, True
        elif role == Role.AND:
            # "No damage to the door and window", but "no injuries and minor damage".
            goes_on = in_complement and roles[at + 1] == Role.WORD and roles[at + 2] in ENDS
        else:
            goes_on = _passes(roles, cue, at, denies, words)
        if not goes_on:
            return


@kernel
def _passes(roles: np.ndarray, cue: int, at: int, denies: int, words: int) -> bool:
    """Whether a negation reaches past a small word, having cancelled so many."""
    role, before, after = roles[at], roles[at - 1], roles[at + 1]
    # "Denied that he had a gun" and "no sign that the door was forced" cancel a whole clause.
    opens_clause = roles[cue] == Role.DENY or denies == THING
    opens_clause |= Role.THINK in (before, roles[at - 2])
    if role == Role.THAT:
        return opens_clause or not words
    starts_clause = before in (Role.THAT, Role.THINK) and opens_clause
    if role == Role.PERSON:
        is_denied = at == cue + 1 and roles[cue] in (Role.NO, Role.DENY)
        return starts_clause or is_denied or before == Role.THE
    if role == Role.THE:
        # As in "none of the", "neither the", "not go to the" and "showed her a".
        of_group = before == Role.OF and at == cue + 2 and roles[cue] in (Role.NOBODY, Role.NO)
        is_either = roles[cue] == Role.NO and before in (Role.NO, Role.OR)
        is_no_thing = after in (Role.A, Role.ANY, Role.PERSON)
        return starts_clause or of_group or is_either or is_no_thing or before in (Role.TO, Role.IN)
    if role == Role.BE:
        is_subject = denies == THING or (denies == ACT and roles[cue] in SUBJECTS)
        return is_subject or before not in CONTENT
    if role == Role.TAKES_FACT:
        return after == Role.ANY or (after == Role.OF and roles[at + 2] == Role.ANY)
    if role == Role.WITH:
        return denies == ACT
    if role == Role.IN:
        return denies == ACT and not words
    return role in (Role.FILLER, Role.A, Role.ANY, Role.ONE, Role.THINK, Role.NIL)


@kernel
def _list_goes_on(roles: np.ndarray, comma: int) -> bool:
    """Whether short items lead from this comma to an "or", as in "no gun, knife or bat"."""
    words = 0
    for role in roles[comma + 1 : comma + 20]:
        words = 0 if role == Role.COMMA else words + (role in CONTENT)
        if words > 2 or not (role in CONTENT or role in (Role.FILLER, Role.A, Role.COMMA)):
            return role == Role.OR
    return False


@kernel
def _cancel_subject(roles: np.ndarray, negated: np.ndarray, end: int) -> None:
    """Cancel the phrase that stands before `end` and its verb, unless it starts with "the"."""
    while roles[end - 1] == Role.BE:
        end -= 1
    start = end
    while end - start < REACH and (roles[start - 1] in CONTENT or roles[start - 1] == Role.OR):
        start -= 1
    if roles[start - 1] not in (Role.THE, Role.PERSON):
        negated[start:end] = True


@kernel
def _cancel_sought(roles: np.ndarray, negated: np.ndarray, cue: int) -> None:
    """Cancel what was sought or offered in vain: "searched for drugs with negative results"."""
    for at in range(cue - 1, max(cue - 2 * REACH, 0), -1):
        if roles[at] == Role.STOP:
            return
        if roles[at] == (Role.OFFERED if roles[cue] == Role.REFUSE else Role.FOR):
            _cancel_ahead(roles, negated, at, TRAIT)
            if roles[at - 1] == Role.BE:
                _cancel_subject(roles, negated, at)
            return
