"""Whether the gain rests on label names or on closeness to the test patents."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from patsynth.studies.lab import Lab
from patsynth.studies.leakage import audits, checks
from patsynth.studies.planning import Condition, Plan, conditions
from patsynth.studies.variants import DRAWS, POINTS, Outcome, count_cells, gain_over, train
from patsynth_core.settings.params import Params
from patsynth_core.study_result import Row, StudyResult, Table
from patsynth_eval.leakage import LabelNames
from patsynth_eval.significance import Comparison, compare

TITLE = "Leakage audit"
METHOD = (
    "Each gain is over real only, masked too where names are masked. The two rows on label levels "
    "are in macro F1. The share retained is a ratio of two noisy gains: read it with the intervals."
)
ALL_LABELS, FINE_LABELS = "all labels (macro)", "fine labels only (macro)"
SHORTCUT_BELOW = 0.5

# Each check's gain, and the name of the check whose gain it retains a share of.
Gains = dict[str, tuple[Comparison, str]]


def plan(params: Params) -> Plan:
    wanted = conditions(params, params.study_settings.leakage)
    skipped = dict.fromkeys(filter(None, (checks.prompt_obstacle(params, each) for each in wanted)))
    return count_cells(params, checks.variants(params, None), list(skipped))


def _gains(lab: Lab, outcomes: Sequence[Outcome]) -> Gains:
    real, masked_real, *others = outcomes
    gains = {}
    for each in others:
        if each.corpus_rows or each.variant.name in checks.DROPPING:
            reference = masked_real if each.variant.view else real
            gains[each.variant.name] = (
                gain_over(lab, reference.predicted, each.predicted),
                checks.AS_IS,
            )
    taxonomy = lab.prepared.taxonomy
    if len(taxonomy.leaves) == len(taxonomy):
        lab.skip("Fine labels: the taxonomy has one level.")
        return gains
    for name, labels in ((ALL_LABELS, taxonomy.ids), (FINE_LABELS, taxonomy.leaves)):
        columns = [taxonomy.column[label] for label in labels]
        truth, before, after = (
            each[..., columns] for each in (lab.truth, real.predicted, others[0].predicted)
        )
        gain = compare(truth, before, after, lab.families, "macro_f1", draws=DRAWS)
        gains[name] = gain, ALL_LABELS
    return gains


def _retained(gains: Gains, name: str) -> float | None:
    gain, whole = gains[name]
    return gain.gain / gains[whole][0].gain if gains[whole][0].gain > 0 else None


def _rows(condition: Condition, gains: Gains) -> Iterator[Row]:
    for name, (gain, _) in gains.items():
        retained = _retained(gains, name)
        yield {"variant": name, **asdict(condition), **asdict(gain), "retained": retained}


def _shortcuts(gains: Gains) -> dict[str, float]:
    """Dropping rows also shrinks the corpus, so a loss there is no proof of a name shortcut."""
    shares = {name: _retained(gains, name) for name in (checks.MASKED, checks.FAR_FROM_TEST)}
    if gains[checks.AS_IS][0].verdict != "helped":
        return {}
    known = {name: share for name, share in shares.items() if share is not None}
    return {name: share for name, share in known.items() if share < SHORTCUT_BELOW}


def _finding(gains: dict[Condition, Gains]) -> str:
    for condition, own in gains.items():
        for name, share in _shortcuts(own).items():
            return (
                f"Shortcut found: with {condition}, the check “{name}” retains only "
                f"{max(0, share):.0%} of the gain over real only."
            )
    clear = {place: own for place, own in gains.items() if own[checks.AS_IS][0].verdict == "helped"}
    if not clear:
        return "No corpus has a clear gain over real only, so there is none for a leak to explain."
    condition, own = next(iter(clear.items()))
    return (
        f"No shortcut found. With {condition}, the gain over real only is "
        f"{own[checks.AS_IS][0].gain:+.3f}; {_retained(own, checks.MASKED):.0%} of it remains with "
        f"label names masked, and {_retained(own, checks.FAR_FROM_TEST):.0%} without the rows near "
        "a test patent."
    )


def run(lab: Lab) -> StudyResult | None:
    names = LabelNames(lab.prepared.taxonomy)
    if not (outcomes := train(lab, checks.variants(lab.params, names))):
        return None
    gains = {condition: _gains(lab, own) for condition, own in outcomes.items()}
    rows = [row for condition, own in gains.items() for row in _rows(condition, own)]
    caption = "The gain under each check, and the share of it that is retained"
    return StudyResult(
        title=TITLE,
        finding=_finding(gains),
        method=METHOD,
        tables=[
            Table(name="checks", caption=caption, rows=rows, chart=POINTS),
            audits.keywords(lab, outcomes, names),
            audits.neighbours(lab, outcomes),
        ],
    )
