"""The LLM describes labels, labels pool patents, and answers for held-out ones."""

from collections.abc import Sequence

from patsynth.decisions.descriptions import save_descriptions
from patsynth.project import Project, paths
from patsynth.project.store import (
    open_experiment,
    save_records,
)
from patsynth.stages.supplied import supplied_descriptions, supplied_model_labels
from patsynth_core.files import write_json
from patsynth_core.progress import note
from patsynth_core.storage import load_json
from patsynth_experiment.consulting import Consultation
from patsynth_experiment.generating import engine_of
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_gen.labelling import TOO_LONG, fault_counts


def run(project: Project) -> None:
    params = project.params
    for path in (paths.LLM_DESCRIPTIONS, paths.MODEL_LABELS, paths.LLM_ANSWERS):
        write_json(project / path, [])
    if not params.uses:
        return
    experiment = open_experiment(project)
    supplied = supplied_model_labels(project, experiment)
    save_records(project / paths.MODEL_LABELS, supplied)
    described = supplied_descriptions(project, experiment.prepared.taxonomy)
    save_records(project / paths.LLM_DESCRIPTIONS, described)
    if not (params.llm.uses and params.consulted):
        return
    name, settings = params.consulted
    consultation, taxonomy = Consultation(experiment, settings), experiment.prepared.taxonomy
    edited = load_json(project / paths.EDITED_DESCRIPTIONS)
    with engine_of(experiment, name, settings) as engine:
        descriptions = consultation.descriptions(edited, engine)
        save_records(project / paths.LLM_DESCRIPTIONS, [*descriptions, *described])
        if written := sum(bool(each.text) for each in descriptions):
            save_descriptions(project, descriptions, taxonomy)
            note(
                f"{written:,} labels are described. You may edit {paths.DESCRIPTIONS}, after "
                "which the requests that show the descriptions are sent again."
            )
        labeller = consultation.labeller(experiment.described)
        pool, (tested, held_out) = consultation.to_label(supplied), consultation.to_ask()
        labelled = list(map(ModelLabelled, pool, labeller.label(pool, engine)))
        asked = list(map(ModelLabelled, tested, labeller.label(tested, engine, held_out)))
    save_records(project / paths.MODEL_LABELS, [*supplied, *labelled])
    save_records(project / paths.LLM_ANSWERS, asked)
    failed = [each.answer.fault not in (None, TOO_LONG) for each in (*labelled, *asked)]
    failed += (not each.text and each.label not in edited for each in descriptions)
    write_json(project / paths.LLM_FAILURES, sum(failed))
    _say("pool", labelled)
    _say("held-out", asked)


def _say(kind: str, patents: Sequence[ModelLabelled]) -> None:
    if answers := [each.answer for each in patents]:
        usable = sum(not each.fault for each in answers)
        line = f"Model-labelled: {usable:,} of {len(answers):,} {kind} patents."
        if faults := fault_counts(answers):
            line += f" No usable answer: {faults}."
        if strays := sum(each.strays for each in answers):
            line += f" Labels outside the taxonomy, left out: {strays:,}."
        note(line)
