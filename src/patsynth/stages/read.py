"""The user's files, or the demo corpus, as documents."""

from collections.abc import Iterable

from patsynth import project
from patsynth.project.decisions.assembling import assemble
from patsynth.project.decisions.snapshots import snapshot_history
from patsynth.project.params import Params
from patsynth_core.documents import Document
from patsynth_core.files import write_json
from patsynth_core.memo import stable_seed
from patsynth_core.progress import note
from patsynth_core.storage import save_documents, save_taxonomy
from patsynth_readers import Inputs
from patsynth_readers.settings import DataSettings


def run(params: Params) -> None:
    data = params.data
    inputs = _demo(data) if data.is_demo else assemble(data, snapshot_history())

    def shuffled(documents: Iterable[Document]) -> list[Document]:
        return sorted(documents, key=lambda each: stable_seed(data.seed, each.text))

    # By delivery, so that patents added later leave the examples of earlier prompts in place.
    labelled = [document for file in inputs.labelled for document in shuffled(file)]
    write_json(project.READ / "batches.json", [len(file) for file in inputs.labelled])
    # The sample is drawn as if none of it had been labelled since, so that it stays the same.
    sample = shuffled([*inputs.unlabelled, *inputs.former_pool])[: data.max_unlabelled]
    former = {each.id for each in inputs.former_pool}
    save_documents(project.READ / "former_pool.jsonl", (x for x in sample if x.id in former))
    roles = {
        "documents": labelled,
        "validation": inputs.validation,
        "test": inputs.test,
        "unlabelled": [each for each in sample if each.id not in former],
    }
    for role, documents in roles.items():
        save_documents(project.READ / f"{role}.jsonl", documents)
    save_taxonomy(project.READ / "labels.json", inputs.taxonomy)
    write_json(project.NOTES, {"warnings": inputs.warnings, "demo": data.is_demo})
    counts = ", ".join(f"{len(each):,} {role}" for role, each in roles.items() if each)
    note(f"Read {len(inputs.taxonomy)} labels, and patents: {counts}.")
    for warning in inputs.warnings:
        note(f"Warning: {warning}")


def _demo(data: DataSettings) -> Inputs:
    from patsynth_readers.demo.corpus import demo_corpus

    corpus = demo_corpus(data.demo)
    return Inputs(
        taxonomy=corpus.taxonomy,
        labelled=[corpus.train],
        validation=corpus.validation,
        test=corpus.test,
        unlabelled=corpus.unlabelled,
        files=[],
        warnings=[],
    )
