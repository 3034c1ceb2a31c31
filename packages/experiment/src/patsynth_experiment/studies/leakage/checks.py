"""The training sets of the leakage audit."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import compress

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_eval.leakage import LabelNames, nearest_cosines
from patsynth_experiment.generating import rewritten
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import REAL, Groups, with_corpus
from patsynth_experiment.studies.planning import places
from patsynth_gen.settings import GeneratorSettings

AS_IS, MASKED = "corpus as it is", "label names masked"
UNNAMED, FAR_FROM_TEST = "no rows that name their label", "no rows near a test patent"
DROPPING = (UNNAMED, FAR_FROM_TEST)
PROMPTS = {"hidden": "prompts without label names", "scrubbed": "names scrubbed from examples too"}
NAMING_STRATEGIES = ("synthesis", "angled", "grounded")


def prompt_obstacle(params: ExperimentSettings, run: TrainingRun) -> str | None:
    settings = params.generators[str(run.generator)]
    if not isinstance(settings, GeneratorSettings):
        reason = "which was made elsewhere"
    elif run.generator not in (
        params.study_settings.leakage.prompted_generators or [run.generator]
    ):
        reason = "which `prompted_generators` leaves out"
    elif run.strategy not in NAMING_STRATEGIES:
        reason = f"in its strategy {run.strategy}, which starts from a patent"
    elif settings.label_names != "shown" or not settings.examples:
        reason = "whose prompts do not have both names and examples"
    else:
        return None
    return f"Prompts without label names for {run.generator}, {reason}."


def cosines_to_test(study: StudyContext, classifier: str, documents: Sequence[Document]) -> Floats:
    """Under cross-validation every labelled patent is tested on, so a row's sources count too."""
    named = study.params.study_settings.leakage.embedder
    embed = (named and study.store.embedder(named, study.memo)) or study.embedder(classifier)
    sets = (documents, study.prepared.split.tested)
    return nearest_cosines(*(embed([each.text for each in some]) for some in sets))


def _far_from_test(study: StudyContext, run: TrainingRun) -> list[Document]:
    corpus = study.corpus(run.generator, run.ratio, run.strategy)
    cosines = cosines_to_test(study, run.classifier, corpus)
    return list(compress(corpus, cosines < study.params.study_settings.leakage.near_test))


def _unnamed(study: StudyContext, run: TrainingRun, names: LabelNames) -> list[Document]:
    corpus = study.corpus(run.generator, run.ratio, run.strategy)
    named = (names.mentions(corpus) & study.prepared.taxonomy.matrix(corpus)).any(axis=1)
    return [corpus[row] for row in np.flatnonzero(~named)]


def _rewritten(
    study: StudyContext, generator: str, ratio: str, strategy: str, prompts: str
) -> list[SyntheticDocument]:
    return rewritten(study, generator, ratio, {"label_names": prompts, "strategies": (strategy,)})


def groups(params: ExperimentSettings, names: LabelNames | None) -> Groups:
    """Without `names` they can only be counted."""
    settings, written = params.study_settings.leakage, cache(_rewritten)

    def with_prompts(
        study: StudyContext, run: TrainingRun, prompts: str
    ) -> list[SyntheticDocument]:
        return written(study, run.generator, run.ratio, run.strategy, prompts)

    mask = names.masked if names else None
    always = [
        REAL,
        TrainingRun("real only, masked", view=mask),
        with_corpus(AS_IS),
        with_corpus(MASKED, view=mask),
        with_corpus(UNNAMED, partial(_unnamed, names=names) if names else None),
        with_corpus(FAR_FROM_TEST, _far_from_test),
    ]
    prompted = [
        with_corpus(PROMPTS[each], partial(with_prompts, prompts=each)) for each in settings.prompts
    ]
    return [
        [
            each.at(place)
            for each in (always if prompt_obstacle(params, place) else always + prompted)
        ]
        for place in places(params, settings)
    ]
