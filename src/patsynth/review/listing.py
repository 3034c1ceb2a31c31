"""The list of patents: searched, filtered and put in order."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from patsynth.decisions.current import Decisions
from patsynth.patents.table import PatentTable
from patsynth.review import views
from patsynth.review.session import Session
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_train.review import hardest

MOST_AT_ONCE = 5000
UNSURE_SHARE = 0.1
TERM = re.compile(r'(-?)(?:"([^"]*)"?|(\S+))')


class Query(BaseModel):
    """What the list asks for. `label` is a person's where there is one, and else a suggestion."""

    text: str = Field("", max_length=500)
    label: str = ""
    who: Literal["anyone", "person", "classifier"] = "anyone"
    only: Literal["all", "unsure", "doubted", "no_label", "off_topic", "skipped", "unasked"] = "all"
    order: Literal["file", "doubt", "likeliest", "recent"] = "file"
    start: int = Field(0, ge=0)
    count: int = Field(50, ge=1, le=MOST_AT_ONCE)


def find(session: Session, query: Query) -> views.Json:
    """One page of the list. `waiting` means that the learner has yet to work out the answer."""
    with session.current() as decisions:
        if query.only == "doubted" and not session.wants_objections:
            session.wants_objections = True
            session.changed.set()
        filters, rows = _Filters(session, decisions, query), _search(decisions.table, query.text)
        rows = rows[(filters.by_label() & filters.only())[rows]]
        if query.who != "anyone":
            rows = rows[filters.is_decided[rows] == (query.who == "person")]
        rows = rows[np.argsort(-filters.ranks()[rows], kind="stable")]
        shown = rows[query.start : query.start + query.count].tolist()
        needs_learning = query.only in ("unsure", "off_topic") and not session.suggestions
        return {
            "total": len(rows),
            "rows": [views.summary(session, decisions, row) for row in shown],
            "waiting": needs_learning or (query.only == "doubted" and session.objections is None),
        }


def _search(table: PatentTable, query: str) -> Integers:
    """The rows with every word and "quoted phrase", and without those after a minus."""
    rows = np.flatnonzero(table.can_be_reviewed).tolist()
    for minus, phrase, word in TERM.findall(query):
        if term := _plain(phrase or word):
            texts = _searched(table, table.version)
            rows = [row for row in rows if (term in texts[row]) != bool(minus)]
    return np.array(rows, dtype=int)


@lru_cache(maxsize=1)
def _searched(table: PatentTable, version: int) -> list[str]:
    return [_plain(" ".join([x.id, x.text, *x.applicants, *x.codes])) for x in table.documents]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class _Filters:
    """Marks and ranks the table's rows for one query."""

    def __init__(self, session: Session, decisions: Decisions, query: Query) -> None:
        self._session, self._decisions, self._query = session, decisions, query
        self._suggestions, self._decided = session.suggestions, decisions.decided_rows()
        self.is_decided = self._marks(list(self._decided))

    def _marks(self, rows: list[int] | Integers) -> Bools:
        marks = np.zeros(len(self._decisions.table), dtype=bool)
        marks[rows] = True
        return marks

    def _objection(self, row: int) -> float:
        objection = views.objection_to(self._session, self._decisions, row)
        return objection.strength if objection else 0

    def by_label(self) -> Bools:
        label, suggestions = self._query.label, self._suggestions
        if not label or self._query.only == "unasked":
            return ~self._marks([])
        given, closed = (
            {x.labels for x in self._decided.values()},
            self._decisions.history.labels.closed,
        )
        having = {labels for labels in given if label in closed(labels)}
        marks = self._marks([row for row, each in self._decided.items() if each.labels in having])
        if suggestions and label in suggestions.taxonomy.column:
            column = suggestions.labels[:, suggestions.taxonomy.column[label]]
            marks |= (suggestions.by_row(column, 0) > 0) & ~self.is_decided
        return marks

    def only(self) -> Bools:
        suggestions, undecided, decided = self._suggestions, ~self.is_decided, self._decided
        match self._query.only:
            case "all":
                return ~self._marks([])
            case "doubted":
                return self._marks([row for row in decided if self._objection(row)])
            case "skipped":
                return self._decisions.is_open() & ~self._session.available(self._decisions)
            case "unasked":
                silent = {row: each.unasked for row, each in decided.items() if each.unasked}
                return self._marks([x for x in silent if self._query.label in ("", *silent[x])])
            case "no_label":
                marks = self._marks([row for row, each in decided.items() if not each.labels])
                if suggestions:
                    has_label = np.asarray(suggestions.labels.any(axis=1))
                    marks |= undecided & (suggestions.by_row(has_label, 1) == 0)
                return marks
            case "off_topic" if suggestions:
                return undecided & (suggestions.by_row(suggestions.off_topic, 0) > 0)
            case "unsure" if suggestions:
                rows = np.flatnonzero(undecided & (suggestions.place >= 0))
                doubts = suggestions.doubts[suggestions.place[rows]]
                return self._marks(rows[hardest(doubts, UNSURE_SHARE)])
        return self._marks([])

    def ranks(self) -> Floats:
        """The highest comes first."""
        ranks: Floats = np.zeros(len(self._decisions.table))
        query, suggestions, decided = self._query, self._suggestions, self._decided
        if query.order == "recent":
            ranks[list(decided)] = [x.logged.entry if x.logged else 0 for x in decided.values()]
        elif query.only == "doubted" and query.order != "likeliest":
            ranks[list(decided)] = list(map(self._objection, decided))
        elif suggestions and query.order == "doubt":
            ranks = np.where(self.is_decided, -1, suggestions.by_row(suggestions.doubts, -1))
        elif suggestions and query.order == "likeliest":
            scores, column = suggestions.scores, suggestions.taxonomy.column.get(query.label)
            ranks = suggestions.by_row(
                scores.max(axis=1) if column is None else scores[:, column], -1
            )
        return ranks
