"""Whether the gain rests on label names or on closeness to the test patents."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from patsynth_eval.leakage import LabelNames
from patsynth_eval.significance import Comparison, compare
from patsynth_experiment.results import Result
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    DRAWS,
    POINTS,
    added_rows,
    count_cells,
    gain_over,
    train_groups,
)
from patsynth_experiment.studies.leakage import audits, checks
from patsynth_experiment.studies.planning import Plan, places
from patsynth_experiment.study_result import Row, StudyResult, Table

TITLE = "Leakage audit"
METHOD = (
    "Each gain is over real only, masked too where names are masked. The two rows on label levels "
    "are in macro F1. The share retained is a ratio of two noisy gains: read it with the intervals."
)
ALL_LABELS, FINE_LABELS = "all labels (macro)", "fine labels only (macro)"
SHORTCUT_BELOW = 0.5

# Each check's gain, and the name of the check whose gain it retains a share of.
Gains = dict[str, tuple[Comparison, str]]


def plan(params: ExperimentSettings) -> Plan:
    wanted = places(params, params.study_settings.leakage)
    skipped = dict.fromkeys(filter(None, (checks.prompt_obstacle(params, each) for each in wanted)))
    return count_cells(params, checks.groups(params, None), list(skipped))


def _gains(study: StudyContext, results: Sequence[Result]) -> Gains:
    real, masked_real, *others = results
    gains = {}
    for each in others:
        if added_rows(study, each.run) or each.run.name in checks.DROPPING:
            reference = masked_real if each.run.view else real
            gains[each.run.name] = (
                gain_over(study, reference.predicted, each.predicted),
                checks.AS_IS,
            )
    taxonomy = study.prepared.taxonomy
    if len(taxonomy.leaves) == len(taxonomy):
        study.skip("Fine labels: the taxonomy has one level.")
        return gains
    for name, labels in ((ALL_LABELS, taxonomy.ids), (FINE_LABELS, taxonomy.leaves)):
        columns = [taxonomy.column[label] for label in labels]
        truth, before, after = (
            each[..., columns] for each in (study.truth, real.predicted, others[0].predicted)
        )
        gain = compare(truth, before, after, study.families, "macro_f1", draws=DRAWS)
        gains[name] = gain, ALL_LABELS
    return gains


def _retained(gains: Gains, name: str) -> float | None:
    gain, whole = gains[name]
    return gain.gain / gains[whole][0].gain if gains[whole][0].gain > 0 else None


def _rows(run: TrainingRun, gains: Gains) -> Iterator[Row]:
    for name, (gain, _) in gains.items():
        retained = _retained(gains, name)
        yield {"variant": name, **run.place, **asdict(gain), "retained": retained}


def _shortcuts(gains: Gains) -> dict[str, float]:
    """Dropping rows also shrinks the corpus, so a loss there is no proof of a name shortcut."""
    shares = {name: _retained(gains, name) for name in (checks.MASKED, checks.FAR_FROM_TEST)}
    if gains[checks.AS_IS][0].verdict != "helped":
        return {}
    known = {name: share for name, share in shares.items() if share is not None}
    return {name: share for name, share in known.items() if share < SHORTCUT_BELOW}


def _finding(gains: dict[TrainingRun, Gains]) -> str:
    for run, own in gains.items():
        for name, share in _shortcuts(own).items():
            return (
                f"Shortcut found: with {run.condition}, the check “{name}” retains only "
                f"{max(0, share):.0%} of the gain over real only."
            )
    clear = {run: own for run, own in gains.items() if own[checks.AS_IS][0].verdict == "helped"}
    if not clear:
        return "No corpus has a clear gain over real only, so there is none for a leak to explain."
    run, own = next(iter(clear.items()))
    return (
        f"No shortcut found. With {run.condition}, the gain over real only is "
        f"{own[checks.AS_IS][0].gain:+.3f}; {_retained(own, checks.MASKED):.0%} of it remains with "
        f"label names masked, and {_retained(own, checks.FAR_FROM_TEST):.0%} without the rows near "
        "a test patent."
    )


def run(study: StudyContext) -> StudyResult | None:
    names = LabelNames(study.prepared.taxonomy)
    if not (results := train_groups(study, checks.groups(study.params, names))):
        return None
    gains = {own[0].run: _gains(study, own) for own in results}
    rows = [row for run, own in gains.items() for row in _rows(run, own)]
    caption = "The gain under each check, and the share of it that is retained"
    return StudyResult(
        title=TITLE,
        finding=_finding(gains),
        method=METHOD,
        tables=[
            Table(name="checks", caption=caption, rows=rows, chart=POINTS),
            audits.keywords(study, results, names),
            audits.neighbours(study, results),
        ],
    )
