"""One classifier's training runs, for every arm and ratio."""

from patsynth.project import Project
from patsynth.project.store import open_experiment, save_results
from patsynth_experiment.grid import grid_runs, worth_training
from patsynth_experiment.training import train


def run(project: Project, classifier: str) -> None:
    params = project.params
    experiment = open_experiment(project)
    runs = [
        each
        for ratio in params.grid.ratios
        for each in grid_runs(params, classifier, ratio)
        if worth_training(experiment, each)
    ]
    save_results(
        project, classifier, train(experiment, runs, f"Training {classifier}", may_ship=True)
    )
