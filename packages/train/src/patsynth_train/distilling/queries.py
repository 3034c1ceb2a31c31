"""A model whose queries name no one patent, by its number, a quotation or a rare word."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from scipy import sparse

from patsynth_core.documents import Document
from patsynth_core.queries import TextIndex
from patsynth_core.queries.labels import with_terms_only
from patsynth_core.queries.syntax import Term
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.distilling.centres import PatentClusters
from patsynth_train.model import Model


def with_shared_terms(taxonomy: Taxonomy, clusters: PatentClusters) -> Taxonomy:
    """Keep a query's term if as many families have it as a word of the vocabulary needs."""
    if not taxonomy.has_queries:
        return taxonomy
    index = TextIndex(clusters.patents)

    def is_shared(term: Term) -> bool:
        return bool(clusters.shared(sparse.csr_matrix(index.find(term)[:, None]))[0])

    return with_terms_only(taxonomy, is_shared)


def with_shared_queries(model: Model, patents: Sequence[Document]) -> Model:
    """Return a copy of the model whose queries have only the terms that `patents` share."""
    public = copy(model)
    public.taxonomy = with_shared_terms(model.taxonomy, PatentClusters.of(patents, (), model.embed))
    if isinstance(ridge := model.classifier, KernelRidge):
        public.classifier = replace(ridge, space=replace(ridge.space, taxonomy=public.taxonomy))
    return public
