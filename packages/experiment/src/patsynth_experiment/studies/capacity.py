"""Entries of the classifiers' catalogue side by side, without and with a corpus."""

from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    REAL,
    Groups,
    count_cells,
    groups_at,
    summarise,
    train_groups,
    with_corpus,
)
from patsynth_experiment.studies.planning import Plan, places
from patsynth_experiment.study_result import StudyResult

TITLE = "Classifier capacity"
METHOD = "These classifiers need not be in the grid, so a costly one is trained only here."


def _groups(params: ExperimentSettings) -> Groups:
    return groups_at(places(params, params.study_settings.capacity), [REAL, with_corpus("corpus")])


def plan(params: ExperimentSettings) -> Plan:
    return count_cells(params, _groups(params))


def run(study: StudyContext) -> StudyResult | None:
    return summarise(study, train_groups(study, _groups(study.params)), TITLE, METHOD)
