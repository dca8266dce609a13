"""The network and the features, against networkx and brute force."""

import tracemalloc
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from analysis import recidivism
from analysis.recidivism.data.records import as_dates
from analysis.recidivism.methods.encoding import age_deciles
from analysis.recidivism.methods.features import ADDED
from analysis.recidivism.methods.rearrests import rearrest_curve
from analysis.runtime.errors import InputError

DAY = pd.Timedelta(days=1)


def graph_of(rows):
    groups = rows.groupby("event")["person"].agg(list)
    return nx.Graph(pair for people in groups for pair in combinations(people, 2))


def component_vectors(graph):
    """Each person's entry in their component's unit eigenvector, and that eigenvalue."""
    entries, values = {}, {}
    for people in map(list, nx.connected_components(graph)):
        found, vectors = np.linalg.eigh(nx.to_numpy_array(graph, people))
        entries |= zip(people, np.abs(vectors[:, -1]), strict=True)
        values |= dict.fromkeys(people, found[-1])
    return entries, values


def test_centralities_agree_with_networkx_on_a_connected_graph():
    graph = nx.relabel_nodes(nx.karate_club_graph(), str)
    rows = [(end, number, "2020-01-01") for number, edge in enumerate(graph.edges) for end in edge]
    records = recidivism.load(pd.DataFrame(rows, columns=["person", "event", "date"]))
    found = recidivism.centralities(records)
    expected = nx.eigenvector_centrality(graph, tol=1e-12, max_iter=1000)
    assert found["eigenvector"].to_dict() == pytest.approx(expected, abs=1e-7)


def test_centralities_agree_with_networkx_on_a_graph_in_pieces(tangle):
    graph, records = graph_of(tangle), recidivism.load(tangle)
    found = recidivism.centralities(records).to_dict()
    assert found["degree"] == pytest.approx(nx.degree_centrality(graph))
    assert found["closeness"] == pytest.approx(nx.closeness_centrality(graph))
    assert found["clustering"] == pytest.approx(nx.clustering(graph))
    entries, values = component_vectors(graph)
    expected = {name: entries[name] * values[name] / max(values.values()) for name in graph}
    assert found["eigenvector"] == pytest.approx(expected, abs=1e-7)

    network = recidivism.build_network(records)
    assert nx.utils.graphs_equal(network.to_networkx(), graph)
    early = graph_of(tangle[tangle["date"] < "2011"])
    sizes = list(map(len, nx.connected_components(early)))
    assert list(network.shape.growth.loc[2010]) == [
        len(early),
        early.size(),
        len(sizes),
        max(sizes),
    ]


@pytest.mark.parametrize(
    ("file", "expected"),
    [("burglaries.csv", [859, 864, 316, 11]), ("co_accused.csv.gz", [21124, 224265, 146, 20777])],
)
def test_the_real_networks_have_their_known_sizes(real_data, file, expected):
    network = recidivism.build_network(recidivism.load(real_data / "cooffending" / file))
    assert list(network.figures().values())[:4] == expected


def measures_by_brute_force(table, person, date):
    now = graph_of(table[table["date"] <= date])
    snapshot = graph_of(table[table["date"] < date.replace(day=1)])
    entries = component_vectors(snapshot)[0]
    snapshot.add_edges_from(now.edges(person))
    distances = nx.single_source_shortest_path_length(snapshot, person)
    return np.array(
        [
            sum(entries.get(other, 0) for other in now[person]),
            now.degree(person),
            (len(distances) - 1) ** 2 / sum(distances.values()),
            nx.clustering(now, person),
        ]
    )


@pytest.mark.parametrize("number", [1, 2])
def test_cohorts_and_features_match_brute_force(tangle, number):
    records, expected = recidivism.load(tangle), {}
    for person, own in tangle.groupby("person"):
        dates = sorted(set(own["date"]))[number - 1 :]
        if dates and (tangle["date"].max() - dates[0]).days >= 90:
            events = own.loc[own["date"] == dates[0], "event"]
            rows = tangle[tangle["event"].isin(events) & (tangle["date"] <= dates[0])]
            others = rows[rows["person"] != person].drop_duplicates("person")
            if len(others):
                again = len(dates) > 1 and (dates[1] - dates[0]).days <= 90
                expected[person] = dates[0], others, again

    cohort = recidivism.follow(records, number, 90, str(tangle["date"].max().date()))
    names = records.ids[cohort.members["person"]]
    assert dict(zip(names, cohort.y, strict=True)) == {p: e[2] for p, e in expected.items()}
    frame = recidivism.build_features(cohort).frame.set_axis(names)
    assert frame["group_size"].to_dict() == {p: 1 + len(e[1]) for p, e in expected.items()}
    for person in frame.index[frame["group_size"] <= 4][::30]:
        date, others, _ = expected[person]
        own = measures_by_brute_force(tangle, person, date)
        theirs = [
            measures_by_brute_force(tangle, *row) for row in others[["person", "date"]].values
        ]
        assert list(frame.loc[person, ADDED["self"]]) == pytest.approx(own, abs=1e-7)
        assert list(frame.loc[person, ADDED["neighbour"]]) == pytest.approx(sum(theirs), abs=1e-7)


@pytest.mark.parametrize("number", [1, 2])
def test_deleting_every_later_event_changes_no_feature_outside_final_graph(tangle, number):
    def features(table):
        records = recidivism.load(table)
        cohort = recidivism.follow(records, number, 1, str(table["date"].max().date() + DAY))
        return recidivism.build_features(cohort).frame.set_axis(
            records.ids[cohort.members["person"]]
        )

    table = tangle.assign(birth_year=1960 + tangle.index % 30, offence=tangle.index % 7)
    whole = features(table).astype({"offence": str})
    for day in np.quantile(whole["day"], [0.4, 0.8], method="lower"):
        past = features(table[table["date"] <= as_dates(day)]).astype({"offence": str})
        same = whole[whole["day"] <= day]
        final = ADDED["final_graph"]
        assert past.drop(columns=final).equals(same.drop(columns=final))
        assert not past[final].equals(same[final])


def test_age_deciles_come_from_the_training_rows():
    ages = np.r_[np.arange(1.0, 101), np.full(500, 99.0), np.nan]
    deciles = age_deciles(ages, np.arange(100))
    assert list(deciles[:100]) == list(np.repeat(np.arange(1, 11), 10)) and deciles[-1] == 0


def test_the_curve_is_kaplan_meiers(tangle):
    cohort = recidivism.follow(recidivism.load(tangle), 1, 200, "2011-06-30")
    wait, room = cohort.eligible["wait"], cohort.end - cohort.eligible["day"]
    at_risk = [((wait >= day) | (wait.isna() & (room >= day))).sum() for day in range(401)]
    hazards = [(wait == day).sum() / people for day, people in enumerate(at_risk)]
    assert rearrest_curve(cohort) == pytest.approx(1 - np.cumprod(1 - np.array(hazards)))


def test_an_event_of_thousands_takes_little_memory():
    people = np.arange(4000)
    table = pd.DataFrame({"person": people, "event": "raid-1", "date": "2010-01-05"})
    later = pd.DataFrame({"person": people + 3950, "event": people // 2, "date": "2010-06-01"})
    records = recidivism.load(pd.concat([table, later[:100]]))
    tracemalloc.start()
    network, found = recidivism.build_network(records), recidivism.centralities(records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert network.figures()["edges"] == 4000 * 3999 // 2 + 25
    assert found.loc["7", "clustering"] == 1
    assert peak < 30e6  # listing the links would take 64 MB
    with pytest.raises(InputError, match="too many for networkx"):
        network.to_networkx()
