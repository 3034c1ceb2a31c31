"""The size of a run with studies, and what they will skip."""

from collections.abc import Iterator
from itertools import product

from patsynth_experiment.grid import grid_runs
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies import load_study


def overview(params: ExperimentSettings) -> Iterator[str]:
    grid = params.grid
    runs = (grid_runs(params, *each) for each in product(grid.classifiers, grid.ratios))
    cells = len(grid.seeds) * sum(len(list(each)) for each in runs)
    plans = {name: load_study(name).plan(params) for name in params.studies}
    more = sum(plan.cells for plan in plans.values())
    yield f"Cells to train: up to {cells + more:,} ({cells:,} in the grid, {more:,} in studies)."
    for name, plan in plans.items():
        yield from (f"Skipped in {name}: {reason}" for reason in plan.skipped)
