"""The entry that a change in the review page makes, checked against what its sender saw."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

from patsynth.decisions.conflicts import AMENDED, is_conflict
from patsynth.decisions.current import Decisions
from patsynth.decisions.log import PAGE, Decision, Entry, Labels
from patsynth_core.errors import InputError


@dataclass(frozen=True, slots=True)
class Answer:
    """A patent's labels, or None to withdraw. `seen` is the log's length when it was shown."""

    labels: Labels | None
    seen: int


@dataclass(frozen=True, kw_only=True)
class Change:
    """What a person asks for, on the `card` or in the list. Its `id` becomes the entry's.

    `add` and `remove` change one `label` of whatever is decided by now, and of the answer only for
    an undecided patent. `keep` gives an answer up for another person's decision. `confirmed` is the
    log's length when they were shown the decisions that they agreed to replace or to keep.
    """

    id: str
    how: Literal["card", "keep", "set", "add", "remove"]
    picked: str
    label: str = ""
    confirmed: int | None = None


class WouldReplaceError(InputError):
    """A change would replace the decisions on `rows`, which its sender has not agreed to."""

    def __init__(self, rows: list[int]) -> None:
        super().__init__("This would replace other decisions.")
        self.rows = rows


def page_entry(
    decisions: Decisions, change: Change, answers: Mapping[int, Answer], by: str
) -> Entry:
    """Turn a change into decisions on the rows of `answers`.

    An answer counts as given when it was seen: it follows later edits of the taxonomy, and is
    silent on later labels.
    """
    table, history = decisions.table, decisions.history.labels
    changed_since, replaced = cache(partial(changed_families, decisions)), []
    made, given_up = dict[int, Decision](), list[Decision]()
    for row, answer in answers.items():
        labels = answer.labels and _in_todays_labels(decisions, answer.labels, answer.seen)
        current, picked = decisions.of(row), change.picked
        unasked, settles = history.newer_than(answer.seen), False
        if change.how == "keep":
            is_as_shown = table.family[row] not in changed_since(change.confirmed or 0)
            if is_as_shown and current and current.logged and current.logged.decision.by != by:
                own = Decision(patent=table.ref(current.row), labels=labels, picked=picked, by=by)
                own = replace(own, unasked=unasked, source=PAGE, stands=False)
                # The first counts in their agreement, and the second settles their conflict.
                given_up += [own, replace(own, labels=current.labels, settles=True)]
            continue
        if change.how in ("add", "remove"):
            if current:
                labels, unasked, picked = current.labels, current.unasked, AMENDED
            if labels is None:
                continue
            labels = _amended(decisions, labels, change)
            unasked = tuple(each for each in unasked if each != change.label)
            if current and history.are_same(labels, current.labels) and unasked == current.unasked:
                continue
        else:
            is_stale = table.family[row] in changed_since(max(answer.seen, change.confirmed or 0))
            has_agreed = change.how == "card" or change.confirmed is not None
            differs = not history.are_same(current.labels if current else None, labels)
            if differs and (is_stale or (current and not has_agreed)):
                replaced.append(row)
            is_as_shown = table.family[row] not in changed_since(answer.seen)
            settles = change.how == "card" and is_as_shown and is_conflict(decisions, row)
        for member in (row, *_replaced_with(decisions, row, labels)):
            if member == row or member not in answers:
                made[member] = Decision(
                    patent=table.ref(member),
                    labels=labels,
                    picked=picked,
                    by=by,
                    unasked=unasked,
                    source=PAGE,
                    settles=settles,
                )
    if replaced:
        raise WouldReplaceError(replaced)
    return Entry(id=change.id, action="page", decisions=[*made.values(), *given_up])


def changed_families(decisions: Decisions, since: int) -> set[int]:
    """The families that were decided, or had a decision undone, after the entry `since`."""
    history, table = decisions.history, decisions.table
    if since == len(history.entries):
        return set()
    since = since if since < len(history.entries) else 0  # Or it was counted in another log.
    rows = {row for row, some in decisions.answers.items() if any(x.entry > since for x in some)}
    undone = (each for entry in history.entries[since:] for each in entry.undoes if each <= since)
    found = (table.find(x.patent) for each in undone for x in history.entries[each - 1].decisions)
    return {int(table.family[row]) for row in (*rows, *found) if row is not None}


def _replaced_with(decisions: Decisions, row: int, labels: Labels | None) -> list[int]:
    """The members of a row's family that a decision on it also changes.

    The page shows a family as one card. So deciding it again also replaces the page's earlier
    decision on another member, and withdrawing takes back the decision that was shown.
    """
    if not (shown := decisions.of(row)):
        return []
    return [
        own.row
        for own in filter(None, map(decisions.own.get, decisions.table.members(row)))
        if (own is shown and labels is None)
        or (
            own.logged
            and own.logged.decision.source == PAGE
            and decisions.history.labels.are_same(own.labels, shown.labels)
        )
    ]


def _amended(decisions: Decisions, labels: Labels, change: Change) -> Labels:
    """Add the change's label, or remove it with those below it."""
    history = decisions.history.labels
    if change.label not in decisions.taxonomy.column:
        raise InputError("That label has been renamed or deleted since. Choose it again.")
    if change.how == "add":
        return history.most_specific((*labels, change.label))
    own = history.most_specific(labels)
    return tuple(each for each in own if change.label not in history.closed([each]))


def _in_todays_labels(decisions: Decisions, labels: Labels, seen: int) -> Labels:
    history = decisions.history.labels
    labels = history.current(history.follow(labels, seen))
    if any(label not in history.by_id for label in labels):
        raise InputError("One of these labels is not in the taxonomy. Choose the labels again.")
    return history.most_specific(labels)
