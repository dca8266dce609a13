import pandas as pd
import pytest

from analysis import series
from benchmarks.worlds import series as worlds


@pytest.fixture(scope="module")
def burglaries(real_data):
    return worlds.burglaries(path=real_data / "cooffending" / "burglaries.csv")


def calibrated_study(world, hidden):
    leads, links = worlds.study(world, hidden)
    assert leads.groupby("crime")["probability"].sum().max() <= 1
    for rows in (leads, leads[leads["rank"] == 1], links):
        assert -1 < worlds.overstatement(rows) <= 0.1
    return leads, links


# The second bound is the released report's score on this order of the rows.
@pytest.mark.parametrize(("hidden", "brier"), [("40% of crimes", 0.105), ("May and June", 0.0413)])
def test_real_leads_are_calibrated_and_not_timid(burglaries, hidden, brier):
    assert worlds.brier(calibrated_study(burglaries, hidden)[0]) <= brier


def test_strangers_seldom_get_a_likely_lead(burglaries):
    for world in (burglaries, worlds.city(0, 500)):
        leads, _ = calibrated_study(world, "40% of offenders")
        assert not leads["right"].any() and worlds.share_likely(leads) <= 0.02


def test_the_self_exciting_model_finds_real_links(burglaries):
    _, links = calibrated_study(burglaries, "all")
    assert links["right"][:300].mean() >= 0.6 and links["right"][:1000].mean() >= 0.34


def test_shared_evidence_counts_once_and_a_crime_of_1930_gets_no_lead(real_data):
    table = pd.read_csv(real_data / "series" / "crimes.csv", dtype=str)
    copies = table[table["crimeID"] == "C:285"].iloc[[0, 0]].assign(crimeID=["now", "then"])
    days = ["1993-10-12", "1930-10-12"]
    crimes = series.read_crimes(pd.concat([table, copies.assign(DATE_FROM=days, DATE_TO=days)]))
    known = series.read_offenders(real_data / "series" / "offenders.csv", crimes)
    scorer = series.fit_models(crimes, known, series.make_pairs(crimes, known)).scorer
    frame = series.rank_candidates(crimes, known, scorer).frame.set_index("crime")
    assert frame.loc["then", "probability"].max() == 0
    first, second = (frame.loc["now"].iloc[rank] for rank in (0, 1))
    assert first["score"] == second["score"] and first["closest_crime"] == second["closest_crime"]
    assert first["probability"] > 3 * second["probability"]
    few = series.rank_candidates(crimes, known, scorer, top=1).frame.set_index("crime")
    assert few.at["now", "probability"] == first["probability"]
