"""A model in a form that holds nothing of any one patent: no vector, no id and no rare word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.distilling.centres import Crowd
from patsynth_train.distilling.student import fit_student
from patsynth_train.distilling.tokens import with_pretrained_tokens
from patsynth_train.model import Model
from patsynth_train.settings import ClassifierSettings, EncoderSettings
from patsynth_train.strangers import Strangers
from patsynth_train.topic import Topic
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
    crowd = Crowd.of(patents, {each.id for each in model.patents}, model.embed)
    classifier = model.classifier
    if isinstance(classifier, KernelRidge):
        classifier = fit_student(classifier, model.taxonomy, crowd, added, embed)
    elif isinstance(settings, EncoderSettings):
        classifier = with_pretrained_tokens(classifier, settings)
    topic = replace(_topic(model, crowd), strangers=_strangers(model.topic.strangers, crowd))
    kept = model.screening, model.reference
    return Model(model.taxonomy, classifier, model.decision, topic, (), embed, *kept)


def _strangers(strangers: Strangers | None, crowd: Crowd) -> Strangers | None:
    """Centres in place of the neighbours, with a cut that turns away as many patents."""
    if not strangers:
        return None
    pooled = replace(strangers, patents=crowd.centres())
    share = np.mean(strangers.scores(crowd.vectors) < strangers.cut)
    return replace(pooled, cut=float(np.quantile(pooled.scores(crowd.vectors), share)))


def _topic(model: Model, crowd: Crowd) -> Topic:
    """Centres in place of the labelled patents, with a cut that turns away as many patents."""
    names = model.embed([each.text for each in label_names(model.taxonomy)])

    def topic_of(known: Floats) -> Topic:
        return Topic(np.concatenate([known, names]), model.topic.fields)

    refused = {each.id for each in model.patents if not each.labels}
    crowd = crowd.only(np.array([each.id not in refused for each in crowd.patents]))
    if model.topic.cut < 0:
        return topic_of(crowd.labelled_centres())
    # A patent is closer to itself, and to its own centre, than a new patent would be.
    before, after = np.zeros((2, len(crowd.patents)))
    for fold in (crowd.families % FOLDS == number for number in range(FOLDS)):
        others, held_out = crowd.only(crowd.is_labelled & ~fold), crowd.vectors[fold]
        before[fold] = topic_of(others.vectors).closeness(held_out)
        after[fold] = topic_of(others.labelled_centres()).closeness(held_out)
    ranks = np.argsort(np.abs(np.sort(before) - model.topic.cut))[:RANKS_AT_THE_CUT]
    shift = np.median((np.sort(after) - np.sort(before))[ranks])
    return replace(topic_of(crowd.labelled_centres()), cut=float(model.topic.cut + shift))
