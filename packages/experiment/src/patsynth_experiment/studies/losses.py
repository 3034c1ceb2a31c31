"""Losses for rare labels, each on real patents only."""

from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.groups import Groups, GroupStudy, groups_at
from patsynth_experiment.studies.planning import real_places

TITLE = "Losses for rare labels"
METHOD = "Real patents only. Each loss is a training run of its own, with its own thresholds."
NO_ENCODER = "It needs a fine-tuned encoder. Add minilm to grid.classifiers."


def _groups(params: ExperimentSettings) -> Groups:
    settings = params.study_settings.losses
    wanted = real_places(params, settings)
    encoders = (each for each in wanted if params.classifiers[each.classifier].kind == "encoder")
    names = dict.fromkeys(["bce", *settings.losses])
    return groups_at(encoders, [TrainingRun(name, changes={"losses": (name,)}) for name in names])


STUDY = GroupStudy(TITLE, METHOD, _groups, skipped=lambda x: [] if _groups(x) else [NO_ENCODER])
