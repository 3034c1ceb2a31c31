"""Fitting every variant of the kernel ridge classifier at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_train.classifiers import Task
from patsynth_train.classifiers.kernel_ridge.classifier import ByClaimWeight, KernelRidge
from patsynth_train.classifiers.kernel_ridge.codes import common_codes, fit_code_weights
from patsynth_train.classifiers.kernel_ridge.features import FeatureSpace, fit_vocabulary
from patsynth_train.classifiers.kernel_ridge.queries import MOST_PATENTS, QueryEvidence
from patsynth_train.classifiers.kernel_ridge.solver import Kernel, solve
from patsynth_train.fields import Fields, codes_are_answers
from patsynth_train.settings import KernelRidgeSettings
from patsynth_train.training_set import TrainingSet, label_names

# A label's name says much the same as a query that holds, so it then counts this much less.
NAMES_GIVE_WAY = 0.75
MOST_NEIGHBOUR_PATENTS = 20_000
# Nested cross-validation comes back to each of its 15 sets of rows once for every weight.
FEW_ROWS, KERNELS_KEPT = 1000, 15
# A language is learned if it has this share of the patents' weight, or this much weight.
LANGUAGE_SHARE, LANGUAGE_PATENTS = 0.1, 30


class KernelRidgeLearner:
    def __init__(self, settings: KernelRidgeSettings, task: Task) -> None:
        self._settings, fields, taxonomy = settings, Fields(settings.use_extra), task.taxonomy
        self._kernels: dict[tuple[Document, ...], dict[float, Kernel]] = {}
        self._taxonomy, names = taxonomy, label_names(taxonomy)
        self._name_texts = {name.text for name in names}
        codes = common_codes(task.real) if settings.use_codes else []
        has_claims = any(patent.claim and patent.abstract for patent in task.real)
        vocabulary, idf = fit_vocabulary([fields.text(each) for each in (*task.real, *names)])
        patents = task.real[:MOST_NEIGHBOUR_PATENTS]
        self.space = FeatureSpace(
            embed=task.embed,
            fields=fields,
            taxonomy=taxonomy,
            vocabulary=vocabulary,
            idf=idf,
            patents=task.embed([fields.prose(each) for each in patents]),
            neighbours=settings.neighbours,
            neighbour_share=settings.neighbour_share,
            codes=codes,
            reads_claims_apart=has_claims,
        )
        self.space.prepare([*task.expected, *names])
        self._queries = None
        if taxonomy.has_queries and task.real:
            sample = task.real[:: -(-len(task.real) // MOST_PATENTS)]
            self._queries = QueryEvidence.of_patents(self.space.of(sample), taxonomy.queried)
        leaves = [names[column] for column in taxonomy.leaf_columns.tolist()]
        self._names = self.space.of(leaves).embeddings
        self._name_labels = taxonomy.matrix(leaves).astype(np.float32)
        self._choices = {
            "claim_weight": settings.claim_weights if has_claims else (1.0,),
            "code_weight": settings.code_weights if codes else (0.0,),
            "name_weight": settings.name_weights if settings.label_names else (0.0,),
            "name_word_weight": settings.name_word_weights if settings.label_names else (0.0,),
            "tfidf_weight": settings.tfidf_weights,
            "penalty": settings.penalties,
        }
        combinations = product(*self._choices.values())
        self.variants = [dict(zip(self._choices, each, strict=True)) for each in combinations]

    def fit(
        self, examples: TrainingSet, seed: int, stopping: TrainingSet | None, variant: int | None
    ) -> KernelRidge | ByClaimWeight:
        if variant is not None:
            return self.fit_variant(examples, variant)
        fits = [self._fit(examples, self._choices, x) for x in self._choices["claim_weight"]]
        fits = [fit if len(fit.support) <= FEW_ROWS else fit.by_word() for fit in fits]
        return ByClaimWeight(fits) if len(fits) > 1 else fits[0]

    def fit_variant(self, examples: TrainingSet, variant: int) -> KernelRidge:
        chosen = self.variants[variant]
        choices = {name: (value,) for name, value in chosen.items()}
        return self._fit(examples, choices, chosen["claim_weight"]).by_word()

    def _fit(
        self, examples: TrainingSet, choices: Mapping[str, Sequence[float]], claim_weight: float
    ) -> KernelRidge:
        documents, targets, weights = self._merged(examples)
        kernel = self._kernel(documents, claim_weight)
        queries, left, name_share = None, targets, 1.0
        if self._queries:
            queries = self._queries.weighed_on(kernel, targets, weights)
            left = targets - queries.outputs(kernel.rows)
            name_share -= NAMES_GIVE_WAY * float(queries.trust[self._taxonomy.leaf_columns].mean())
            weights[[each.text in self._name_texts for each in documents]] *= name_share
        chosen, solved = solve(
            kernel,
            left,
            weights,
            tfidf_weights=choices["tfidf_weight"],
            penalties=choices["penalty"],
        )
        support = kernel.rows[chosen]
        shares = np.array(choices["tfidf_weight"], dtype=np.float32)[:, None, None, None]
        by_code = None
        if any(choices["code_weight"]) and not codes_are_answers(documents, self._taxonomy):
            by_code = fit_code_weights(support.codes, targets[chosen], weights[chosen])
        return KernelRidge(
            space=self.space,
            gamma=self._settings.gamma,
            name_weights=[name_share * each for each in choices["name_weight"]],
            support=support.embeddings,
            coefficients=np.concatenate(solved),
            word_weights=np.concatenate(shares * solved),
            word_rows=support.words,
            names=self._names,
            name_labels=self._name_labels,
            name_word_weights=[name_share * each for each in choices["name_word_weight"]],
            queries=queries,
            by_code=by_code,
            code_weights=choices["code_weight"],
            claim_weight=claim_weight,
            languages=self._languages(documents, kernel.rows.languages.tolist(), weights),
        )

    def _languages(
        self, documents: Sequence[Document], languages: Sequence[str], weights: Floats
    ) -> list[str]:
        """The languages with enough examples. Label names count only if there is no patent."""
        of_patents, of_names = defaultdict[str, float](float), defaultdict[str, float](float)
        for document, language, weight in zip(documents, languages, weights.tolist(), strict=True):
            if document.text in self._name_texts:
                of_names[language] += 1
            else:
                of_patents[language] += weight
        totals = of_patents or of_names
        least = min(LANGUAGE_SHARE * sum(totals.values()), LANGUAGE_PATENTS, max(totals.values()))
        return sorted(language for language, total in totals.items() if total >= least)

    def _kernel(self, documents: Sequence[Document], claim_weight: float) -> Kernel:
        if (key := tuple(documents)) not in self._kernels:
            while len(self._kernels) >= (KERNELS_KEPT if len(key) <= FEW_ROWS else 1):
                del self._kernels[next(iter(self._kernels))]
        kernels = self._kernels.setdefault(key, {})
        if claim_weight not in kernels:
            rows = self.space.of(documents).with_claim_weight(claim_weight)
            kernels[claim_weight] = Kernel(rows, self._settings.gamma)
        return kernels[claim_weight]

    def _merged(self, examples: TrainingSet) -> tuple[list[Document], Floats, Floats]:
        """Merge equal texts into one row, which leaves a squared loss unchanged."""
        row_of: dict[str, int] = {}
        texts = map(self.space.fields.text, examples.documents)
        rows = [row_of.setdefault(text, len(row_of)) for text in texts]
        weights = np.bincount(rows, examples.weights)
        targets = np.zeros((len(row_of), examples.labels.shape[1]))
        np.add.at(targets, rows, examples.labels * examples.weights[:, None])
        documents = list(dict(zip(rows, examples.documents, strict=True)).values())
        return (
            documents,
            (targets / weights[:, None]).astype(np.float32),
            weights.astype(np.float32),
        )
