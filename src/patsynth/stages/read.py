"""The user's files, or the demo corpus, as documents."""

from itertools import chain

from patsynth.decisions.snapshots import snapshot_decisions
from patsynth.decisions.training import input_warnings, run_sample, training_inputs
from patsynth.project import Project, paths
from patsynth_core.files import write_json
from patsynth_core.progress import note
from patsynth_core.storage import save_documents, save_taxonomy
from patsynth_readers.demo.corpus import demo_corpus


def run(project: Project) -> None:
    data, folder = project.params.data, project / paths.READ
    if data.is_demo:
        inputs, warnings = demo_corpus(data.demo), []
    else:
        decisions = snapshot_decisions(project)
        inputs = training_inputs(decisions)
        warnings = input_warnings(project, decisions, inputs)
    inputs = run_sample(inputs, data)
    roles = {
        "documents": list(chain(*inputs.labelled)),
        "validation": inputs.validation,
        "test": inputs.test,
        "unlabelled": inputs.unlabelled,
    }
    for role, documents in (roles | {"former_pool": inputs.former_pool}).items():
        save_documents(folder / f"{role}.jsonl", documents)
    write_json(folder / "batches.json", list(map(len, inputs.labelled)))
    save_taxonomy(folder / "labels.json", inputs.taxonomy)
    write_json(project / paths.NOTES, {"warnings": warnings, "demo": data.is_demo})
    counts = ", ".join(f"{len(each):,} {role}" for role, each in roles.items() if each)
    note(f"Read {len(inputs.taxonomy)} labels, and patents: {counts}.")
    for warning in warnings:
        note(f"Warning: {warning}")
