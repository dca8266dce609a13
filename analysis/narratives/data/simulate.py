"""Made-up narratives, for a report that has no data."""

import re

import numpy as np
import pandas as pd

from analysis.runtime.seeds import derive_seed

# Each [a|b] is a random choice.
PLACE = "[on the sidewalk|in an alley|in a parking lot|outside a cafe|near the station|in the park]"
GOODS = "[wallet|purse|phone|laptop|backpack|watch|tablet|camera]"
STORIES = {
    "Robbery": f"[A man|Two people|A masked person] [showed|pointed|waved] a [handgun|revolver|"
    f"knife|blade] {PLACE} and [took|grabbed|demanded] the victim's {GOODS}",
    "Burglary": "Someone [pried|forced|smashed] the [rear door|side window|lock] of [an apartment|"
    f"a house|an office] and [took|stole] a {GOODS} and [cash|jewelry|tools]",
    "Theft": f"An unattended {GOODS} was [taken|stolen] from a [table|bench|locker] in the "
    "[library|gym|lobby]. No [weapon|force] was used",
    "Vehicle theft": f"A [locked|running|rented] [car|sedan|truck|van|motorcycle] was [stolen|"
    f"driven away] while parked {PLACE}",
    "Battery": f"A [neighbor|customer|stranger] [punched|shoved|kicked|slapped] the victim {PLACE} "
    "after an argument, causing [a cut|bruises|no injury]",
    "Vandalism": "A [wall|door|bus shelter|car] was [defaced with graffiti|scratched|dented|"
    f"covered in spray paint] {PLACE}",
    "Drugs": f"Officers [found|seized] [cannabis|cocaine|pills|heroin] in a [bag|car] {PLACE}",
    "Fraud": "The victim sent [money|gift cards|a deposit] to [a caller|an online seller] who "
    "[posed as a bank|offered a job|promised a refund], and then suspected a [scam|fraud]",
}
ENDINGS = "[|. The suspect fled on foot|. Officers searched the area|. Video was requested]."


def simulate(seed: int = 0, incidents: int = 600) -> pd.DataFrame:
    """Make up short narratives of eight offence types.

    Parameters
    ----------
    seed : int
    incidents : int

    Returns
    -------
    DataFrame
        id, date, label and text.
    """
    random = np.random.default_rng(derive_seed(seed, "narratives"))

    def tell(story: str) -> str:
        return re.sub(r"\[(.*?)\]", lambda found: random.choice(found[1].split("|")), story)

    labels = random.choice(list(STORIES), incidents)
    return pd.DataFrame(
        {
            "id": [f"SIM-{number:04}" for number in range(1, incidents + 1)],
            "date": np.datetime64("2023-01-01") + np.sort(random.integers(0, 730, incidents)),
            "label": labels,
            "text": [tell(STORIES[label] + ENDINGS) for label in labels],
        }
    )
