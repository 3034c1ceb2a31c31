"""Out-of-fold outputs for the randomly drawn patents that the shipped model learned from."""

from dataclasses import replace

import numpy as np

from patsynth_core.documents import Document, Picked
from patsynth_core.rounds import TEST, TRAIN
from patsynth_core.splits import SplitSettings
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.grid import shipped
from patsynth_experiment.training import sources_of, trainer_for
from patsynth_train.model import Model
from patsynth_train.out_of_fold import OutOfFoldScores

# A smaller fair sample gives no estimated counts.
SMALLEST_SAMPLE = 30


def with_random_patents(model: Model, experiment: Experiment) -> OutOfFoldScores | None:
    """The model's held-out outputs, and those that its random patents get from the other folds."""
    split, chosen = experiment.prepared.split, shipped(experiment).rounds[-1]
    drawn = [each for each in model.patents if each.picked == Picked.RANDOM]
    if experiment.store.is_tuned(experiment.params.classifiers[chosen.run.classifier].embedder):
        drawn = [each for each in drawn if split.part_of[each.id] != TRAIN]
    if not drawn or len(drawn) + len(split.supplied) < SMALLEST_SAMPLE:
        return model.out_of_fold
    # As one test part, the validation and test files stay out of every fit and leave the folds in.
    folds = split.own_folds(SplitSettings())
    parts = {each: folds.get(each, TEST) for each in split.part_of}
    trainer = replace(
        trainer_for(experiment, [chosen.run]),
        split=replace(split, part_of=parts),
        real=list(model.patents),
    )
    best = int(chosen.validation_ap.argmax())
    seed, weights = experiment.params.grid.seeds[best], chosen.weights[best].tolist()
    blocks = trainer.rows.blocks(sources_of(experiment, chosen.run), seed)
    by_fold: dict[str, list[Document]] = {}
    for each in drawn:
        by_fold.setdefault(folds[each.id], []).append(each)
    found = [model.out_of_fold] if model.out_of_fold else []
    for fold, patents in by_fold.items():
        fit = trainer.fit(blocks, weights, seed, frozenset({fold}), int(chosen.variant[best]))
        found.append(OutOfFoldScores.of(patents, fit.outputs(patents)[0]))
    digests, outputs = [x.digests for x in found], [x.outputs for x in found]
    return OutOfFoldScores(np.concatenate(digests), np.concatenate(outputs))
