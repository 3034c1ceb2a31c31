"""Labels and descriptions that a model gave elsewhere, read from the user's files."""

from patsynth.decisions.snapshots import snapshot_vocabulary
from patsynth.project import Project
from patsynth.results.search import real_patents
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.consulting import sort_supplied
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_gen.describing import Description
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


def supplied_descriptions(project: Project, taxonomy: Taxonomy) -> list[Description]:
    if not (source := project.params.llm.described):
        return []
    known = snapshot_vocabulary(project, taxonomy)
    return [
        Description(label=label, text=each.description)
        for each in read_taxonomy(located(project.locate(source)))
        for label in known.given_now((each.id,))
        if each.description and label in taxonomy.column
    ]
