"""An embedder tuned on real, synthetic or blended pairs, and then searching real patents only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.rounds import VALIDATION, HeldOut
from patsynth_core.splits import Split
from patsynth_experiment.embedder_tuning import Tuner
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import POINTS
from patsynth_experiment.studies.planning import Plan
from patsynth_experiment.studies.search_scope import (
    barren_queries,
    change_columns,
    generators,
    ratios,
    relevance_method,
    sample,
)
from patsynth_experiment.study_result import Row, StudyResult, Table
from patsynth_retrieval.benchmark import Benchmark
from patsynth_retrieval.changes import Change, least_safe
from patsynth_retrieval.metrics import Scored
from patsynth_retrieval.settings import PairSource

TITLE = "Tuning an embedder"
METHOD = (
    "Held-out patents search the validation patents, or all labelled ones if there are none. Pairs "
    "share a label and come from training data; blended ones are half real. Each row is one "
    "training run, so its interval leaves out the luck of the seed."
)


@dataclass(frozen=True, kw_only=True)
class Tuned:
    tuned_on: str
    scored: Scored
    pairs: int = 0
    generator: str | None = None
    ratio: str | None = None
    change: Change | None = None
    over_real: Change | None = None

    @property
    def ndcg10(self) -> float:
        return float(self.scored.ndcg10.mean())

    def row(self) -> Row:
        return {
            **{name: getattr(self, name) for name in ("tuned_on", "generator", "ratio", "pairs")},
            "ndcg10": self.ndcg10,
            **change_columns(self.change),
            **change_columns(self.over_real, "gain_over_real"),
            **self.scored.means(),
            "queries": len(self.scored.relevant),
            "nothing_relevant": self.scored.nothing_relevant,
        }


def plan(params: ExperimentSettings) -> Plan:
    if params.grid.generators:
        return Plan()
    return Plan(skipped=["Synthetic and blended pairs: grid.generators is empty."])


def _held_out(split: Split) -> tuple[HeldOut, list[Document]]:
    """The folds to leave out, and the queries. Several folds go at once, to tune only once."""
    rounds = [each for each in split.rounds if each.test]
    chosen = rounds[: max(1, len(rounds) // 2)]
    folds = frozenset(fold for each in chosen for fold in each.held_out)
    return folds, split.part(*(each.test for each in chosen))


class _Bench:
    def __init__(self, study: StudyContext) -> None:
        self.study, self.settings = study, study.params.study_settings.embedding_tuning
        self.entry, split = study.params.embedders[self.settings.embedder], study.answered.split
        self.held_out, queries = _held_out(split)
        self.benchmark = Benchmark.by_labels(
            sample(queries, self.settings.queries),
            sample(split.part(VALIDATION) or split.documents, self.settings.patents),
            split.group_of,
            study.prepared.taxonomy,
            self.settings,
        )
        self.untuned = Tuned(tuned_on="none", scored=self._scored(self.entry.model))

    def _scored(self, model: str) -> Scored:
        benchmark = self.benchmark
        retriever = benchmark.retriever(Embedder(model, self.study.memo))
        return benchmark.score(benchmark.search(retriever, benchmark.real), benchmark.real)

    def _tuned(
        self, source: PairSource, ratio: str, generator: str | None, real: Tuned | None
    ) -> Tuned | None:
        study = self.study
        tuner = Tuner(self.entry, study, ratio, study.corpus(generator, ratio), self.held_out)
        if not (folder := tuner.folder(source)):
            whose = f" of {generator}" if generator else ""
            study.skip(f"The {source} pairs{whose} at ratio {ratio}: too few texts share a label.")
            return None
        scored = self._scored(str(folder))
        return Tuned(
            tuned_on=source,
            scored=scored,
            pairs=len(tuner.pairs[source]),
            generator=generator,
            ratio=ratio,
            change=self.benchmark.change(self.untuned.scored, scored),
            over_real=self.benchmark.change(real.scored, scored) if real else None,
        )

    def runs(self) -> Iterator[Tuned | None]:
        for ratio in ratios(self.study.params, self.settings):
            yield (real := self._tuned("real", ratio, None, None))
            for generator in generators(self.study.params, self.settings):
                yield self._tuned("synthetic", ratio, generator, real)
                yield self._tuned("blended", ratio, generator, real)


def _sentence(untuned: Tuned, runs: Sequence[Tuned], generator: str | None) -> str:
    own = [each for each in runs if each.generator in (None, generator)]
    figures = ", ".join(
        f"{each.ndcg10:.3f} on {each.tuned_on} pairs ({each.change})" for each in own
    )
    moves = f"from {untuned.ndcg10:.3f}, tuning takes nDCG@10 to {figures}."
    if generator is None:
        return f"There is no corpus to tune on: {moves}"
    safety = least_safe(each.change for each in own if each.generator)
    return f"The corpus {generator} is {safety} to tune on: {moves}"


def _notes(study: StudyContext, untuned: Scored) -> Iterator[str]:
    yield from barren_queries(untuned, "By labels")
    name = study.params.study_settings.embedding_tuning.embedder
    if name in study.params.grid.tuned_embedders:
        source, folder = study.params.embedders[name].tune_on, study.store.tuned_embedders / name
        yield f"The embedder tuned on {source} pairs is in {folder.as_posix()}."
    else:
        yield f"To keep a tuned embedder, add {name} to grid.tuned_embedders."


def run(study: StudyContext) -> StudyResult | None:
    bench = _Bench(study)
    if not (runs := [each for each in bench.runs() if each]):
        return None
    first = [each for each in runs if each.ratio == runs[0].ratio]
    corpora = list[str | None](dict.fromkeys(each.generator for each in first if each.generator))
    return StudyResult(
        title=TITLE,
        finding=" ".join(_sentence(bench.untuned, first, each) for each in corpora or [None]),
        method=f"{METHOD} {relevance_method(bench.settings)}",
        tables=[
            Table(
                name="tuning",
                caption=f"{bench.entry.model}, searching {len(bench.benchmark.real):,} patents",
                rows=[each.row() for each in (bench.untuned, *runs)],
                chart=replace(POINTS, x="tuned_on", series=("generator",), panels=("ratio",)),
            )
        ],
        notes=list(_notes(study, bench.untuned.scored)),
    )
