import numpy as np
import pandas as pd
import pytest

from analysis import recidivism
from analysis.runtime.errors import InputError, UsageError

QUEBEC = """\
NoUnique,Naissance,SEXE,SeqE,dateInf,NCD1,NCD2,NCD3,NCD4,MUN,ED1,Jeunes,Adultes,Date,annee
1,1007,F,10,20050102,3530, , , ,58227, ,0,2,1/2/2005,2005
1,1007,F,10,20050102,3530, , , ,58227, ,0,2,1/2/2005,2005
2,1980,M,10,20050102, ,1430, , ,58227,3,0,2,1/2/2005,2005
2,1980,m,11,20050102,2120, , , ,58227,3,1,1,1/2/2005,2005
3,1990, ,11,20050102,2120, , , ,58227,3,1,1,1/2/2005,2005
2,1980,M,12,20050201,2120, , , ,58227,3,0,1,2/1/2005,2005
3,1990,M,13,20050202,2120, , , ,58227,3,1,0,2/2/2005,2005
 ,1990,M,14,20050203,2120, , , ,58227,3,1,0,2/3/2005,2005
"""


@pytest.fixture
def quebec(tmp_path):
    (tmp_path / "quebec.csv").write_text(QUEBEC)
    return tmp_path / "quebec.csv"


@pytest.mark.parametrize("columns", [{}, {"date": "Date"}])
def test_the_quebec_layout_is_cleaned_and_a_days_events_are_pooled(quebec, columns):
    records = recidivism.load(quebec, columns)
    assert records.reading.left_out == {"no person": 1, "a repeat of a person and event": 1}
    assert records.impossible_ages == 1
    cohort = recidivism.follow(records, horizon_days=30)
    members = cohort.members
    assert list(members["group_size"]) == [2, 3, 2] and members["party"].nunique() == 1
    assert list(cohort.y) == [0, 1, 0]
    assert list(members["age"].fillna(-1)) == [-1, 25, 15]
    assert list(members["offence"]) == ["3530", "1430", "2120"]
    assert list(members["sex"].isna()) == [False, False, True]
    flow = recidivism.audit(cohort).table().frame["Count"]
    assert list(flow) == [8, -1, -1, 6, 5, 3, 3, 3]


def test_everyone_takes_those_arrested_alone_and_observed_until_ends_follow_up(quebec):
    records = recidivism.load(quebec)
    assert len(recidivism.follow(records, 2, 1)) == 0
    assert len(recidivism.follow(records, 2, 1, everyone=True)) == 1
    assert list(recidivism.follow(records, 1, 31).y) == [0, 1, 1]
    assert recidivism.follow(records, 1, 20, "2005-01").members["wait"].isna().all()


def test_the_order_of_the_rows_does_not_matter():
    table = recidivism.simulate(people=500)
    one, other = map(recidivism.load, [table, table.sample(frac=1, random_state=0)])
    assert one.arrests.equals(other.arrests) and one.rows.equals(other.rows)
    assert one.impossible_ages > 0 and one.reading.left_out["a repeat of a person and event"] > 0


def test_the_burglaries_need_a_shorter_horizon(real_data):
    records = recidivism.load(real_data / "cooffending" / "burglaries.csv")
    with pytest.raises(InputError, match="-P horizon_days:60"):
        recidivism.follow(records)
    assert recidivism.audit(recidivism.follow(records, 1, 60)).warning() == ""


def test_follow_up_ends_at_a_lasting_collapse_unless_it_is_set(real_data):
    records = recidivism.load(real_data / "cooffending" / "co_accused.csv.gz")
    # The months of 2016 hold 350, 348, 347, 260, 298, 197, 48 and 68 rows.
    checks = recidivism.audit(recidivism.follow(records))
    assert checks.figures()["observed_until"] == "2016-05-31"
    assert "follow-up ends on 2016-05-31" in checks.warning()
    assert not recidivism.audit(recidivism.follow(records, observed_until="2015")).warning()
    later = recidivism.audit(recidivism.follow(records, observed_until="2017"))
    assert "re-arrests are missed" in later.warning()


