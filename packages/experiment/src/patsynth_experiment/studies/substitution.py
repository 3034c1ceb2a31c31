"""Whether synthetic patents can stand in for real ones."""

from dataclasses import replace

from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import UNWEIGHTED, WRITTEN
from patsynth_experiment.studies.groups import REAL, Groups, GroupStudy, with_corpus
from patsynth_experiment.studies.planning import places, takes_steps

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


def _skipped(params: ExperimentSettings) -> list[str]:
    return [
        f"TSTR+R with {name}, which is solved in one step and cannot be trained further."
        for name in dict.fromkeys(group[0].classifier for group in _groups(params))
        if not takes_steps(params, name)
    ]


STUDY = GroupStudy(TITLE, METHOD, _groups, skipped=_skipped)
