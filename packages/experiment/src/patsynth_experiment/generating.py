"""Writing a generator's samples, for the stage, the preview and the studies."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from patsynth_core.embeddings import Embedder
from patsynth_core.progress import note
from patsynth_experiment.experiment import Experiment
from patsynth_gen.corpus import generate_corpus
from patsynth_gen.engines import open_engine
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
            taxonomy=prepared.taxonomy,
            split=prepared.split,
            real=real,
            pool=prepared.pool,
            templates=Templates(experiment.store.prompts),
            embed=Embedder(settings.embedder, memo),
        )
        for ratio, real in prepared.real.items()
    ]


def write_corpus(experiment: Experiment, planned: Sequence[GenerationContext]) -> Batches:
    generator, settings, memo = planned[0].generator, planned[0].settings, experiment.memo
    engine = open_engine(settings, memo, experiment.params.executor)
    with memo.turn_with(settings.model), closing(engine):
        filtering = filter_context(experiment)
        batches = {each.ratio: generate_corpus(each, engine, filtering) for each in planned}
    usage = engine.usage
    cost = f", costing {usage.cost:.2f}" if settings.has_prices else ""
    note(
        f"{generator}: {usage.requests:,} new replies ({usage.completion_tokens:,} tokens in "
        f"{usage.seconds:.0f} s{cost}) and {usage.remembered_requests:,} from the memo"
    )
    return batches
