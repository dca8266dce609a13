"""Narratives whose author, method and type are known. Every sentence here is invented."""

import re
from functools import partial

import numpy as np
import pandas as pd

from analysis import narratives, text
from benchmarks.worlds import Trial

# Each {blank} is filled anew in every report.
STOCK = """\
On {date} at approximately {time} hours I was assigned to uniformed patrol in marked unit {number}.
At {time} hours on {date}, dispatch sent Officer {last} and me to {address} regarding a complaint.
This report concerns call number {number}, received from {name} on {date} at {time}.
While working the second watch in beat {number}, Officer {last} was flagged down near {address}.
Upon arrival I made contact with {name}, who was identified by a state driver's license.
The reporting party, {name}, born {date}, met us in front of {address} and agreed to speak.
My department issued body worn camera was activated for the whole of this contact.
The in-car video system recorded the encounter, and the footage was uploaded under tag {number}.
I canvassed the surrounding area for witnesses and surveillance cameras with negative results.
Sergeant {last} was notified by telephone at {time} hours and approved the handling of the call.
{name} was provided with a case number and a pamphlet explaining the rights of crime victims.
I advised the complainant to call the records division should further information come to light.
A records check through the state and national databases returned no wants or warrants.
Photographs of the scene were taken by Technician {last} and placed in digital evidence storage.
The weather at the time was clear, the pavement was dry and the lighting was adequate.
All statements in this narrative are summarized and are not verbatim unless quoted.
I certify under penalty of perjury that the foregoing is true and correct to my knowledge.
This case is forwarded to the investigations bureau for review and any follow up deemed necessary.
Medical attention was offered to everyone present, as required by general order {number}.
Officer {last}, badge {number}, assisted at the scene and will file a separate supplement.
I cleared the call at {time} hours and returned to service without further incident.
The complainant was reminded to lock all doors and windows and to record serial numbers.
A copy of this report was sent to the office of the city attorney and to Lieutenant {last}.
No interpreter was needed, since all of the parties involved spoke and understood English.
The on-call detective, {name}, was briefed on the facts and chose not to respond in person.
Any property collected was sealed, labelled and booked into locker {number} at the main station.
{name} can be reached during business hours at {phone} and prefers to be sent a text message.
Nothing further to report at this time.
The information below was gathered from the parties and from my own observations at the location.
Reviewed and approved by Corporal {last} on {date} as required by the records retention schedule.
I was wearing the standard duty uniform with my badge and shoulder patches plainly visible.
Dispatch notes, radio traffic and the original emergency call are retained under event {number}.
A neighborhood notice was left at {address} asking residents to review their doorbell recordings.
The risk assessment form was completed with {name} and is attached to the electronic case file.
Entry into the regional information system was confirmed by operator {number} at {time} hours.
The status of this matter remains open pending the receipt of additional documentation.
""".splitlines()
FIRST = ["Ana", "Boris", "Chen", "Dara", "Emil", "Farah", "Gus", "Hana", "Ivo", "Jun", "Kofi"]
LAST = ["Abara", "Brandt", "Costa", "Dietz", "Eklund", "Fenn", "Gallo", "Haddad", "Imai", "Juarez"]
# Each method is told in three ways, which share few words.
METHODS = [
    (
        "Someone pried open the rear door of the house with a crowbar while the family was at "
        "work, and took jewelry and cash from the bedroom.",
        "The back door had been forced with a pry bar during the day. Rings, necklaces and money "
        "were missing from a dresser in the home.",
        "An intruder levered the kitchen door at the rear of the residence, ransacked the master "
        "bedroom and stole a jewelry box and an envelope of cash.",
    ),
    (
        "A man crawled under the parked hybrid overnight and cut off its catalytic converter with "
        "a saw, leaving the exhaust pipe hanging on the ground.",
        "The owner started her car in the morning and heard a loud roar. The catalytic converter "
        "had been sawn from the exhaust during the night.",
        "Two people jacked up a sedan in the driveway before dawn, sawed through the exhaust and "
        "drove away with the catalytic converter in their van.",
    ),
    (
        "A caller who claimed to be from the tax agency threatened arrest, and told the victim to "
        "buy gift cards and read out their codes.",
        "He was phoned by a supposed government agent demanding back taxes. He paid with several "
        "gift cards before he understood that it was a scam.",
        "She sent the numbers of six gift cards to a fake tax official, who said over the phone "
        "that a warrant would otherwise be issued.",
    ),
    (
        "A masked man walked into the gas station, pointed a handgun at the clerk and ordered him "
        "to empty the register into a paper bag.",
        "The cashier was robbed at gunpoint by a male in a ski mask, who demanded the money in "
        "the till and ran from the store.",
        "With his face covered, the robber showed a pistol at the counter of the convenience "
        "store and fled with all the cash from the drawer.",
    ),
    (
        "The victim left a bicycle chained to the rack outside the library, and came back to find "
        "the cable lock cut and the bicycle gone.",
        "Somebody used bolt cutters on the lock of a mountain bike at the station rack, and rode "
        "off on it toward the river this afternoon.",
        "Her road bike was stolen from a bicycle rack by the gym. Only the severed chain and "
        "padlock were left lying on the pavement nearby.",
    ),
    (
        "Overnight, the side wall of the school was covered with graffiti in red spray paint, "
        "including large letters and a crown about six feet high.",
        "The custodian found fresh tags spray painted across the brick wall of the gymnasium, and "
        "two empty paint cans lying in the grass below them.",
        "Vandals defaced a fence and the wall behind the academy with painted symbols. Removing "
        "the graffiti is expected to cost several hundred dollars this week.",
    ),
]


