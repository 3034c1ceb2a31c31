"""The released model: made from the project's, then measured itself."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from patsynth_train.distilling.queries import with_shared_queries
from patsynth_train.distilling.tokens import save_with_pretrained_tokens
from patsynth_train.model import Model
from patsynth_train.saving import copy_without_text, load_model, save_model
from patsynth_train.settings import ClassifierSettings


@dataclass(frozen=True)
class Publisher:
    """Turns a model into what a release may hold."""

    project: Project
    experiment: Experiment
    scratch: Path
    with_patents: bool

    def settings(self, classifier: str) -> ClassifierSettings:
        """A classifier's, with the embedder that may be released."""
        params = self.experiment.params
        settings = params.classifiers[classifier]
        if not (entry := tuned_entry(self.project, settings.embedder)):
            return settings
        if not (folder := self.scratch / entry).exists():
            save_with_pretrained_tokens(settings.embedder, params.embedders[entry].model, folder)
        return settings.model_copy(update={"embedder": str(folder)})

    def public(self, model: Model, classifier: str, generator: str | None, ratio: str) -> Model:
        prepared = self.experiment.prepared
        known = {each.id for each in model.patents}
        patents = [*(each for each in prepared.split.documents if each.id in known), *prepared.pool]
        if self.with_patents:
            return with_shared_queries(model, patents) if model.taxonomy.has_queries else model
        settings = self.settings(classifier)
        parts = {prepared.split.part_of.get(each) for each in known}
        corpus = self.experiment.corpus(generator, ratio)
        corpus += training_rows(self.experiment.store.model_labels(), prepared.split)
        added = [each for each in corpus if prepared.split.parts_behind(each) <= parts]
        embed = Embedder(settings.embedder, self.experiment.memo, quiet=True)
        return distil(model, settings, patents, added, embed)


def write_released_model(
    folder: Path, project: Project, *, with_patents: bool
) -> dict[str, float] | None:
    """Returns its micro and macro F1 on the tested patents, if there are any."""
    experiment, about = (
        open_experiment(project),
        load_json(project / paths.MODEL / "model.json")["about"],
    )
    split, classifier = experiment.prepared.split, about["classifier"]
    with TemporaryDirectory(prefix="patsynth-") as scratch:
        publisher = Publisher(project, experiment, Path(scratch), with_patents)
        own = load_model(project / paths.MODEL, experiment.memo)
        released = publisher.public(own, classifier, about["generator"], about["ratio"])
        if with_patents:
            copy_without_text(project / paths.MODEL, folder, released.taxonomy)
        else:
            save_model(folder, released, publisher.settings(classifier), about)
        if not split.is_measured:
            return None
        if with_patents and not own.taxonomy.has_queries:
            return dict(load_json(project / paths.METRICS)["best"])
        if {each.id for each in own.patents}.isdisjoint(each.id for each in split.tested):
            predicted = _predicted(load_model(folder, experiment.memo), split.tested)
        else:
            predicted = _predicted_by_round(experiment, publisher)
    scored = split.scored(split.tested, own.taxonomy)
    scores = score(experiment.truth, (predicted & scored)[np.newaxis])
    return {"micro_f1": scores.micro_f1, "macro_f1": scores.macro_f1}


def _predicted(model: Model, patents: Sequence[Document]) -> Bools:
    return model.taxonomy.matrix([Document(id="", labels=x.labels) for x in model.stream(patents)])


def _predicted_by_round(experiment: Experiment, publisher: Publisher) -> Bools:
    """The shipped model has learned the tested patents, so each round's is measured instead."""
    rounds = sum(bool(each.test) for each in experiment.prepared.split.rounds)
    predicted = []
    with progress("Measuring the released model", rounds) as advance:
        for model, run, tested in tested_models(experiment):
            released = publisher.public(model, run.classifier, run.generator, run.ratio)
            predicted.append(_predicted(released, tested))
            advance(1)
    return np.concatenate(predicted)
