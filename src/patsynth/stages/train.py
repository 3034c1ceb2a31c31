"""One classifier's training runs, for every arm and ratio."""

from patsynth.project.params import Params
from patsynth.project.store import open_experiment, save_results
from patsynth_experiment.arms import grid_runs
from patsynth_experiment.training import train


def run(params: Params, classifier: str) -> None:
    experiment = open_experiment(params)
    runs = [
        each
        for ratio in params.grid.ratios
        for each in grid_runs(params, classifier, ratio)
        if experiment.worth_training(each)
    ]
    save_results(classifier, train(experiment, runs, f"Training {classifier}", may_ship=True))
