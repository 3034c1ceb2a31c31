"""An embedder tuned on the first ratio's training patents, for search and for classifiers."""

from patsynth.project import Project, paths
from patsynth.project.embedders import classifiers_using
from patsynth.project.store import open_experiment
from patsynth_core.embeddings import copy_embedder
from patsynth_core.errors import SettingsError
from patsynth_core.files import replacing
from patsynth_core.progress import note
from patsynth_core.rounds import FOLD
from patsynth_experiment.embedder_tuning import Tuner


def run(project: Project, name: str) -> None:
    params = project.params
    experiment = open_experiment(project)
    prepared, settings, ratio = experiment.prepared, params.embedders[name], params.grid.ratios[0]
    users = classifiers_using(project, name)
    if users and any(part.startswith(FOLD) for part in prepared.split.part_of.values()):
        raise SettingsError(
            f"{paths.PARAMS}: classifiers.{users[0]}.embedder is tuned on every fold, so "
            "cross-validation would score it on labels that it has seen. Give data.validation and "
            "data.test, or set split.cross_validate_below to 0."
        )
    corpus = experiment.corpus(next(iter(params.grid.generators), None), ratio)
    tuner = Tuner(settings, experiment, ratio, corpus)
    if not (tuned := tuner.folder(settings.tune_on)):
        raise SettingsError(
            f"Too few {settings.tune_on} pairs share a label to tune {name}. In {paths.PARAMS}, "
            f"change embedders.{name}.tune_on, or take {name} out of grid.tuned_embedders."
        )
    with replacing(project / paths.EMBEDDERS / name) as draft:
        copy_embedder(tuned, draft)
    pairs = len(tuner.pairs[settings.tune_on])
    note(f"{paths.EMBEDDERS / name} is tuned on {pairs:,} {settings.tune_on} pairs.")
