"""One generator's corpus: written or supplied, then filtered."""

from collections import Counter
from dataclasses import asdict

from patsynth import project
from patsynth.generating import Batches, filter_standard, save_raw, write_corpus
from patsynth.split_files import load_prepared
from patsynth_core.files import write_json
from patsynth_core.progress import note
from patsynth_core.readers import read_synthetic
from patsynth_core.settings.generators import SuppliedSettings
from patsynth_core.settings.params import Params
from patsynth_core.storage import save_documents
from patsynth_gen.corpus import filter_supplied
from patsynth_gen.counting import count_funnel


def run(params: Params, generator: str) -> None:
    prepared, settings = load_prepared(), params.generators[generator]
    batches: Batches
    if isinstance(settings, SuppliedSettings):
        rows = read_synthetic(settings.file, params.data.read, prepared.taxonomy)
        samples = filter_supplied(rows, filter_standard(params, prepared))
        batches = {next(iter(prepared.real)): (samples, Counter())}
    else:
        batches = write_corpus(generator, settings, params, prepared)

    everything = [sample for samples, _ in batches.values() for sample in samples]
    save_raw(generator, everything)
    kept = (sample.document for sample in everything if sample.rejection is None)
    save_documents(project.corpus_path(generator), kept)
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
    write_json(project.funnel_path(generator), [asdict(funnel) for funnel in funnels])
    for funnel in funnels:
        note(funnel.line())
