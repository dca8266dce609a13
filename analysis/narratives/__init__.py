"""The narratives report: which incidents are alike, going by their free text?"""

from analysis.narratives.data.simulate import simulate
from analysis.narratives.results.comparison import Comparison, compare
from analysis.narratives.results.dictionary import Dictionary, read_dictionary
from analysis.narratives.results.example import Example, explain
from analysis.narratives.results.findings import Findings
from analysis.narratives.results.gaps import Gaps, find_gaps
from analysis.narratives.results.groups import Groups, find_groups
from analysis.narratives.results.incidents import Incidents, load
from analysis.narratives.results.index import Index, build_index
from analysis.narratives.results.matches import Matches, match_incident, match_query
from analysis.narratives.results.profiles import Profiles, profile
from analysis.narratives.results.report import find_data, header, write_files
from analysis.text.keywords import Features, keyword_vectors
from analysis.text.model import find_model, load_model

__all__ = [
    "Comparison",
    "Dictionary",
    "Example",
    "Features",
    "Findings",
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
