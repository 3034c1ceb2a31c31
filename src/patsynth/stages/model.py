"""The model that validation chose, fitted on every labelled patent of the user's own."""

from patsynth import project
from patsynth.project.params import Params
from patsynth.project.store import open_experiment
from patsynth_core.storage import load_documents
from patsynth_experiment.training import shipped_model
from patsynth_train.saving import save_model


def run(params: Params) -> None:
    labelled = load_documents(project.READ / "documents.jsonl")
    model, chosen, about = shipped_model(open_experiment(params), labelled)
    save_model(project.MODEL, model, params.classifiers[chosen.classifier], about)
