"""The list of patents: searched, filtered and put in order."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from patsynth.review import views
from patsynth.review.ledger import Ledger
from patsynth.review.session import Session
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_train.review import hardest

MOST_AT_ONCE = 5000
UNSURE_SHARE = 0.1


class Query(BaseModel):
    """`label` is a person's where there is a decision, and else a suggested one."""

    text: str = Field("", max_length=500)
    label: str = ""
    who: Literal["anyone", "person", "classifier"] = "anyone"
    only: Literal["all", "unsure", "doubted", "no_label", "off_topic", "skipped", "unasked"] = "all"
    order: Literal["file", "doubt", "likeliest", "recent"] = "file"
    start: int = Field(0, ge=0)
    count: int = Field(50, ge=1, le=MOST_AT_ONCE)


def find(session: Session, query: Query) -> views.Json:
    """`waiting` means that the answer needs what the learner has not worked out yet."""
    with session.current() as ledger:
        if query.only == "doubted" and not session.wants_objections:
            session.wants_objections = True
            session.changed.set()
        rows = ledger.patents.search(query.text)
        rows = rows[(_by_label(session, ledger, query) & _only(session, ledger, query))[rows]]
        if query.who != "anyone":
            rows = rows[ledger.is_decided()[rows] == (query.who == "person")]
        rows = rows[np.argsort(-_ranks(session, ledger, query)[rows], kind="stable")]
        shown = rows[query.start : query.start + query.count].tolist()
        needs_learning = query.only in ("unsure", "off_topic") and not session.learned
        return {
            "total": len(rows),
            "rows": [views.summary(session, ledger, row) for row in shown],
            "waiting": needs_learning or (query.only == "doubted" and session.objections is None),
        }


def _marks(ledger: Ledger, rows: list[int] | Integers) -> Bools:
    marks = np.zeros(len(ledger.patents), dtype=bool)
    marks[rows] = True
    return marks


def _by_label(session: Session, ledger: Ledger, query: Query) -> Bools:
    label, learned = query.label, session.learned
    if not label or query.only == "unasked":
        return ~_marks(ledger, [])
    closed = ledger.history.labels.closed
    having = {each for each in set(ledger.decided.values()) if label in closed(each)}
    marks = _marks(ledger, [row for row, each in ledger.decided.items() if each in having])
    if learned and label in learned.taxonomy.column:
        suggested = learned.by_row(learned.labels[:, learned.taxonomy.column[label]], 0) > 0
        marks |= suggested & ~ledger.is_decided()
    return marks


def _only(session: Session, ledger: Ledger, query: Query) -> Bools:
    learned, undecided, decided = session.learned, ~ledger.is_decided(), ledger.decided
    match query.only:
        case "all":
            return ~_marks(ledger, [])
        case "doubted":
            return _marks(ledger, [x for x in decided if views.objection_to(session, ledger, x)])
        case "skipped":
            return ledger.is_open() & ~session.available(ledger)
        case "unasked":
            silent = {row: ledger.unasked(row) for row in decided}
            wanted = [x for x, new in silent.items() if new and query.label in ("", *new)]
            return _marks(ledger, wanted)
        case "no_label":
            marks = _marks(ledger, [row for row, labels in decided.items() if not labels])
            if learned:
                marks |= undecided & (
                    learned.by_row(np.asarray(learned.labels.any(axis=1)), 1) == 0
                )
            return marks
        case "off_topic" if learned:
            return undecided & (learned.by_row(learned.off_topic, 0) > 0)
        case "unsure" if learned:
            rows = np.flatnonzero(undecided & (learned.place >= 0))
            return _marks(ledger, rows[hardest(learned.doubts[learned.place[rows]], UNSURE_SHARE)])
    return _marks(ledger, [])


def _ranks(session: Session, ledger: Ledger, query: Query) -> Floats:
    """The highest comes first."""
    ranks: Floats = np.zeros(len(ledger.patents))
    learned = session.learned
    if query.order == "recent":
        ranks[list(ledger.decided)] = [ledger.logged[row][-1].entry for row in ledger.decided]
    elif query.only == "doubted" and query.order != "likeliest":
        for row in ledger.decided:
            objection = views.objection_to(session, ledger, row)
            ranks[row] = objection.strength if objection else 0
    elif learned and query.order == "doubt":
        ranks = np.where(ledger.is_decided(), -1, learned.by_row(learned.doubts, -1))
    elif learned and query.order == "likeliest":
        column = learned.taxonomy.column.get(query.label)
        scores = learned.scores.max(axis=1) if column is None else learned.scores[:, column]
        ranks = learned.by_row(scores, -1)
    return ranks
