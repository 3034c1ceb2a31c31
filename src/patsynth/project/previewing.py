"""What `patsynth preview` prints for one generator."""

from collections.abc import Iterator
from contextlib import closing
from textwrap import fill, shorten

from patsynth.project.params import Params
from patsynth.project.store import open_experiment
from patsynth_experiment.generating import contexts, filter_context
from patsynth_gen.engines import open_engine
from patsynth_gen.preview import Estimate, preview
from patsynth_gen.settings import GeneratorSettings

SHOWN, WIDTH = 4, 96


def preview_lines(
    params: Params, generator: str, settings: GeneratorSettings, count: int
) -> Iterator[str]:
    experiment = open_experiment(params)
    taxonomy, planned = experiment.prepared.taxonomy, contexts(experiment, generator, settings)
    with closing(open_engine(settings, experiment.memo)) as engine:
        samples, estimate = preview(planned, engine, filter_context(experiment), count)
    for sample in samples[:SHOWN]:
        document = sample.document
        names = "; ".join(taxonomy[each].name for each in taxonomy.most_specific(document.labels))
        fate = f"rejected: {sample.rejection}" if sample.rejection else "kept"
        yield f"\n[{names}] {document.strategy}, {document.prompt_family}, {fate}"
        for text in (document.title, document.abstract or sample.reply):
            printable = "".join(filter(str.isprintable, shorten(text, 700)))
            yield fill(printable, WIDTH, initial_indent="  ", subsequent_indent="  ")
    kept = sum(sample.rejection is None for sample in samples)
    yield f"\n{generator} ({settings.model}): the filters kept {kept} of these {len(samples)}."
    yield from _estimate_lines(estimate, settings)


def _estimate_lines(estimate: Estimate, settings: GeneratorSettings) -> Iterator[str]:
    yield (
        f"  Run:    {estimate.samples:,} samples in {estimate.requests:,} requests, of which "
        f"{estimate.remaining:,} are still to send, and up to {estimate.spares:,} more for rejects"
    )
    read, written = estimate.prompt_tokens, estimate.completion_tokens
    yield f"  Tokens: about {read:,} read and {written:,} written"
    seconds = estimate.seconds
    time = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
    if settings.engine == "server":
        yield f"  Time:   about {time}, if the server keeps up with {settings.concurrency} at once"
    else:
        yield f"  Time:   under {time}; the run's larger batches can be several times as fast"
    if estimate.cost is None:
        yield "  Cost:   set prompt_price_per_million and completion_price_per_million to see it"
    else:
        yield f"  Cost:   about {estimate.cost:,.4f} at the prices in params.yaml"
