"""The released model: distilled from the project's, then measured itself."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from patsynth.project import Project, paths
from patsynth.project.embedders import tuned_entry
from patsynth.project.store import open_experiment
from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.progress import progress
from patsynth_core.storage import load_json
from patsynth_eval.metrics import score
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import training_rows
from patsynth_experiment.training import tested_models
from patsynth_train.distilling import distil
from patsynth_train.distilling.tokens import save_with_pretrained_tokens
from patsynth_train.model import Model
from patsynth_train.saving import load_model, save_model
from patsynth_train.settings import ClassifierSettings


class Distiller:
    def __init__(self, project: Project, experiment: Experiment, scratch: Path) -> None:
        self._project, self._experiment, self._scratch = project, experiment, scratch

    def settings(self, classifier: str) -> ClassifierSettings:
        """A classifier's, with the embedder that may be released."""
        params = self._experiment.params
        settings = params.classifiers[classifier]
        if not (entry := tuned_entry(self._project, settings.embedder)):
            return settings
        if not (folder := self._scratch / entry).exists():
            save_with_pretrained_tokens(settings.embedder, params.embedders[entry].model, folder)
        return settings.model_copy(update={"embedder": str(folder)})

    def distil(self, model: Model, classifier: str, generator: str | None, ratio: str) -> Model:
        prepared, settings = self._experiment.prepared, self.settings(classifier)
        known = {each.id for each in model.patents}
        patents = [*(each for each in prepared.split.documents if each.id in known), *prepared.pool]
        parts = {prepared.split.part_of.get(each) for each in known}
        corpus = self._experiment.corpus(generator, ratio)
        corpus += training_rows(self._experiment.store.model_labels(), prepared.split)
        added = [each for each in corpus if prepared.split.parts_behind(each) <= parts]
        embed = Embedder(settings.embedder, self._experiment.memo, quiet=True)
        return distil(model, settings, patents, added, embed)


def write_distilled_model(folder: Path, project: Project) -> dict[str, float] | None:
    """Returns its micro and macro F1 on the tested patents, if there are any."""
    experiment, about = (
        open_experiment(project),
        load_json(project / paths.MODEL / "model.json")["about"],
    )
    split, classifier = experiment.prepared.split, about["classifier"]
    with TemporaryDirectory(prefix="patsynth-") as scratch:
        distiller = Distiller(project, experiment, Path(scratch))
        own = load_model(project / paths.MODEL, experiment.memo)
        released = distiller.distil(own, classifier, about["generator"], about["ratio"])
        save_model(folder, released, distiller.settings(classifier), about)
        if not split.is_measured:
            return None
        if {each.id for each in own.patents}.isdisjoint(each.id for each in split.tested):
            predicted = _predicted(load_model(folder, experiment.memo), split.tested)
        else:
            predicted = _predicted_by_round(experiment, distiller)
    scored = split.scored(split.tested, own.taxonomy)
    scores = score(experiment.truth, (predicted & scored)[np.newaxis])
    return {"micro_f1": scores.micro_f1, "macro_f1": scores.macro_f1}


def _predicted(model: Model, patents: Sequence[Document]) -> Bools:
    return model.taxonomy.matrix([Document(id="", labels=x.labels) for x in model.stream(patents)])


def _predicted_by_round(experiment: Experiment, distiller: Distiller) -> Bools:
    """The shipped model has learned the tested patents, so each round's is distilled instead."""
    rounds = sum(bool(each.test) for each in experiment.prepared.split.rounds)
    predicted = []
    with progress("Measuring the released model", rounds) as advance:
        for model, run, tested in tested_models(experiment):
            released = distiller.distil(model, run.classifier, run.generator, run.ratio)
            predicted.append(_predicted(released, tested))
            advance(1)
    return np.concatenate(predicted)
