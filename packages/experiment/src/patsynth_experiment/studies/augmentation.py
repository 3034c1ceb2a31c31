"""Each cheap way to get more rows, beside the corpus."""

from functools import cache

from patsynth_core.documents import SyntheticDocument
from patsynth_experiment.arms import ARMS
from patsynth_experiment.generating import rewritten
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import DUPLICATES
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import REAL, Groups, GroupStudy, with_corpus
from patsynth_experiment.studies.planning import places
from patsynth_gen.settings import GeneratorSettings

TITLE = "Cheap augmentation"
METHOD = (
    "The rows are the classifier's controls, duplicates, and the corpus. AugGPT has the generator "
    "rephrase each real patent many times, with its labels named."
)


def _rephrased(study: StudyContext, generator: str, ratio: str) -> list[SyntheticDocument]:
    count = study.params.study_settings.augmentation.rephrasings
    changes = {"strategies": ("rephrase",), "rephrasings": count, "best_of": 1}
    return rewritten(study, generator, ratio, changes)


def _groups(params: ExperimentSettings) -> Groups:
    settings, rephrased = params.study_settings.augmentation, cache(_rephrased)
    auggpt = with_corpus("AugGPT", lambda study, run: rephrased(study, run.generator, run.ratio))
    groups = []
    for place in places(params, settings):
        controls = params.classifiers[place.classifier].controls
        runs = [REAL, *(TrainingRun(arm.name, arm.sources) for arm in ARMS if arm.name in controls)]
        runs.append(TrainingRun("duplicates", (DUPLICATES,)))
        is_model = isinstance(params.generators[str(place.generator)], GeneratorSettings)
        if is_model and settings.rephrasings and place.ratio == params.grid.ratios[0]:
            runs.append(auggpt)
        groups.append([each.at(place) for each in (*runs, with_corpus("corpus"))])
    return groups


STUDY = GroupStudy(TITLE, METHOD, _groups)
