"""The grid's training runs, their results, and the one that is shipped."""

from collections.abc import Iterator
from dataclasses import replace

from patsynth_core.errors import SettingsError
from patsynth_experiment.arms import ARMS, TOGETHER, Arm
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.results import Result
from patsynth_experiment.runs import ALL_STRATEGIES, TrainingRun
from patsynth_experiment.selection import select_arms, select_shipped
from patsynth_experiment.settings import ExperimentSettings


def check_controls(params: ExperimentSettings) -> None:
    known = [arm.name for arm in ARMS if arm.optional and not arm.uses_llm]
    for name, classifier in params.classifiers.items():
        if unknown := [each for each in classifier.controls if each not in known]:
            raise SettingsError(
                f"classifiers.{name}.controls names {unknown[0]}, but takes only {', '.join(known)}"
            )


def grid_runs(params: ExperimentSettings, classifier: str, ratio: str) -> Iterator[TrainingRun]:
    """Each arm's runs: one, or one for each corpus, by strategy and whole."""
    wanted = {*params.classifiers[classifier].controls, *params.uses}
    corpora = list(_corpora(params))

    def places(arm: Arm) -> list[tuple[str, str]] | list[tuple[None, None]]:
        return corpora if any(each.per_corpus for each in arm.sources) else [(None, None)]

    arms = [arm for arm in ARMS if places(arm) and (arm.name in wanted or not arm.optional)]
    if len(uses := [arm for arm in arms if arm.uses_llm]) > 1:
        arms.append(Arm(TOGETHER, tuple(each for arm in uses for each in arm.sources)))
    for arm in arms:
        for generator, strategy in places(arm):
            yield TrainingRun(arm.name, arm.sources, classifier, ratio, generator, strategy)


def _corpora(params: ExperimentSettings) -> Iterator[tuple[str, str]]:
    for generator in params.grid.generators:
        parts = params.strategies(generator)
        yield from ((generator, part) for part in parts + [ALL_STRATEGIES] * (len(parts) > 1))


def worth_training(experiment: Experiment, run: TrainingRun) -> bool:
    """Whether a run of the grid adds anything: all its sources, or two of the uses together."""
    filled = sum(not experiment.is_empty(source, run) for source in run.sources)
    return filled > 1 if run.name == TOGETHER else filled == len(run.sources)


def grid_results(experiment: Experiment, ratio: str) -> list[Result]:
    params, results = experiment.params, []
    for run in (x for name in params.grid.classifiers for x in grid_runs(params, name, ratio)):
        if run.name == TOGETHER:
            filled = tuple(each for each in run.sources if not experiment.is_empty(each, run))
            run = replace(run, sources=filled)
        results.append(experiment.store.result(run))
    return list(filter(None, results))


def shipped(experiment: Experiment) -> Result:
    """What the shipping rule chooses in each round."""
    prepared, grid = experiment.prepared, experiment.params.grid
    arms = select_arms(grid_results(experiment, grid.ratios[0]))
    return select_shipped(arms, prepared.split, prepared.taxonomy, grid.metric)
