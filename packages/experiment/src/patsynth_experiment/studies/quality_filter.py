"""Keeping only the synthetic patents that a classifier takes for real."""

from functools import cache, partial
from itertools import compress
from typing import Any

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_eval.quality import FOLDS, chance_of_real
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import Groups, GroupStudy, groups_at, with_corpus
from patsynth_experiment.studies.planning import places

TITLE = "Filtering by a real-or-synthetic classifier"
METHOD = (
    f"P(real) comes from a logistic regression on embeddings, scored out of fold in {FOLDS} folds "
    "against the training and unlabelled patents. A cut-off that keeps no row leaves real only."
)


def _chances(study: StudyContext, **place: Any) -> Floats:
    run = TrainingRun(**place)
    corpus = study.corpus(run.generator, run.ratio, run.strategy)
    real = [*study.prepared.real[run.ratio], *study.prepared.pool]
    if min(len(real), len(corpus)) < FOLDS:
        study.skip(f"Filtering {run.condition}, which has under {FOLDS} real or synthetic patents.")
        return np.ones(len(corpus))
    embed = study.embedder(run.classifier)
    return chance_of_real(*(embed([each.text for each in some]) for some in (real, corpus)))


def _groups(params: ExperimentSettings) -> Groups:
    settings, chances = params.study_settings.quality_filter, cache(_chances)

    def kept(study: StudyContext, run: TrainingRun, cutoff: float) -> list[Document]:
        corpus = study.corpus(run.generator, run.ratio, run.strategy)
        return list(compress(corpus, chances(study, **run.place) >= cutoff))

    variants = [with_corpus("whole corpus")] + [
        with_corpus(f"P(real) from {cutoff:g}", partial(kept, cutoff=cutoff))
        for cutoff in settings.cutoffs
    ]
    return groups_at(places(params, settings), variants)


STUDY = GroupStudy(TITLE, METHOD, _groups)
