"""Each index searched and scored, as rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Integers
from patsynth_core.documents import SyntheticDocument
from patsynth_core.embeddings import Embed
from patsynth_experiment.studies.search_scope import change_columns
from patsynth_experiment.study_result import Row
from patsynth_retrieval.benchmark import Benchmark
from patsynth_retrieval.changes import Change
from patsynth_retrieval.metrics import Scored
from patsynth_retrieval.variants import REAL_ONLY, IndexVariant, corpus_variants, dilution_control

BY_LABELS, NEVER_RELEVANT = "by labels", "never relevant"


@dataclass(frozen=True)
class Corpus:
    generator: str
    ratio: str
    strategy: str
    rows: Sequence[SyntheticDocument]
    standard: Sequence[SyntheticDocument]


@dataclass(frozen=True, kw_only=True)
class IndexResult:
    """`judged` is how a hit that was added to the index counts."""

    retriever: str
    corpus: Corpus | None
    variant: IndexVariant
    judged: str | None
    scored: Scored
    synthetic_share: float
    change: Change | None

    @property
    def ndcg10(self) -> float:
        return float(self.scored.ndcg10.mean())

    def row(self, *metrics: str) -> Row:
        corpus = {
            name: getattr(self.corpus, name, None) for name in ("generator", "strategy", "ratio")
        }
        return {
            "retriever": self.retriever.rpartition("/")[2],
            **corpus,
            "variant": self.variant.name,
            "added_hits": self.judged,
            "documents": len(self.variant.index),
            "synthetic_in_top_10": self.synthetic_share,
            "ndcg10": self.ndcg10,
            **change_columns(self.change),
            **self.scored.means(*metrics),
            "queries": len(self.scored.relevant),
            "nothing_relevant": self.scored.nothing_relevant,
        }


class IndexSearch:
    """One retriever on one benchmark."""

    def __init__(
        self, benchmark: Benchmark, name: str, embed: Embed | None, judgings: Sequence[str]
    ) -> None:
        self._benchmark, self._name, self._judgings = benchmark, name, judgings
        self._retriever = benchmark.retriever(embed)
        self._number_of = {each: number for number, each in enumerate(benchmark.documents)}
        [self.real_only] = self._outcomes(
            None, IndexVariant(REAL_ONLY, benchmark.real, benchmark.real)
        )

    def _numbers(self, rows: Sequence[SyntheticDocument]) -> Integers:
        return np.array([self._number_of[row] for row in rows], dtype=int)

    def _outcomes(
        self, corpus: Corpus | None, variant: IndexVariant, before: IndexResult | None = None
    ) -> Iterator[IndexResult]:
        benchmark = self._benchmark
        hits = benchmark.search(self._retriever, variant.index)
        for judged in self._judgings if before else [None]:
            counted = variant.with_added if judged == BY_LABELS else variant.patents
            scored = benchmark.score(hits, counted)
            yield IndexResult(
                retriever=self._name,
                corpus=corpus,
                variant=variant,
                judged=judged,
                scored=scored,
                synthetic_share=benchmark.synthetic_share(hits),
                change=benchmark.change(before.scored, scored) if before else None,
            )

    def variants(self, corpora: Sequence[Corpus]) -> Iterator[IndexResult]:
        yield self.real_only
        for corpus in corpora:
            added = map(self._numbers, (corpus.rows, corpus.standard))
            for variant in corpus_variants(self._benchmark.real, *added):
                yield from self._outcomes(corpus, variant, self.real_only)

    def control(self, corpus: Corpus) -> Iterator[Row]:
        """`gain_over_real` is the harm or help that is left once dilution is taken out."""
        smaller, *larger = dilution_control(self._benchmark.real, self._numbers(corpus.rows))
        [before] = self._outcomes(corpus, smaller)
        real, synthetic = (list(self._outcomes(corpus, each, before)) for each in larger)
        yield from (_control_row(outcome, None) for outcome in (before, *real))
        for twin, outcome in zip(real, synthetic, strict=True):
            yield _control_row(outcome, self._benchmark.change(twin.scored, outcome.scored))


def _control_row(outcome: IndexResult, over_real: Change | None) -> Row:
    return outcome.row("ndcg10") | change_columns(over_real, "gain_over_real")
