"""The recidivism study: does a person's co-offending network predict re-arrest?"""

from analysis.recidivism.data.cohorts import Cohort, follow
from analysis.recidivism.data.records import Records, load
from analysis.recidivism.data.simulate import simulate
from analysis.recidivism.methods.centrality import centralities
from analysis.recidivism.results.audit import Audit, audit
from analysis.recidivism.results.designs import (
    LaterTest,
    NaiveDesign,
    naive_design,
    try_later_years,
)
from analysis.recidivism.results.evaluation import Evaluation, evaluate
from analysis.recidivism.results.features import Features, build_features
from analysis.recidivism.results.findings import Findings, findings
from analysis.recidivism.results.groups import GroupErrors, errors_by_group, rates_table
from analysis.recidivism.results.importance import Importance, importance
from analysis.recidivism.results.network import Network, build_network
from analysis.recidivism.results.page import find_data, header, record_headline
from analysis.recidivism.results.rearrests import Rearrests, rearrests

__all__ = [
    "Audit",
    "Cohort",
    "Evaluation",
    "Features",
    "Findings",
    "GroupErrors",
    "Importance",
    "LaterTest",
    "NaiveDesign",
    "Network",
    "Rearrests",
    "Records",
    "audit",
    "build_features",
    "build_network",
    "centralities",
    "errors_by_group",
    "evaluate",
    "find_data",
    "findings",
    "follow",
    "header",
    "importance",
    "load",
    "naive_design",
    "rates_table",
    "rearrests",
    "record_headline",
    "simulate",
    "try_later_years",
]
