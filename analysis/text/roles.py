"""The part that each word plays in a negation."""

from enum import IntEnum, auto

from analysis.text.words import MARKS, stop_words


class Role(IntEnum):
    WORD = 0
    FILLER = auto()
    PAST = auto()  # A past tense or a participle, such as "fired".
    SEEN = auto()  # A participle that says of its subject only that it was there.
    NO = auto()  # From here to NIL, the cues.
    NEGATIVE = auto()
    WITHOUT = auto()
    NOBODY = auto()
    NOT = auto()
    BE_NOT = auto()
    DENY = auto()
    REFUSE = auto()
    ABSENT = auto()
    FREE = auto()
    NIL = auto()  # A form's answer.
    OFFERED = auto()
    A = auto()
    BE = auto()
    THE = auto()
    ANY = auto()
    ONE = auto()  # After "no", it denies a whole statement.
    PERSON = auto()
    THAT = auto()
    THINK = auto()
    TAKES_FACT = auto()  # What follows is real, even if the word is negated: "not stop the car".
    OF = auto()
    FOR = auto()
    TO = auto()
    WITH = auto()
    IN = auto()
    AND = auto()
    OR = auto()
    COMMA = auto()
    COLON = auto()
    DASH = auto()
    BUT = auto()  # Starts another clause, or a place.
    STOP = auto()


_WORDS = {
    Role.PAST: "taken stolen shot hit struck broken hurt cut thrown beaten lost left made missing",
    Role.SEEN: (
        "seen used displayed shown involved present observed found located detected noted needed "
        "required requested visible produced brandished implied heard discovered sustained "
        "necessary evident apparent suspected indicated mentioned factor"
    ),
    Role.NO: "no neither zero absence lack lacked",
    Role.NEGATIVE: "negative neg",
    Role.WITHOUT: "without w/o",
    Role.NOBODY: "nothing nobody none noone",
    Role.NOT: (
        "not never cannot unable failed didnt doesnt dont cant couldnt wouldnt wont hadnt hasnt "
        "havent"
    ),
    Role.BE_NOT: "wasn't weren't isn't aren't wasnt werent isnt arent",
    Role.DENY: "deny denies denied denying",
    Role.REFUSE: "refuse refuses refused refusing decline declines declined declining",
    Role.ABSENT: "absent unfounded ruled",
    Role.FREE: "free clear",
    Role.NIL: "n na nil false 0 unknown unk",
    Role.OFFERED: "offered",
    Role.A: "a an",
    Role.BE: "was were is are be been had has have could got",
    Role.THE: "the his her their its my our your this these those",
    Role.ANY: "any anything anyone",
    Role.ONE: "one single time point",
    Role.PERSON: (
        "he she they i we suspect suspects susp victim vict vic subject subj offender officer "
        "officers complainant caller rp male female man woman"
    ),
    Role.THAT: "that",
    Role.THINK: "think believe indicate suggest",
    Role.TAKES_FACT: (
        "know known knew recognize recognise describe description identify remember realize "
        "realise notice aware sure idea explain stop stopping prevent avoid drop release surrender "
        "leave return returned recover recovered pay paying paid payment resist comply cooperate "
        "warning provocation permission consent authorization reason hesitation doubt "
        "witness witnesses reporting pursue"
    ),
    Role.OF: "of",
    Role.FOR: "for",
    Role.TO: "to",
    Role.WITH: "with wearing",
    Role.IN: "in under",
    Role.AND: "and",
    Role.OR: "or nor",
    Role.COMMA: ",",
    Role.COLON: ": ? =",
    Role.DASH: "- – —",
    Role.BUT: (
        "but however although though except besides than so then until when while after before "
        "because since as if who whom whose which what why how where just only from at by near on "
        "into inside outside during about through across behind toward towards despite "
        # These are never participles, so each starts a new statement.
        "took stole broke threw ran fled drove drew came went fell began"
    ),
    Role.STOP: " ".join(MARKS - set(",:?=-–—")),
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def role_of(word: str) -> Role:
    if word in _ROLES:
        return _ROLES[word]
    if word.endswith("n't"):
        return Role.NOT
    if word in stop_words():
        return Role.FILLER
    return Role.PAST if word.endswith("ed") and len(word) > 4 else Role.WORD
