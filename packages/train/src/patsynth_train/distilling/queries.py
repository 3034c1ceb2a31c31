"""A model whose queries name no one patent, by its number, a quotation or a rare word."""

from copy import copy
from dataclasses import replace

from scipy import sparse

from patsynth_core.queries import TextIndex
from patsynth_core.queries.labels import with_terms_only
from patsynth_core.queries.syntax import Term
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.distilling.centres import PatentClusters
from patsynth_train.model import Model


def with_shared_terms(model: Model, clusters: PatentClusters) -> Model:
    """A term stays if as many families have it as a word of the vocabulary needs."""
    index, public = TextIndex(clusters.patents), copy(model)

    def is_shared(term: Term) -> bool:
        return bool(clusters.shared(sparse.csr_matrix(index.find(term)[:, None]))[0])

    public.taxonomy = with_terms_only(model.taxonomy, is_shared)
    if isinstance(ridge := model.classifier, KernelRidge):
        public.classifier = replace(ridge, space=replace(ridge.space, taxonomy=public.taxonomy))
    return public
