"""The order in which real and synthetic patents are learned."""

from dataclasses import replace

from patsynth_experiment.runs import Timing, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import WRITTEN
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    Groups,
    count_cells,
    groups_at,
    summarise,
    train_groups,
)
from patsynth_experiment.studies.planning import Plan, places, takes_steps
from patsynth_experiment.study_result import StudyResult

TITLE = "Curriculum"
METHOD = (
    "Two phases share the epochs, and the second has half the learning rate. Interleaved batches "
    "are each all real or all synthetic."
)
TIMINGS: dict[str, Timing] = {
    "mixed": "mixed",
    "synthetic, then real": "before",
    "real, then synthetic": "after",
    "interleaved": "between",
}
RUNS = [TrainingRun(name, (replace(WRITTEN, timing=each),)) for name, each in TIMINGS.items()]


def _groups(params: ExperimentSettings) -> Groups:
    wanted = places(params, params.study_settings.curriculum)
    return groups_at((each for each in wanted if takes_steps(params, each.classifier)), RUNS)


def plan(params: ExperimentSettings) -> Plan:
    wanted = places(params, params.study_settings.curriculum)
    skipped = [
        f"{name} is solved in one step, so order means nothing to it. Add minilm to "
        "grid.classifiers."
        for name in dict.fromkeys(each.classifier for each in wanted)
        if not takes_steps(params, name)
    ]
    return count_cells(params, _groups(params), skipped)


def run(study: StudyContext) -> StudyResult | None:
    return summarise(study, train_groups(study, _groups(study.params)), TITLE, METHOD)
