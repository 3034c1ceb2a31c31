"""Part of the grid at further seeds, enough for a rank test."""

from dataclasses import asdict, replace

from patsynth_eval.metrics import f1_by_seed
from patsynth_eval.statistics import paired_tests
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    REAL,
    Groups,
    count_cells,
    groups_at,
    summarise,
    train_groups,
    with_corpus,
)
from patsynth_experiment.studies.planning import Plan, places
from patsynth_experiment.study_result import Row, StudyResult, Table

TITLE = "More seeds"
METHOD = "The tests are two-sided, so with five seeds Wilcoxon's p is 0.0625 at the least."


def _widened(params: ExperimentSettings) -> ExperimentSettings:
    seeds = tuple(dict.fromkeys([*params.grid.seeds, *params.study_settings.more_seeds.seeds]))
    return params.model_copy(update={"grid": params.grid.model_copy(update={"seeds": seeds})})


def _groups(params: ExperimentSettings) -> Groups:
    return groups_at(
        places(params, params.study_settings.more_seeds), [REAL, with_corpus("corpus")]
    )


def plan(params: ExperimentSettings) -> Plan:
    return count_cells(_widened(params), _groups(params))


def run(study: StudyContext) -> StudyResult | None:
    study.params = _widened(study.params)
    groups = train_groups(study, _groups(study.params))
    if (result := summarise(study, groups, TITLE, METHOD)) is None:
        return None
    rows: list[Row] = []
    for real, added in groups:
        gains = f1_by_seed(study.truth, added.predicted) - f1_by_seed(study.truth, real.predicted)
        counts = {"seeds": len(gains), "seeds_ahead": int((gains > 0).sum())}
        rows.append(added.run.place | counts | asdict(paired_tests(gains)))
    tests = Table(
        name="tests", caption="Paired tests of the gain in micro F1, over seeds", rows=rows
    )
    return replace(result, tables=[*result.tables, tests])
