"""Labels, descriptions and queries that a model gave elsewhere, read from the user's files."""

from patsynth.decisions.snapshots import snapshot_vocabulary
from patsynth.project import Project
from patsynth.results.search import real_patents
from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_core.queries import check_queries
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.consulting import sort_supplied
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.runs import LABEL_FIELDS
from patsynth_gen.describing import LabelText
from patsynth_readers import read_taxonomy
from patsynth_readers.demo.recorded import is_recorded, located
from patsynth_readers.model_labels import read_model_labels


def supplied_model_labels(project: Project, experiment: Experiment) -> list[ModelLabelled]:
    if not (source := project.params.llm.model_labelled):
        return []
    labels, known = (
        snapshot_vocabulary(project, experiment.prepared.taxonomy),
        real_patents(project),
    )
    patents, warnings = read_model_labels(
        located(project.locate(source)), project.params.data.read, labels.spellings, known
    )
    # The recorded labels cover the whole demo, of which `data.demo` may take a part.
    for warning in () if is_recorded(source) else warnings:
        note(f"Warning: {warning}")
    return sort_supplied(experiment, labels.updated(patents))


def supplied_texts(project: Project, use: str, taxonomy: Taxonomy) -> list[LabelText]:
    """The descriptions or queries of a taxonomy file that a model filled in."""
    if not (source := project.params.supplied_answers.get(use)):
        return []
    known, supplied = (
        snapshot_vocabulary(project, taxonomy),
        read_taxonomy(located(project.locate(source))),
    )
    check_queries(supplied, source)
    if not any(getattr(each, LABEL_FIELDS[use]) for each in supplied):
        raise InputError(f"{source} gives no label a {LABEL_FIELDS[use]}. Add that column.")
    return [
        LabelText(label=label, text=text)
        for each in supplied
        for label in known.given_now((each.id,))
        if (text := getattr(each, LABEL_FIELDS[use])) and label in taxonomy.column
    ]
