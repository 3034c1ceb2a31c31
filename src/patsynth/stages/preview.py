"""What `patsynth preview` prints of each use of an LLM."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from textwrap import fill, shorten

from patsynth.decisions.llm_answers import AnswerStore
from patsynth.decisions.llm_asker import Asker
from patsynth.decisions.snapshots import snapshot_history
from patsynth.project import Project, paths
from patsynth.project.store import open_experiment
from patsynth.stages.llm import kept_texts
from patsynth.stages.supplied import supplied_model_labels
from patsynth_core.engine import Request
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Label
from patsynth_experiment.consulting import Consultation
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.generating import contexts, filter_context
from patsynth_experiment.runs import ASK, DESCRIBE, LABEL, QUERY, WRITE
from patsynth_gen.describing import describe
from patsynth_gen.engines import MemoisedEngine, open_engine
from patsynth_gen.engines.budget import estimate_prompt_tokens
from patsynth_gen.preview import Estimate, preview
from patsynth_gen.settings import GeneratorSettings
from patsynth_gen.strategies import place_orders

SHOWN, WIDTH = 4, 96
UNWRITTEN_DESCRIPTION = "as long as a description " * 12


def _described(project: Project) -> tuple[Experiment, dict[Label, Request], bool]:
    """Return the experiment with the run's descriptions, their requests, and whether all are known.

    A filler stands for each description that is not written yet.
    """
    params, edited = project.params, load_json(project / paths.EDITED_TEXTS).get(DESCRIBE, {})
    experiment = open_experiment(project)
    if not params.consulted:
        return experiment, {}, True
    settings = params.consulted[1]
    engine, asked = (
        open_engine(settings, experiment.memo),
        Consultation(experiment, settings).text_requests(DESCRIBE, edited),
    )
    known = {label: each for label, each in asked.items() if engine.is_remembered(each)}
    texts = {label.id: UNWRITTEN_DESCRIPTION for label in asked} | edited
    texts |= {each.label: each.text for each in describe([*known], [*known.values()], engine)}
    experiment.described = experiment.prepared.taxonomy.filled("description", texts)
    return experiment, asked, len(known) == len(asked)


def consulting_lines(project: Project) -> Iterator[str]:
    """Estimates for each use but writing, for which nothing is sent."""
    params = project.params
    if not (params.llm.uses and params.consulted):
        return
    (experiment, _, _), settings = _described(project), params.consulted[1]
    consultation, engine = (
        Consultation(experiment, settings),
        open_engine(settings, experiment.memo),
    )
    store = AnswerStore(project, snapshot_history(project))
    asker = Asker(project, store, engine, settings, experiment.prepared.taxonomy, experiment)
    pool = consultation.to_label(supplied_model_labels(project, experiment))
    edited = load_json(project / paths.EDITED_TEXTS)
    requests = {
        use: [
            None if label.id in kept else request
            for label, request in consultation.text_requests(use, edited.get(use, ())).items()
        ]
        for use in (DESCRIBE, QUERY)
        for kept in [kept_texts(consultation, engine, store, use)[1]]
    }
    for use, (patents, held_out) in {LABEL: (pool, None), ASK: consultation.to_ask()}.items():
        pairs = zip(
            asker.labeller.requests(patents, held_out), asker.stored(patents, held_out), strict=True
        )
        requests[use] = [None if stored else request for (request, _), stored in pairs]
    for use in params.llm.uses:
        yield _unsent_line(use, requests[use], settings, engine)


def _unsent_line(
    use: str,
    requests: Sequence[Request | None],
    settings: GeneratorSettings,
    engine: MemoisedEngine,
) -> str:
    """None stands for a request whose answer the project has kept."""
    unsent = [each for each in requests if each and not engine.is_remembered(each)]
    read, written = sum(map(estimate_prompt_tokens, unsent)), sum(e.max_tokens for e in unsent)
    cost = (
        f", which costs at most {settings.cost(read, written):,.4f}" if settings.has_prices else ""
    )
    return (
        f"{use} ({settings.model}): {len(unsent):,} of {len(requests):,} requests are still to "
        f"send.\n  Tokens: up to about {read:,} read and at most {written:,} written{cost}"
    )


def preview_lines(
    project: Project, generator: str, settings: GeneratorSettings, count: int
) -> Iterator[str]:
    experiment, _, is_described = _described(project)
    # Without the descriptions, samples would be paid for and never used.
    if not (count and is_described):
        orders = (
            one for each in contexts(experiment, generator, settings) for one in place_orders(each)
        )
        wanted = (one for each in orders for one in islice(each.planned, each.wanted))
        requests = [one for each in wanted for one in each.requests]
        yield _unsent_line(WRITE, requests, settings, open_engine(settings, experiment.memo))
        return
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
