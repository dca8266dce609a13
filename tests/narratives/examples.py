"""Every result of the study, for the contract in tests/test_results.py."""

import pandas as pd

from analysis import narratives


def results(table):
    incidents, dictionary = narratives.load(table), narratives.read_dictionary()
    features = narratives.keyword_vectors(incidents.texts, dictionary, None)
    index = narratives.build_index(incidents, features)
    example = narratives.explain(incidents, features, quotes=True)
    groups, profiles = narratives.find_groups(index, 3), narratives.profile(incidents, features)
    comparison, found = narratives.compare(index, ks=[1]), narratives.match_query(index, "a sedan")
    return [
        incidents,
        dictionary,
        index,
        example,
        profiles,
        narratives.match_incident(index, example.incident),
        found,
        groups,
        narratives.find_gaps(features, quotes=True),
        comparison,
        narratives.Findings(index, groups, profiles, comparison, [found]),
    ]


def usual():
    return results(narratives.simulate(1, 60))


def tiny():
    return results(pd.DataFrame({"id": ["A1"], "text": ["the"]}))
