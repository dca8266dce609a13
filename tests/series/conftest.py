from types import SimpleNamespace

import pytest

from analysis import series


def study(crimes, offenders):
    records = series.read_crimes(crimes, model="none")
    known = series.read_offenders(offenders, records)
    pairs = series.make_pairs(records, known, 2024)
    models = series.fit_models(records, known, pairs, seed=2024)
    return SimpleNamespace(
        crimes=records, known=known, pairs=pairs, sample=pairs.sample, models=models
    )


@pytest.fixture(scope="session")
def real(real_data):
    return study(real_data / "series" / "crimes.csv", real_data / "series" / "offenders.csv")


@pytest.fixture(scope="session")
def messy():
    """Simulated crimes in degrees, with narratives, lists of codes and every kind of gap."""
    crimes, offenders = series.simulate(7, 700)
    crimes["longitude"], crimes["latitude"] = crimes.pop("X") / 8e4 - 74, crimes.pop("Y") / 1e5 + 40
    crimes["narrative"] = crimes["MO1"] + " entered by the " + crimes["MO2"] + ", " + crimes["MO3"]
    crimes.loc[::41, ["longitude", "latitude"]] = 0
    crimes.loc[::37, "DATE_FROM"] = ""
    codes = {"forced": "0344 1609", "key": "1609 0321 1300", "unlocked": "0321", "drilled": "0344"}
    crimes["MO3"] = crimes["MO3"].map(codes)
    return study(crimes, offenders)
