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
from patsynth_train.training_set import label_names


def with_shared_terms(taxonomy: Taxonomy, clusters: PatentClusters) -> Taxonomy:
    """Keep a query's term by the vocabulary's rule: enough families have it, or a label's text."""
    if not taxonomy.has_queries:
        return taxonomy
    index, names = TextIndex(clusters.patents), TextIndex(label_names(taxonomy))

    def is_shared(term: Term) -> bool:
        hits = sparse.csr_matrix(index.find(term)[:, None])
        return bool(clusters.shared(hits)[0] or names.find(term).any())

    return with_terms_only(taxonomy, is_shared)


def with_shared_queries(model: Model, patents: Sequence[Document]) -> Model:
    """Return a copy of the model whose queries have only the terms that `patents` share."""
    public = copy(model)
    public.taxonomy = with_shared_terms(model.taxonomy, PatentClusters.of(patents, (), model.embed))
    if isinstance(ridge := model.classifier, KernelRidge):
        public.classifier = replace(ridge, space=replace(ridge.space, taxonomy=public.taxonomy))
    return public
