"""Every result of the study, for the contract in tests/test_results.py."""

import pandas as pd

from analysis import narratives


def results(table):
    incidents, dictionary = narratives.load(table), narratives.read_dictionary()
    features = narratives.keyword_vectors(incidents.texts, dictionary, None)
    index = narratives.build_index(incidents, features)
    example = narratives.explain(incidents, features, quotes=True)
    return [
        incidents,
        dictionary,
        index,
        example,
        narratives.profile(incidents, features),
        narratives.match_incident(index, example.incident),
        narratives.match_query(index, "stolen sedan"),
        narratives.find_groups(index, 3),
        narratives.find_gaps(features, quotes=True),
        narratives.compare(index, ks=[1]),
    ]


def usual():
    return results(narratives.simulate(1, 60))


def tiny():
    return results(pd.DataFrame({"id": ["A1"], "text": ["the"]}))
