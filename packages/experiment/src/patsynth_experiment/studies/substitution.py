"""Whether synthetic patents can stand in for real ones."""

from dataclasses import replace

from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import UNWEIGHTED, WRITTEN
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    REAL,
    Groups,
    count_cells,
    summarise,
    train_groups,
    with_corpus,
)
from patsynth_experiment.studies.planning import Plan, places, takes_steps
from patsynth_experiment.study_result import StudyResult

TITLE = "Substitution"
METHOD = (
    "All are tested on real patents, and all take their thresholds from real validation patents, "
    "so even TSTR needs some labels."
)
AT_ONCE = [
    replace(REAL, name="real only (TRTR)"),
    TrainingRun(
        "synthetic only (TSTR)", (replace(WRITTEN, weights=UNWEIGHTED, replaces_real=True),)
    ),
    with_corpus("both at once"),
]
IN_TURN = TrainingRun("synthetic, then real (TSTR+R)", (replace(WRITTEN, timing="before"),))


def _groups(params: ExperimentSettings) -> Groups:
    return [
        [each.at(place) for each in AT_ONCE + [IN_TURN] * takes_steps(params, place.classifier)]
        for place in places(params, params.study_settings.substitution)
    ]


def plan(params: ExperimentSettings) -> Plan:
    groups = _groups(params)
    skipped = [
        f"TSTR+R with {name}, which is solved in one step and cannot be trained further."
        for name in dict.fromkeys(group[0].classifier for group in groups)
        if not takes_steps(params, name)
    ]
    return count_cells(params, groups, skipped)


def run(study: StudyContext) -> StudyResult | None:
    return summarise(study, train_groups(study, _groups(study.params)), TITLE, METHOD)
