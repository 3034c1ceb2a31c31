"""The order in which real and synthetic patents are learned."""

from dataclasses import replace

from patsynth_experiment.runs import Timing, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import WRITTEN
from patsynth_experiment.studies.groups import Groups, GroupStudy, groups_at
from patsynth_experiment.studies.planning import places, takes_steps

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


def _skipped(params: ExperimentSettings) -> list[str]:
    wanted = places(params, params.study_settings.curriculum)
    return [
        f"{name} is solved in one step, so order means nothing to it. Add minilm to "
        "grid.classifiers."
        for name in dict.fromkeys(each.classifier for each in wanted)
        if not takes_steps(params, name)
    ]


STUDY = GroupStudy(TITLE, METHOD, _groups, skipped=_skipped)
