"""Exact closeness beside networkx and igraph, and the whole recidivism report at scale."""

import tempfile
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
from timing import SCRIPTS, run, show_ratios, timed

from analysis import recidivism
from analysis.recidivism.data.timeline import END_OF_TIME
from analysis.recidivism.methods.closeness import closeness
from analysis.recidivism.methods.snapshot import take_snapshot

QUEBEC_PEOPLE, NETWORKX_SAMPLE, CROWD = 540_000, 300, 10_000


def compare_closeness(network: recidivism.Network) -> None:
    """Everyone in the largest component. Our time includes building the graph; the peers' don't."""
    whole, records = network.to_networkx(), network.records
    graph = nx.Graph(whole.subgraph(max(nx.connected_components(whole), key=len)))
    people, peer = records.ids.get_indexer(list(graph)), igraph.Graph.from_networkx(graph)
    line, days, found = records.timeline, np.full(len(people), END_OF_TIME), {}
    sample = list(graph)[:: len(graph) // NETWORKX_SAMPLE]

    def search() -> None:
        found["ours"] = closeness(line, take_snapshot(line), people, days) / (len(graph) - 1)

    ours = timed(search, repeats=3)
    theirs = timed(lambda: found.update(igraph=peer.closeness()))
    some = timed(lambda: [nx.closeness_centrality(graph, person) for person in sample])
    np.testing.assert_allclose(found["ours"], found["igraph"], rtol=1e-12)
    work = f"Exact closeness, {len(graph):,} people and {graph.number_of_edges():,} links"
    scaled, scale = f"networkx (scaled from {len(sample)} people)", len(graph) / len(sample)
    show_ratios(work, ours.wall, {scaled: some.wall * scale, "igraph": theirs.wall})
    show_ratios("  in CPU time", ours.cpu, {"networkx": some.cpu * scale, "igraph": theirs.cpu})


def time_report(label: str, file: Path) -> None:
    """HTML and PDF from an empty result cache."""
    with tempfile.TemporaryDirectory() as folder:
        command = SCRIPTS / "casebrief", "render", "recidivism", "-P", f"data:{file}"
        print(f"Whole report, {label}: {run(*command, cwd=Path(folder), CASEBRIEF_CACHE=folder)}")


def with_crowd(table: pd.DataFrame) -> pd.DataFrame:
    """Add one event of thousands, of people who have other arrests before and after it."""
    crowd = table.drop_duplicates("NoUnique").sample(CROWD, random_state=0)
    return pd.concat([table, crowd.assign(SeqE=0, dateInf="20060615")])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        quebec, crowded = Path(folder) / "quebec.csv", Path(folder) / "crowded.csv"
        table = recidivism.simulate(people=QUEBEC_PEOPLE)
        table.to_csv(quebec, index=False)
        network = recidivism.build_network(recidivism.load(table))
        print(f"Simulated at the Quebec scale: {len(table):,} rows, {network.figures()}")
        compare_closeness(network)
        time_report("Quebec scale", quebec)
        with_crowd(recidivism.simulate()).to_csv(crowded, index=False)
        time_report(f"one event of {CROWD:,} people", crowded)


if __name__ == "__main__":
    main()
