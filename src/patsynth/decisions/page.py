"""The entry that a decision in the review page makes."""

from collections.abc import Mapping

from patsynth.decisions.current import Decisions
from patsynth.decisions.log import PAGE, Decision, Entry, Labels
from patsynth_core.errors import InputError


def page_entry(
    decisions: Decisions, chosen: Mapping[int, Labels | None], picked: str, by: str
) -> Entry:
    """Give each row its labels, or withdraw its decision where they are None.

    The page shows a family as one card. So deciding it again also replaces the page's earlier
    decision on another member, and withdrawing takes back the decision that was shown.
    """
    table, history = decisions.table, decisions.history.labels
    answers = {row: each and _in_todays_labels(decisions, each) for row, each in chosen.items()}
    for row, labels in list(answers.items()):
        if not (shown := decisions.of(row)):
            continue
        for own in filter(None, map(decisions.own.get, table.members(row))):
            is_from_page = own.logged and own.logged.decision.source == PAGE
            is_shown = is_from_page and history.are_same(own.labels, shown.labels)
            if is_shown or (own is shown and labels is None):
                answers.setdefault(own.row, labels)
    return Entry(
        action="page",
        decisions=[
            Decision(patent=table.ref(row), labels=labels, picked=picked, by=by, source=PAGE)
            for row, labels in answers.items()
        ],
    )


def _in_todays_labels(decisions: Decisions, labels: Labels) -> Labels:
    """Another command may have renamed a label that the page still shows."""
    history = decisions.history.labels
    for label in labels:
        if label not in history.by_id and not history.former.get(label):
            raise InputError(f"There is no label {label!r} now. Choose the labels again.")
    return history.most_specific(history.current(labels))
