"""The model that validation chose, fitted on every labelled patent of the user's own."""

from patsynth.project import Project, paths
from patsynth.project.store import open_experiment
from patsynth_core.storage import load_documents
from patsynth_experiment.out_of_fold import with_random_patents
from patsynth_experiment.training import shipped_model
from patsynth_train.saving import save_model


def run(project: Project) -> None:
    params = project.params
    labelled = load_documents(project / paths.READ / "documents.jsonl")
    experiment = open_experiment(project)
    model, chosen, about = shipped_model(experiment, labelled)
    model.out_of_fold = with_random_patents(model, experiment)
    save_model(project / paths.MODEL, model, params.classifiers[chosen.classifier], about)
