"""The LLM writes labels' descriptions and queries, labels pool patents, and is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from patsynth.decisions.label_texts import SHEETS, save_texts
from patsynth.decisions.llm_answers import AnswerStore
from patsynth.decisions.llm_asker import Asker
from patsynth.decisions.snapshots import snapshot_history
from patsynth.project import Project, paths
from patsynth.project.store import open_experiment, save_records
from patsynth.stages.supplied import supplied_model_labels, supplied_texts
from patsynth_core.files import write_json
from patsynth_core.progress import note
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_experiment.consulting import Consultation
from patsynth_experiment.generating import engine_of
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.runs import DESCRIBE, LABEL_FIELDS
from patsynth_gen.describing import LabelText
from patsynth_gen.engines import MemoisedEngine
from patsynth_gen.labelling import TOO_LONG, fault_counts


def run(project: Project) -> None:
    params = project.params
    for path in (*paths.LLM_TEXTS.values(), paths.MODEL_LABELS, paths.LLM_ANSWERS):
        write_json(project / path, [])
    if not params.uses:
        return
    experiment = open_experiment(project)
    supplied, taxonomy = supplied_model_labels(project, experiment), experiment.prepared.taxonomy
    save_records(project / paths.MODEL_LABELS, supplied)
    for use, path in paths.LLM_TEXTS.items():
        save_records(project / path, supplied_texts(project, use, taxonomy))
    if not (params.llm.uses and params.consulted):
        return
    name, settings = params.consulted
    consultation, failed = Consultation(experiment, settings), list[bool]()
    store = AnswerStore(project, snapshot_history(project))
    with engine_of(experiment, name, settings) as engine:
        for use, edited in load_json(project / paths.EDITED_TEXTS).items():
            texts = _label_texts(consultation, engine, store, use, edited)
            save_records(
                project / paths.LLM_TEXTS[use], [*texts, *experiment.store.label_texts(use)]
            )
            _hand_over(project, use, texts, taxonomy)
            # A faulty query was asked for twice already, and stays out.
            failed += (use == DESCRIBE and not x.text and x.label not in edited for x in texts)
        asker = Asker(project, store, engine, settings, taxonomy, experiment)
        pool, (tested, held_out) = consultation.to_label(supplied), consultation.to_ask()
        labelled = list(map(ModelLabelled, pool, asker.answers(pool, asker.stored(pool))))
        answers = asker.answers(tested, asker.stored(tested, held_out), held_out)
        asked = list(map(ModelLabelled, tested, answers))
    save_records(project / paths.MODEL_LABELS, [*supplied, *labelled])
    save_records(project / paths.LLM_ANSWERS, asked)
    failed += (each.answer.fault not in (None, TOO_LONG) for each in (*labelled, *asked))
    write_json(project / paths.LLM_FAILURES, sum(failed))
    _say("pool", labelled)
    _say("held-out", asked)


def kept_texts(
    consultation: Consultation, engine: MemoisedEngine, store: AnswerStore, use: str
) -> tuple[dict[str, str], dict[str, LabelText]]:
    """Each label's digest of what it is asked apart from names, and the texts that still hold."""
    askers = {
        each.id: engine.key(consultation.text_request(use, alone, Taxonomy([alone])))
        for each in consultation.experiment.prepared.taxonomy
        for alone in [Label("", "", description=each.description)]
    }
    found = {label: store.texts.get((label, asker)) for label, asker in askers.items()}
    return askers, {label: replace(each, label=label) for label, each in found.items() if each}


def _label_texts(
    consultation: Consultation,
    engine: MemoisedEngine,
    store: AnswerStore,
    use: str,
    edited: Mapping[str, str],
) -> list[LabelText]:
    """The LLM's texts, which follow renames, and the user's edits. Neither is asked for again."""
    askers, kept = kept_texts(consultation, engine, store, use)
    wanted = [each.id for each in consultation.text_requests(use, edited)]
    new = consultation.label_texts(use, {*edited, *kept}, engine)
    store.add_texts([(askers[each.label], each) for each in new if each.text or use != DESCRIBE])
    kept |= {each.label: each for each in new}
    return [kept[x] for x in wanted] + [LabelText(label=x, text=text) for x, text in edited.items()]


def _hand_over(project: Project, use: str, texts: Sequence[LabelText], taxonomy: Taxonomy) -> None:
    """Put the texts into their sheet, for the user to edit."""
    if written := sum(bool(each.text) for each in texts):
        save_texts(project, use, texts, taxonomy)
    cost = ", after which the requests that show them are sent again" * (use == DESCRIBE)
    edit = f" You may edit {SHEETS[use]}{cost}." if written else ""
    if texts:
        note(f"{written:,} of {len(texts):,} labels got a {LABEL_FIELDS[use]}.{edit}")


def _say(kind: str, patents: Sequence[ModelLabelled]) -> None:
    if answers := [each.answer for each in patents]:
        usable = sum(not each.fault for each in answers)
        line = f"Model-labelled: {usable:,} of {len(answers):,} {kind} patents."
        if faults := fault_counts(answers):
            line += f" No usable answer: {faults}."
        if strays := sum(each.strays for each in answers):
            line += f" Labels outside the taxonomy, left out: {strays:,}."
        note(line)
