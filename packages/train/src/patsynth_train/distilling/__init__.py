"""A model in a form that holds nothing of any one patent: no vector, no id and no rare word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.errors import InputError
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.distilling.centres import PatentClusters
from patsynth_train.distilling.queries import with_shared_terms
from patsynth_train.distilling.student import fit_student
from patsynth_train.distilling.tokens import with_pretrained_tokens
from patsynth_train.model import Model
from patsynth_train.outliers import OutlierDetector
from patsynth_train.settings import ClassifierSettings, EncoderSettings, InstructionSettings
from patsynth_train.topic import NO_CUT, Topic
from patsynth_train.training_set import label_names

FOLDS = 5
RANKS_AT_THE_CUT = 15


def distil(
    model: Model,
    settings: ClassifierSettings,
    patents: Sequence[Document],
    added: Sequence[Document],
    embed: Embed,
) -> Model:
    """`patents` are the real ones that the model learned from, labelled or not.

    `added` are its other rows. `embed` is the embedder that the result will be shipped with.
    """
    clusters = PatentClusters.of(patents, {each.id for each in model.patents}, model.embed)
    classifier, decision = model.classifier, model.decision
    taxonomy = with_shared_terms(model.taxonomy, clusters)
    if isinstance(classifier, KernelRidge):
        classifier, decision = fit_student(classifier, decision, taxonomy, clusters, added, embed)
    elif isinstance(settings, EncoderSettings):
        classifier = with_pretrained_tokens(classifier, settings)
    elif not isinstance(settings, InstructionSettings):
        raise InputError(
            f"A classifier of the kind {settings.kind} cannot be distilled, and may hold patents. "
            "Release it as it is with --with-patents, or leave it out with --corpus-only."
        )
    topic = replace(_topic(model, clusters), outliers=_outliers(model.topic.outliers, clusters))
    kept = model.screening, model.reference
    return Model(taxonomy, classifier, decision, topic, (), embed, *kept)


def _outliers(outliers: OutlierDetector | None, clusters: PatentClusters) -> OutlierDetector | None:
    """Centres in place of the neighbours, with a cut that turns away as many patents."""
    if not outliers:
        return None
    pooled = replace(outliers, patents=clusters.centres())
    share = np.mean(outliers.scores(clusters.vectors) < outliers.cut)
    return replace(pooled, cut=float(np.quantile(pooled.scores(clusters.vectors), share)))


def _topic(model: Model, clusters: PatentClusters) -> Topic:
    """Centres in place of the labelled patents, with a cut that turns away as many patents."""
    names = model.embed([each.text for each in label_names(model.taxonomy)])

    def topic_of(known: Floats, refused: Bools | None = None) -> Topic:
        marks = None if refused is None else np.pad(refused, (0, len(names)))
        known = np.concatenate([known, names])
        return replace(model.topic, known=known, refused=marks, code_penalties=None)

    refused_ids = {each.id for each in model.patents if not each.labels}
    is_refused = np.array([each.id in refused_ids for each in clusters.patents])
    everything, clusters = clusters, clusters.only(~is_refused)
    if model.topic.cut == NO_CUT:
        return topic_of(clusters.labelled_centres())
    # A patent is closer to itself, and to its own centre, than a new patent would be.
    before, after = np.zeros((2, len(clusters.patents)))
    for number in range(FOLDS):
        is_known = everything.is_labelled & (everything.families % FOLDS != number)
        fold, others = clusters.families % FOLDS == number, everything.only(is_known & ~is_refused)
        full = topic_of(everything.vectors[is_known], is_refused[is_known])
        before[fold] = full.closeness(clusters.vectors[fold])
        after[fold] = topic_of(others.labelled_centres()).closeness(clusters.vectors[fold])
    ranks = np.argsort(np.abs(np.sort(before) - model.topic.cut))[:RANKS_AT_THE_CUT]
    shift = np.median((np.sort(after) - np.sort(before))[ranks])
    return replace(topic_of(clusters.labelled_centres()), cut=float(model.topic.cut + shift))
