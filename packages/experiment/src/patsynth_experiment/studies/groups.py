"""The common form of a study: groups of training runs, each compared with its first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_eval.metrics import f1_by_seed, f1_by_seed_and_label
from patsynth_eval.significance import Comparison, compare
from patsynth_experiment.results import Result
from patsynth_experiment.runs import TrainingRun, View
from patsynth_experiment.selection import select
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import WRITTEN
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.planning import NO_CORPUS, Plan
from patsynth_experiment.study_result import Chart, Row, StudyResult, Table
from patsynth_experiment.training import train

DRAWS = 2000
POINTS = Chart(
    kind="points",
    x="variant",
    y="gain",
    low="gain_low",
    high="gain_high",
    series=("generator", "strategy"),
    panels=("classifier", "ratio"),
)
BY_SHARE = replace(POINTS, kind="line", x="share")
IN_WORDS = {"helped": "a clear gain", "hurt": "a clear loss", "inconclusive": "no clear difference"}
REAL = TrainingRun("real only")

Groups = list[list[TrainingRun]]


def with_corpus(
    name: str,
    rows: Callable[[StudyContext, TrainingRun], Sequence[Document]] | None = None,
    view: View | None = None,
) -> TrainingRun:
    """A run that adds the corpus, or `rows` in its place."""
    return TrainingRun(name, (replace(WRITTEN, rows=rows or WRITTEN.rows),), view=view)


def groups_at(places: Iterable[TrainingRun], runs: Sequence[TrainingRun]) -> Groups:
    return [[run.at(place) for run in runs] for place in places]


def count_cells(params: ExperimentSettings, groups: Groups, skipped: Sequence[str] = ()) -> Plan:
    if not groups:
        return Plan.nothing(*(skipped or [NO_CORPUS]))
    return Plan(len(params.grid.seeds) * sum(map(len, groups)), skipped)


def train_groups(study: StudyContext, groups: Groups) -> list[list[Result]]:
    kept = []
    for group in groups:
        if group[0].generator and study.is_empty(WRITTEN, group[0]):
            study.skip(f"The filters left no rows for {group[0].condition}.")
        else:
            kept.append(group)
    results = train(study, [run for group in kept for run in group], f"Training for {study.name}")
    return [[next(results) for _ in group] for group in kept]


def added_rows(study: StudyContext, run: TrainingRun) -> int:
    return sum(len(study.rows(source, run)) for source in run.sources)


def gain_over(study: StudyContext, before: Bools, after: Bools) -> Comparison:
    metric = study.params.grid.metric
    return compare(study.truth, before, after, study.families, metric, draws=DRAWS)


def _row(study: StudyContext, result: Result, reference: Result, chart: Chart) -> Row:
    run, micro = result.run, f1_by_seed(study.truth, result.predicted)
    share = run.sources[-1].share if run.sources else 0.0
    return {
        "variant": run.name,
        **run.place,
        **({"share": share} if chart is BY_SHARE else {"rows": added_rows(study, run)}),
        "validation_f1": result.validation_f1,
        "micro_f1": float(micro.mean()),
        "seed_spread": float(micro.std()),
        "macro_f1": float(f1_by_seed_and_label(study.truth, result.predicted).mean()),
        **asdict(gain_over(study, reference.predicted, result.predicted)),
        "collapsed_seeds": result.collapses or None,
    }


def _finding(study: StudyContext, groups: Sequence[Sequence[Result]]) -> str:
    reference, *others = groups[0]
    winner, metric = select(others), study.params.grid.metric.replace("_f1", " F1")
    change = gain_over(study, reference.predicted, winner.predicted)
    finding = (
        f"Against “{reference.run.name}”, the best alternative on validation is "
        f"“{winner.run.name}”, and test {metric} changes by {change.gain:+.3f} "
        f"({change.gain_low:+.3f} to {change.gain_high:+.3f}): {IN_WORDS[change.verdict]}."
    )
    if len(groups) == 1:
        return finding
    wins = sum(select(group).run is not group[0].run for group in groups)
    return (
        f"{finding} That is with {reference.run.condition}. An alternative wins on validation in "
        f"{wins} of {len(groups)} conditions."
    )


def summarise(
    study: StudyContext,
    groups: Sequence[Sequence[Result]],
    title: str,
    method: str,
    chart: Chart = POINTS,
) -> StudyResult | None:
    if not groups:
        return None
    rows = [_row(study, each, group[0], chart) for group in groups for each in group]
    caption = f"Each variant on test, and its gain over “{rows[0]['variant']}” with a 95% interval"
    table = Table(name="variants", caption=caption, rows=rows, chart=chart)
    return StudyResult(title=title, finding=_finding(study, groups), method=method, tables=[table])


@dataclass(frozen=True)
class GroupStudy:
    """A study that trains its `groups` and tables them. `skipped` says what it cannot cover."""

    TITLE: str
    method: str
    groups: Callable[[ExperimentSettings], Groups]
    chart: Chart = POINTS
    skipped: Callable[[ExperimentSettings], Sequence[str]] = lambda _: ()

    def plan(self, params: ExperimentSettings) -> Plan:
        return count_cells(params, self.groups(params), self.skipped(params))

    def run(self, study: StudyContext) -> StudyResult | None:
        results = train_groups(study, self.groups(study.params))
        return summarise(study, results, self.TITLE, self.method, self.chart)
