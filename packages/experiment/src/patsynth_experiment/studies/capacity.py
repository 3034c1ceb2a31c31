"""Entries of the classifiers' catalogue side by side, without and with a corpus."""

from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.groups import REAL, Groups, GroupStudy, groups_at, with_corpus
from patsynth_experiment.studies.planning import places

TITLE = "Classifier capacity"
METHOD = "These classifiers need not be in the grid, so a costly one is trained only here."


def _groups(params: ExperimentSettings) -> Groups:
    return groups_at(places(params, params.study_settings.capacity), [REAL, with_corpus("corpus")])


STUDY = GroupStudy(TITLE, METHOD, _groups)
