"""Losses for rare labels, each on real patents only."""

from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    Groups,
    count_cells,
    groups_at,
    summarise,
    train_groups,
)
from patsynth_experiment.studies.planning import Plan, real_places
from patsynth_experiment.study_result import StudyResult

TITLE = "Losses for rare labels"
METHOD = "Real patents only. Each loss is a training run of its own, with its own thresholds."
NO_ENCODER = "It needs a fine-tuned encoder. Add minilm to grid.classifiers."


def _groups(params: ExperimentSettings) -> Groups:
    settings = params.study_settings.losses
    wanted = real_places(params, settings)
    encoders = (each for each in wanted if params.classifiers[each.classifier].kind == "encoder")
    names = dict.fromkeys(["bce", *settings.losses])
    return groups_at(encoders, [TrainingRun(name, changes={"losses": (name,)}) for name in names])


def plan(params: ExperimentSettings) -> Plan:
    groups = _groups(params)
    return count_cells(params, groups, [] if groups else [NO_ENCODER])


def run(study: StudyContext) -> StudyResult | None:
    return summarise(study, train_groups(study, _groups(study.params)), TITLE, METHOD)
