"""Writing a generator's samples, for the stage, the preview and the studies."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from patsynth import project
from patsynth.split_files import Prepared
from patsynth_core.documents import SyntheticDocument
from patsynth_core.embeddings import Embedder
from patsynth_core.files import write_json_lines
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_core.settings.generators import GeneratorSettings
from patsynth_core.settings.params import Params
from patsynth_core.storage import document_row, row_document
from patsynth_gen.briefs import Context
from patsynth_gen.corpus import generate_corpus
from patsynth_gen.engines import open_engine
from patsynth_gen.filters.standard import Standard
from patsynth_gen.prompts import Templates
from patsynth_gen.samples import Sample

# The samples and each label's shortfall, by ratio.
Batches = dict[str, tuple[list[Sample], Counter[str]]]


def filter_standard(params: Params, prepared: Prepared) -> Standard:
    return Standard(
        settings=params.filters,
        taxonomy=prepared.taxonomy,
        split=prepared.split,
        pool=prepared.pool,
    )


def contexts(
    generator: str, settings: GeneratorSettings, prepared: Prepared, memo: Memo
) -> list[Context]:
    """One for each ratio, since a prompt may show only patents that are trained on."""
    return [
        Context(
            generator=generator,
            settings=settings,
            ratio=ratio,
            taxonomy=prepared.taxonomy,
            real=real,
            pool=prepared.pool,
            templates=Templates(project.PROMPTS),
            embed=Embedder(settings.embedder, memo),
        )
        for ratio, real in prepared.real.items()
    ]


def write_corpus(
    generator: str, settings: GeneratorSettings, params: Params, prepared: Prepared
) -> Batches:
    memo, standard = Memo(project.memo_path()), filter_standard(params, prepared)
    engine = open_engine(settings, memo, params.executor)
    with memo.turn_with(settings.model), closing(engine):
        batches = {
            context.ratio: generate_corpus(context, engine, standard)
            for context in contexts(generator, settings, prepared, memo)
        }
    usage = engine.usage
    cost = f", costing {usage.cost:.2f}" if settings.has_prices else ""
    note(
        f"{generator}: {usage.requests:,} new replies ({usage.completion_tokens:,} tokens in "
        f"{usage.seconds:.0f} s{cost}) and {usage.remembered_requests:,} from the memo"
    )
    return batches


def save_raw(generator: str, samples: Iterable[Sample]) -> None:
    raw = (
        document_row(sample.document) | {"rejected": sample.rejection, "reply": sample.reply}
        for sample in samples
    )
    write_json_lines(project.RAW / f"{generator}.jsonl", raw)


def load_raw(generator: str) -> list[SyntheticDocument]:
    """Every sample, kept or not."""
    with (project.RAW / f"{generator}.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    for row in rows:
        del row["rejected"], row["reply"]
    return [each for each in map(row_document, rows) if isinstance(each, SyntheticDocument)]
