import shlex

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from analysis.incidents.casting import Needs
from analysis.incidents.records import load_records
from analysis.runtime.errors import InputError, UsageError

ROWS = range(40)
CELLS = {
    "id": [f"20-{row:04}" for row in ROWS],
    "row": list(ROWS),
    "date": [f"03/{row % 28 + 1:02}/2020" for row in ROWS],
    "stamp": [f"03/{row % 28 + 1:02}/2020 {row % 24}:15" for row in ROWS],
    "time": [f"{row % 24}:15" for row in ROWS],
    "words": [["Theft", "Assault", "Criminal damage"][row % 3] for row in ROWS],
    "code": [600 + row % 3 for row in ROWS],
    "flag": [row % 2 for row in ROWS],
    "text": [f"Caller {row} of {row} Example Lane lost a bicycle" for row in ROWS],
    "lat": [40 + row / 500 for row in ROWS],
    "lon": [-75 + row / 500 for row in ROWS],
}
ANY = Needs([], ["id", "date", "end_date", "offence", "district", "area", "place"])


def table(layout):
    """Each column as NAME=CONTENT, or NAME=CONTENT>ROLE if it should play one."""
    columns = [entry.replace(">", "=").split("=") for entry in layout.split(",")]
    frame = pd.DataFrame({name: CELLS[content] for name, content, *_ in columns})
    return frame, {role[0]: name for name, _, *role in columns if role}


@pytest.mark.parametrize(
    "layout",
    [
        "Row ID=row,Incident Datetime=stamp>date,Report Datetime=stamp,Incident ID=row,"
        "Incident Number=id>id,Incident Category=words>offence,Incident Subcategory=words,"
        "Police District=words>district",
        "incident_id=id>id,offense_id=row,offense_code=code,offense_category_id=words>offence,"
        "first_occurrence_date=stamp>date,last_occurrence_date=stamp>end_date,reported_date=stamp,"
        "geo_lon=lon>longitude,geo_lat=lat>latitude,neighborhood_id=words>area",
        "CCNumber=id>id,CrimeDate=date>date,CrimeTime=time>time,Description=words>offence",
        "objectid=row,dc_dist=code>district,dispatch_date_time=stamp,dispatch_date=date>date,"
        "dispatch_time=time>time,dc_key=id>id,text_general_code=words>offence,point_x=lon>x,"
        "point_y=lat>y",
        # No publisher that is listed:
        "Updated=stamp,ReportedDate=stamp,OccurredOn=stamp>date,CaseNbr=id>id,OffenseCode=code,"
        "OffenseDesc=words>offence,Zone=code>area",
        "Incident=words>offence,Reported=date>date,Report#=id>id",
        "id=row>id,incident=text,Date of Birth=date",
    ],
)
def test_roles_are_found_by_name_and_content(layout):
    frame, expected = table(layout)
    assert load_records(frame, ANY).columns == expected


def test_one_message_lists_what_is_missing_with_a_guess_that_works():
    frame, _ = table("Ref No=id,Filed as=words,When=date")
    needs = Needs(["date", "offence"], called={"date": "date_from"})
    with pytest.raises(InputError, match="no column for date_from or offence") as raised:
        load_records(frame, needs)
    options = shlex.split(str(raised.value).partition("add:")[2])[1::2]
    columns = dict(option.removeprefix("columns.").split(":") for option in options)
    assert load_records(frame, needs, columns=columns).columns["date"] == "When"
    with pytest.raises(UsageError, match="Did you mean offence"):
        load_records(frame, needs, columns={"ofence": "Filed as"})


def test_a_flag_is_no_event_and_unknown_is_nobody():
    frame, _ = table("person=id,event=flag")
    for columns in ({}, {"event": "event"}):
        with pytest.raises(InputError, match="event is a flag, not an id"):
            load_records(frame, Needs(["person", "event"]), columns=columns)
    people = pd.DataFrame({"person": ["UNKNOWN", "Unknown male", "999", "7", "7"] + ["0"] * 12})
    assert load_records(people, Needs(["person"])).values("person").dropna().tolist() == [
        *("999", "7", "7")
    ]


def test_places_in_any_usual_form():
    def places(**columns):
        found = load_records(pd.DataFrame(columns), Needs(["place"])).places
        return found.unit, found.frame.fillna(9).to_numpy().tolist()

    expected = ("degrees", [[-75.5, 40.25], [-75.25, 40.5], [9, 9]])
    assert places(X=[-75.5, -75.25, 0], Y=[40.25, 40.5, 0]) == expected
    assert places(Lat=["40.25", "40.5", "REDACTED"], Long=[-75.5, -75.25, -1]) == expected
    assert places(Location=["(40.25, -75.5)", "POINT (-75.25 40.5)", ""]) == expected
    assert places(X=[490320, 489998], Y=[5458606, 5450474])[0] == "metres"
    with pytest.raises(InputError, match="small enough to be degrees"):
        places(X=[0.1, 0.9], Y=[0.2, 0.8])


@pytest.mark.parametrize("seed", range(5))
def test_events_are_the_components_of_shared_ids_and_exact_moments(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": random.choice(["", *map(str, range(100, 160))], 150),
            "date": random.choice(["2020-01-13", "2020-01-14"], 150),
            "time": random.choice(["", "00:00", "12:00", *(f"10:{m}" for m in range(10, 30))], 150),
            "lat": random.choice(["", "40.1", "40.2"], 150),
            "lon": "-75.1",
        }
    )
    exact = frame[frame["time"].str.startswith("10") & (frame["lat"] != "")]
    graph = nx.empty_graph(150)
    for rows, keys in ((frame[frame["id"] != ""], ["id"]), (exact, ["time", "lat"])):
        for _, group in rows.groupby([*keys, "date"]):
            nx.add_path(graph, group.index)
    expected = [min(nx.node_connected_component(graph, row)) for row in range(150)]
    records = load_records(frame, ANY)
    assert records.events().tolist() == expected
    merged = records.merge(records.events(), "one event")
    assert merged.audit.merged == {"one event": 150 - len(set(expected))}


def test_ids_that_start_again_are_refused_where_they_are_needed():
    frame = pd.DataFrame({"id": [*ROWS] * 2, "date": ["2019-03-13"] * 40 + ["2020-03-13"] * 40})
    records = load_records(frame, ANY)
    assert len(set(records.incidents())) == 80
    with pytest.raises(InputError, match="numbering starts again"):
        records.refuse_restarting_ids()
    records.between(2020, "").refuse_restarting_ids()


def test_london_is_three_files_of_months(real_data):
    records = load_records(real_data / "exports" / "london", ANY)
    assert (len(records), records.values("id").isna().sum()) == (785, 125)
    assert len(records.merge(records.incidents(), "one id and date")) == 772
