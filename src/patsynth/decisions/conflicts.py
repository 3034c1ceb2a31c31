"""Where two people's answers on a patent differ, and how well they agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import LoggedDecision
from patsynth_readers.phrases import counted

# How a decision is picked that only adds a label to an earlier one, or removes one.
AMENDED = "amended"


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Two people gave the `same` answer on so many of the `patents` that both judged.

    `kappa` is None if neither ever varied their answer, since chance then explains it all.
    """

    people: tuple[str, str]
    patents: int
    same: int
    kappa: float | None

    def sentence(self) -> str:
        kappa = "" if self.kappa is None else f" (kappa {self.kappa:.2f})"
        return (
            f"{' and '.join(self.people)} agree on {self.same:,} of the "
            f"{counted(self.patents, 'patent')} that both judged{kappa}."
        )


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


def agreements(decisions: Decisions) -> list[Agreement]:
    """The agreement of each two people who judged the same patents.

    Each person's latest answer counts, unless it only amended a decision or settled a conflict.
    """
    pairs = defaultdict(list)
    for answers in (each for each in decisions.answers.values() if len(each) > 1):
        latest: dict[str, LoggedDecision] = {}
        for each in answers:
            decision = each.decision
            if decision.labels is None:
                latest.pop(decision.by, None)
            elif decision.by and not decision.settles and decision.picked != AMENDED:
                latest[decision.by] = each
        for one, other in combinations(sorted(latest), 2):
            pairs[one, other].append((latest[one], latest[other]))
    return [_agreement(decisions, people, pairs[people]) for people in sorted(pairs)]


def _agreement(
    decisions: Decisions, people: tuple[str, str], pairs: Sequence[Sequence[LoggedDecision]]
) -> Agreement:
    """Kappa is 1 - observed / expected disagreement, each summed over the most specific labels.

    Where every answer is one label, or yes or no, that is Cohen's kappa.
    """
    history, same, observed = decisions.history, 0, 0
    first, second, unasked = Counter[str](), Counter[str](), Counter[str]()
    for pair in pairs:
        silent = {label for each in pair for label in history.unasked_in(each)}
        given = (
            tuple(x for x in history.labels_of(each) or () if x not in silent) for each in pair
        )
        one, other = (set(history.labels.most_specific(each)) for each in given)
        first.update(one)
        second.update(other)
        unasked.update(silent)
        same, observed = same + (one == other), observed + len(one ^ other)
    expected = sum(
        first[x] + second[x] - 2 * first[x] * second[x] / (len(pairs) - unasked[x])
        for x in first | second
    )
    kappa = 1 - observed / expected if expected else None
    return Agreement(people=people, patents=len(pairs), same=same, kappa=kappa)
