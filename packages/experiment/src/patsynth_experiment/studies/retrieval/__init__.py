"""What a corpus does to search when it is indexed beside the real patents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from patsynth_core.rounds import TEST
from patsynth_experiment.runs import ALL_STRATEGIES
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import POINTS
from patsynth_experiment.studies.planning import Plan
from patsynth_experiment.studies.retrieval.comparing import (
    BY_LABELS,
    NEVER_RELEVANT,
    Corpus,
    IndexResult,
    IndexSearch,
)
from patsynth_experiment.studies.retrieval.prior_art import judged_benchmark
from patsynth_experiment.studies.search_scope import (
    barren_queries,
    generators,
    ratios,
    relevance_method,
    sample,
)
from patsynth_experiment.study_result import StudyResult, Table
from patsynth_retrieval.benchmark import Benchmark
from patsynth_retrieval.changes import least_safe
from patsynth_retrieval.judgement_file import read_judgements
from patsynth_retrieval.settings import BM25
from patsynth_retrieval.variants import AUGMENTED

TITLE = "Search"
METHOD = (
    "Test patents search all labelled patents. A hit that was added to the index is judged by its "
    "labels, and again as never relevant, since a synthetic patent is not prior art."
)
CHART = replace(
    POINTS, series=("retriever", "added_hits"), panels=("generator", "strategy", "ratio")
)


def plan(params: ExperimentSettings) -> Plan:
    if source := params.study_settings.retrieval.judgements:
        # A fault in the file then shows before anything is generated.
        read_judgements(source)
    if params.grid.generators:
        return Plan()
    return Plan(skipped=["The indexes with synthetic patents: grid.generators is empty."])


def _corpora(study: StudyContext) -> Iterator[Corpus]:
    """Each generator's whole corpus, then its strategies if it has several."""
    params, settings = study.params, study.params.study_settings.retrieval
    for ratio in ratios(params, settings):
        for generator in generators(params, settings):
            parts = params.strategies(generator)
            for strategy in [ALL_STRATEGIES, *(parts if len(parts) > 1 else [])]:
                if not (rows := study.corpus(generator, ratio, strategy)):
                    study.skip(f"{generator}, {strategy}, at ratio {ratio}: it has no rows.")
                    continue
                standard = [row for row in rows if row.prompt_family in settings.standard_prompts]
                if not standard and strategy == ALL_STRATEGIES:
                    study.skip(
                        f"Standard prompts only, for {generator}: no row has the prompt_family "
                        f"{' or '.join(settings.standard_prompts)}."
                    )
                yield Corpus(generator, ratio, strategy, rows, standard)


def _retrievers(study: StudyContext) -> Iterator[str]:
    named = study.params.study_settings.retrieval.embedders or [study.params.usual_embedder]
    for name in dict.fromkeys([*named, BM25]):
        if study.store.is_tuned(name) and not study.prepared.split.part(TEST):
            study.skip(f"{name}: with no test set, it was tuned on the labels of the queries.")
        else:
            yield name


def _augmented(outcomes: Sequence[IndexResult], corpus: Corpus) -> list[IndexResult]:
    """By the first retriever."""
    return [
        each
        for each in outcomes
        if each.corpus is corpus
        and each.variant.name == AUGMENTED
        and each.retriever == outcomes[0].retriever
    ]


def _sentence(corpus: Corpus, outcomes: Sequence[IndexResult], cited: Sequence[IndexResult]) -> str:
    by_labels, never = _augmented(outcomes, corpus)
    on_cited = _augmented(cited, corpus)
    safety = least_safe(each.change for each in (by_labels, never, *on_cited))
    own = "".join(
        f"; on your judgements it goes from {cited[0].ndcg10:.3f} to {each.ndcg10:.3f} "
        f"({each.change})"
        for each in on_cited
    )
    return (
        f"The corpus {corpus.generator} is {safety} to index: it takes {never.synthetic_share:.0%} "
        f"of the top ten, and nDCG@10 goes from {outcomes[0].ndcg10:.3f} to {never.ndcg10:.3f} "
        f"({never.change}), or to {by_labels.ndcg10:.3f} if synthetic hits count by their "
        f"labels{own}."
    )


def _real_only_finding(outcomes: Sequence[IndexResult], cited: Sequence[IndexResult]) -> str:
    def figures(some: Sequence[IndexResult]) -> str:
        return ", ".join(f"{each.ndcg10:.3f} with {each.row()['retriever']}" for each in some)

    own = f"; on your judgements, {figures(cited)}" if cited else ""
    return f"There is no corpus to index. On real patents, nDCG@10 is {figures(outcomes)}{own}."


def run(study: StudyContext) -> StudyResult:
    params, split = study.params, study.answered.split
    settings, corpora = params.study_settings.retrieval, list(_corpora(study))
    synthetic = list(dict.fromkeys(row for corpus in corpora for row in corpus.rows))
    queries, documents = sample(split.tested, settings.queries), [*split.documents, *synthetic]
    benchmark = Benchmark.by_labels(
        queries, documents, split.group_of, study.prepared.taxonomy, settings
    )
    judged = settings.judgements and judged_benchmark(study, settings.judgements, synthetic)
    outcomes: list[IndexResult] = []
    cited: list[IndexResult] = []
    controls = []
    for name in _retrievers(study):
        embed = study.store.embedder(name, study.memo)
        comparison = IndexSearch(benchmark, name, embed, (BY_LABELS, NEVER_RELEVANT))
        outcomes += comparison.variants(corpora)
        controls += [row for corpus in corpora for row in comparison.control(corpus)]
        if judged:
            cited += IndexSearch(judged, name, embed, (NEVER_RELEVANT,)).variants(corpora)

    wholes = [
        each
        for each in corpora
        if each.strategy == ALL_STRATEGIES and each.ratio == corpora[0].ratio
    ]
    sentences = " ".join(_sentence(corpus, outcomes, cited) for corpus in wholes)
    tables = {
        "variants": ("Each index, against real patents only", [each.row() for each in outcomes]),
        "dilution": ("A smaller index, with as many real or synthetic patents added", controls),
        "judgements": ("Each index, on your judgements", [each.row() for each in cited]),
    }
    return StudyResult(
        title=TITLE,
        finding=sentences or _real_only_finding(outcomes, cited),
        method=f"{METHOD} {relevance_method(settings)}",
        tables=[
            Table(name=name, caption=caption, rows=rows, chart=CHART)
            for name, (caption, rows) in tables.items()
            if rows
        ],
        notes=[
            line
            for basis, some in (("By labels", outcomes), ("By your judgements", cited))
            if some
            for line in barren_queries(some[0].scored, basis)
        ],
        metrics={
            "real_ndcg10": outcomes[0].ndcg10,
            "augmented_ndcg10": _augmented(outcomes, wholes[0])[0].ndcg10 if wholes else None,
        },
    )
