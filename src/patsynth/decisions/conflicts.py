"""Where two people's answers on a patent differ."""

from itertools import combinations

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import LoggedDecision


def answers_by_person(decisions: Decisions, row: int) -> dict[str, LoggedDecision]:
    """Each person's latest answer on a patent, since it was last withdrawn or settled."""
    latest: dict[str, LoggedDecision] = {}
    for each in decisions.answers.get(row, ()):
        decision = each.decision
        if decision.settles or (decision.labels is None and decision.stands):
            latest.clear()
        if decision.by and decision.labels is not None:
            latest[decision.by] = each
    return latest


def is_conflict(decisions: Decisions, row: int) -> bool:
    """Whether two people differ on a label that both were asked about."""
    history = decisions.history

    def differ(*pair: LoggedDecision) -> bool:
        one, other = (history.labels.closed(history.labels_of(each) or ()) for each in pair)
        return bool((one ^ other).difference(*map(history.unasked_in, pair)))

    return any(differ(*x) for x in combinations(answers_by_person(decisions, row).values(), 2))


def conflicts(decisions: Decisions) -> list[int]:
    return [
        row
        for row, answers in decisions.answers.items()
        if len(answers) > 1 and is_conflict(decisions, row)
    ]