def fill_blanks(template: str, random: np.random.Generator) -> str:
    def value(blank: re.Match[str]) -> str:
        number = random.integers(100, 9999)
        first, last = FIRST[number % len(FIRST)], LAST[number // 16 % len(LAST)]
        return {
            "name": f"{first} {last}",
            "last": last,
            "address": f"{number} {last} {('Street', 'Avenue', 'Road')[number % 3]}",
            "date": f"{number % 12 + 1}/{number % 28 + 1}/2024",
            "time": f"{number % 24:02}{number % 60:02}",
            "phone": f"555-01{number % 100:02}",
            "number": str(number),
        }[blank[1]]

    return re.sub(r"{(\w+)}", value, template)


def wrap(accounts: list[str], authors: np.ndarray, seed: int, habit: str = "fixed") -> list[str]:
    """Put about 110 words of its author's stock sentences around each account.

    An author's `habit` is "fixed", "loose" (any seven of ten, in any order) or "capitals".
    """
    random = np.random.default_rng(seed)
    repertoires = [random.permutation(STOCK)[:10] for _ in range(max(authors) + 1)]
    reports = []
    for account, author in zip(accounts, authors, strict=True):
        own = repertoires[author]
        sentences = list(random.permutation(own)[:7] if habit == "loose" else own[:7])
        before, after = (
            fill_blanks(" ".join(part), random) for part in (sentences[:3], sentences[3:])
        )
        report = f"{before} {account} {after}"
        reports.append(report.upper() if habit == "capitals" else report)
    return reports


def nearest_has_same_method(habit: str, seed: int) -> float:
    """Each of three authors reports six crimes, one by each method."""
    accounts = [telling for method in METHODS for telling in method]
    method, author = np.divmod(np.arange(len(accounts)), 3)
    reports = wrap(accounts, author, seed, habit) if habit else accounts
    rows, _ = text.nearest(text.vectorize(reports, text.find_model()[0]), 1)
    return float((method[rows[:, 0]] == method).mean())


def compare(table: pd.DataFrame) -> narratives.Comparison:
    incidents = narratives.load(table)
    features = narratives.keyword_vectors(incidents.texts, narratives.read_dictionary(), None)
    return narratives.compare(narratives.build_index(incidents, features), ks=[])


def with_wrong_labels(share: float, seed: int, incidents: int = 300) -> pd.DataFrame:
    table, random = narratives.simulate(seed, incidents), np.random.default_rng(seed)
    wrong = random.random(incidents) < share
    return table.assign(label=table["label"].mask(wrong, random.permutation(table["label"])))


def beats_chance(wrong_labels: float, seed: int) -> bool:
    return compare(with_wrong_labels(wrong_labels, seed)).beats_chance


def margin_covers(seed: int) -> bool:
    """Two samples of one world should differ by less than their margins allow."""
    tables = (with_wrong_labels(0.3, 2 * seed + turn) for turn in (0, 1))
    first, second = (compare(table).methods.loc["default ranking"] for table in tables)
    allowed = np.hypot(first["margin"], second["margin"])
    return bool(abs(first["precision"] - second["precision"]) <= allowed)


NEAREST, BEATS = "The nearest tells of a like crime", "The ranking beats chance"
WORLDS = {
    "fixed": "110 stock words around 25",
    "loose": "stock sentences in any order",
    "capitals": "stock sentences, all in capitals",
}
TRIALS = [
    *(
        Trial(
            NEAREST,
            world,
            "same method",
            partial(nearest_has_same_method, habit),
            30,
            4,
            at_least=0.95,
        )
        for habit, world in WORLDS.items()
    ),
    Trial(BEATS, "shuffled types", "false", partial(beats_chance, 1), 200, 8, at_most=0.05),
    Trial(BEATS, "half the types wrong", "found", partial(beats_chance, 0.5), 50, 2, at_least=0.95),
    Trial(
        "Precision's 95% margin",
        "30% of types wrong",
        "covers",
        margin_covers,
        200,
        4,
        at_least=0.93,
    ),
]
