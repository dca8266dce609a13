"""The narratives report: which incidents are alike, going by their free text?"""

from analysis.narratives.dictionary import Dictionary, read_dictionary
from analysis.narratives.evaluation import Comparison, compare
from analysis.narratives.example import Example, explain
from analysis.narratives.gaps import Gaps, find_gaps
from analysis.narratives.groups import Groups, find_groups
from analysis.narratives.incidents import Incidents, load
from analysis.narratives.inputs import find_data, header, write_files
from analysis.narratives.matches import Matches, match_incident, match_query
from analysis.narratives.profiles import Profiles, profile
from analysis.narratives.ranking import Index, build_index
from analysis.narratives.simulate import simulate
from analysis.text.keywords import Features, keyword_vectors
from analysis.text.model import find_model, load_model

__all__ = [
    "Comparison",
    "Dictionary",
    "Example",
    "Features",
    "Gaps",
    "Groups",
    "Incidents",
    "Index",
    "Matches",
    "Profiles",
    "build_index",
    "compare",
    "explain",
    "find_data",
    "find_gaps",
    "find_groups",
    "find_model",
    "header",
    "keyword_vectors",
    "load",
    "load_model",
    "match_incident",
    "match_query",
    "profile",
    "read_dictionary",
    "simulate",
    "write_files",
]