@pytest.mark.parametrize(
    ("monthly", "end", "warning"),
    [
        ([60] * 24, "2011-12-28", ""),
        ([60] * 12 + [30] * 12, "2011-12-28", ""),
        ([60] * 18 + [5] * 6, "2011-06-30", "stays down"),
        ([60] * 16 + [40, 25] + [5] * 6, "2011-04-30", "stays down"),
        ([60] * 16 + [3, 3, 45, 3, 3, 3, 3, 3], "2011-04-30", "stays down"),
        ([60] * 12 + [0] * 40 + [1], "2010-12-31", "stays down"),
        ([10] * 12 + [1] * 12, "2010-12-31", "stays down"),
        ([60] * 10 + [5] * 7 + [60] * 7, "2011-12-28", "re-arrests are missed"),
        ([60] * 10 + [5] * 7 + [60] * 13 + [5] * 6, "2012-06-30", "re-arrests are missed"),
    ],
)
def test_only_a_collapse_that_lasts_ends_follow_up(monthly, end, warning):
    months = pd.date_range("2010-01", periods=len(monthly), freq="MS") + pd.Timedelta(days=27)
    ids = np.arange(sum(monthly))
    table = pd.DataFrame({"person": ids, "event": ids // 2, "date": months.repeat(monthly)})
    checks = recidivism.audit(recidivism.follow(recidivism.load(table), horizon_days=30))
    assert checks.figures()["observed_until"] == end
    assert warning in checks.warning() and bool(warning) == bool(checks.warning())


def test_own_history_is_counted_up_to_the_index_arrest(quebec):
    members = recidivism.follow(recidivism.load(quebec), 2, 1, everyone=True).members
    history = members[["own_events", "days_since_first", "first_offence", "offence"]]
    assert history.to_numpy().tolist() == [[3, 30, "1430", "2120"]]


def test_mistakes_are_named(quebec):
    with pytest.raises(InputError, match="study of groups"):
        recidivism.load(quebec, groups=["nounique"])
    with pytest.raises(InputError, match="nobody can be followed outside"):
        recidivism.follow(recidivism.load(quebec), 1, 10, "2009")
    with pytest.raises(UsageError, match="observed_until takes a year or a date"):
        recidivism.follow(recidivism.load(quebec), 1, 10, "soon")
    crowd = pd.DataFrame({"person": np.arange(20_001), "event": "E17", "date": "2010-01-01"})
    with pytest.raises(InputError, match="more than 20,000 rows"):
        recidivism.load(crowd)


def test_a_flag_is_no_event(real_data):
    with pytest.raises(InputError, match="event is a flag, not an id"):
        recidivism.load(real_data.parent / "cases/files/event_is_flag.csv", {"person": "id"})


@pytest.mark.parametrize(
    ("column", "cell", "reason"),
    [
        ("NoUnique", "UNKNOWN", "a stand-in for an unknown person"),
        ("NoUnique", "0", "a stand-in for an unknown person"),
        ("SeqE", "Unk", "a stand-in for an unknown event"),
        ("dateInf", "29050201", "no usable date"),
    ],
)
def test_a_row_that_names_nobody_or_no_day_is_left_out_and_counted(column, cell, reason):
    table = recidivism.simulate(people=1500).astype(str)
    spoiled = table.index % 25 == 0
    records = recidivism.load(table.assign(**{column: table[column].mask(spoiled, cell)}))
    assert records.arrests.equals(recidivism.load(table[~spoiled]).arrests)
    checks = recidivism.audit(recidivism.follow(records))
    assert checks.figures()["left_out"][reason] == spoiled.sum()
    assert f"{spoiled.sum()} rows ({reason})" in checks.summary().replace("\\", "")


def test_event_ids_that_restart_each_year_are_refused():
    table = recidivism.simulate(people=1500)
    table["SeqE"] -= table.groupby("annee")["SeqE"].transform("min") - 1
    with pytest.raises(InputError, match="numbering starts again"):
        recidivism.load(table)
    assert len(recidivism.load(table, since="2004", until="2004").rows) > 100
