"""Writing a generator's samples, for the stage, the preview and the studies."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from patsynth_core.documents import SyntheticDocument
from patsynth_core.embeddings import Embedder
from patsynth_core.progress import note
from patsynth_experiment.experiment import Experiment
from patsynth_gen.corpus import generate_corpus
from patsynth_gen.engines import MemoisedEngine, open_engine
from patsynth_gen.engines.budget import cache_advice
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.prompts import Templates
from patsynth_gen.requests import GenerationContext
from patsynth_gen.samples import Sample
from patsynth_gen.settings import GeneratorSettings

# The samples and each label's shortfall, by ratio.
Batches = dict[str, tuple[list[Sample], Counter[str]]]


def filter_context(experiment: Experiment) -> FilterContext:
    prepared = experiment.prepared
    return FilterContext(
        settings=experiment.params.filters,
        taxonomy=prepared.taxonomy,
        split=prepared.split,
        pool=prepared.pool,
    )


def contexts(
    experiment: Experiment, generator: str, settings: GeneratorSettings
) -> list[GenerationContext]:
    """One for each ratio, since a prompt may show only patents that are trained on."""
    prepared, memo = experiment.prepared, experiment.memo
    return [
        GenerationContext(
            generator=generator,
            settings=settings,
            ratio=ratio,
            taxonomy=experiment.described,
            split=prepared.split,
            real=real,
            pool=prepared.pool,
            templates=Templates(experiment.store.prompts),
            embed=Embedder(settings.embedder, memo),
        )
        for ratio, real in prepared.real.items()
    ]


@contextmanager
def engine_of(
    experiment: Experiment, generator: str, settings: GeneratorSettings
) -> Iterator[MemoisedEngine]:
    """Yield an engine whose caps cover the whole run, and then say what it was used for."""
    engine = open_engine(settings, experiment.memo, experiment.params.executor)
    with (
        experiment.memo.turn_with(settings.model),
        experiment.store.metered(generator, engine),
        closing(engine),
    ):
        before = replace(engine.usage)
        yield engine
    usage = engine.usage
    read = usage.prompt_tokens - before.prompt_tokens
    written = usage.completion_tokens - before.completion_tokens
    cost = f", costing {usage.cost - before.cost:.2f}" if settings.has_prices else ""
    note(
        f"{generator}: {usage.requests - before.requests:,} new replies ({read:,} tokens read and "
        f"{written:,} written in {usage.seconds:.0f} s{cost}) and "
        f"{usage.remembered_requests:,} from the memo.{cache_advice(settings, usage)}"
    )


def write_corpus(experiment: Experiment, planned: Sequence[GenerationContext]) -> Batches:
    with engine_of(experiment, planned[0].generator, planned[0].settings) as engine:
        filtering = filter_context(experiment)
        return {each.ratio: generate_corpus(each, engine, filtering) for each in planned}


def rewritten(
    experiment: Experiment, generator: str, ratio: str, changes: Mapping[str, object]
) -> list[SyntheticDocument]:
    """The corpus that a generator writes at one ratio, with some of its settings changed."""
    settings = experiment.params.generators[generator].model_copy(update=changes)
    assert isinstance(settings, GeneratorSettings)
    planned = [each for each in contexts(experiment, generator, settings) if each.ratio == ratio]
    samples, _ = write_corpus(experiment, planned)[ratio]
    return [sample.document for sample in samples if sample.rejection is None]
