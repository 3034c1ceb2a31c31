"""One generator's corpus: written or supplied, then filtered."""

from collections import Counter
from dataclasses import asdict

from patsynth.decisions.snapshots import snapshot_vocabulary
from patsynth.project import Project, paths
from patsynth.project.store import open_experiment, save_samples
from patsynth_core.files import write_json
from patsynth_core.progress import note
from patsynth_core.storage import save_documents
from patsynth_experiment.generating import Batches, contexts, filter_context, write_corpus
from patsynth_gen.corpus import filter_supplied
from patsynth_gen.funnel import count_funnel
from patsynth_gen.settings import SuppliedSettings
from patsynth_readers import read_synthetic
from patsynth_readers.demo.recorded import located


def run(project: Project, generator: str) -> None:
    params = project.params
    experiment = open_experiment(project)
    prepared, settings = experiment.prepared, params.generators[generator]
    batches: Batches
    if isinstance(settings, SuppliedSettings):
        known = snapshot_vocabulary(project, prepared.taxonomy)
        rows = known.updated(
            read_synthetic(
                located(project.locate(settings.file)), params.data.read, known.spellings
            )
        )
        samples = filter_supplied(rows, filter_context(experiment))
        batches = {next(iter(prepared.real)): (samples, Counter())}
    else:
        batches = write_corpus(experiment, contexts(experiment, generator, settings))

    everything = [sample for samples, _ in batches.values() for sample in samples]
    save_samples(project, generator, everything)
    kept = (sample.document for sample in everything if sample.rejection is None)
    save_documents(project / paths.corpus(generator), kept)
    funnels = [
        count_funnel(
            *batch,
            generator=generator,
            ratio=ratio,
            real=prepared.real[ratio],
            taxonomy=prepared.taxonomy,
        )
        for ratio, batch in batches.items()
    ]
    write_json(project / paths.funnel(generator), [asdict(funnel) for funnel in funnels])
    for funnel in funnels:
        note(funnel.line())
