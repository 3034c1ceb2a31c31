"""The list of patents: searched, filtered and put in order."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from patsynth.decisions.conflicts import conflicts
from patsynth.decisions.current import Decisions
from patsynth.patents.search import PatentSearch
from patsynth.review import views
from patsynth.review.session import NotReadyError, Session
from patsynth.suggest.stopping import skipped_rows
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.queries import Query, matching_words, parse_query
from patsynth_core.queries.syntax import terms_of
from patsynth_train.review import hardest

PAGE, MOST_AT_ONCE = 50, 5000
UNSURE_SHARE = 0.1
# Characters of a snippet before the word that matched.
AROUND = 70


class ListRequest(BaseModel):
    """What the list asks for. `label` is a person's where there is one, and else a suggestion."""

    text: str = ""
    label: str = ""
    who: Literal["anyone", "person", "llm", "classifier"] = "anyone"
    only: Literal[
        "all", "unsure", "doubted", "no_label", "off_topic", "skipped", "unasked", "conflicts"
    ] = "all"
    order: Literal["file", "doubt", "likeliest", "recent"] = "file"
    start: int = Field(0, ge=0)
    count: int = Field(PAGE, ge=1, le=MOST_AT_ONCE)


def find(session: Session, asked: ListRequest) -> views.Json:
    """One page of the list. `waiting` means that the learner has yet to work out the answer."""
    query = parse_query(asked.text) if asked.text.strip() else None
    search = session.search() if query else None
    with session.current() as decisions:
        if asked.only == "doubted" and not session.wants_objections:
            session.wants_objections = True
            session.changed.set()
        filters = _Filters(session, decisions, asked)
        marks = decisions.table.can_be_reviewed & filters.only()
        if asked.label and asked.only != "unasked":
            marks &= filters.with_label(asked.label)
        if asked.who != "anyone":
            marks &= filters.decided_by(asked.who)
        if query and search:
            marks &= hits(search, decisions, query, filters.with_label)
        rows = np.flatnonzero(marks)
        rows = rows[np.argsort(-filters.ranks()[rows], kind="stable")]
        shown = rows[asked.start : asked.start + asked.count].tolist()
        explained = query if asked.count <= PAGE else None
        needs_learning = asked.only in ("unsure", "off_topic") and not session.suggestions
        return {
            "total": len(rows),
            "rows": [result(session, decisions, row, explained) for row in shown],
            "waiting": needs_learning or (asked.only == "doubted" and session.objections is None),
        }


def hits(
    search: PatentSearch,
    decisions: Decisions,
    query: Query,
    with_label: Callable[[str], Bools] | None = None,
) -> Bools:
    """Mark the rows that match. The table may have changed while the index was made."""
    if search.documents is not decisions.table.documents:
        raise NotReadyError("The patents are being read again.")
    return search.search(query, decisions.taxonomy, with_label)


def result(session: Session, decisions: Decisions, row: int, query: Query | None) -> views.Json:
    """A row of the list, with the words that `matched` and a `snippet` around the first."""
    document, view = decisions.table.documents[row], views.summary(session, decisions, row)
    if not query:
        return view
    words = matching_words(query, document)
    names = Document(id="", title=document.id, abstract="\n".join(document.applicants))
    for term in terms_of(query, with_negated=False):
        if term.field in ("", "applicant"):
            words += matching_words(replace(term, field=""), names)
    text = " ".join(f"{document.abstract} {document.claim}".split())
    found = (re.search(rf"(?<![a-z]){re.escape(word)}", text, re.IGNORECASE) for word in words)
    if (at := min((each.start() for each in found if each), default=None)) is not None:
        start = text.find(" ", at - AROUND, at) + 1 if at > AROUND else 0
        start, end = max(start, at - AROUND), at + 2 * AROUND
        view["snippet"] = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    return view | {"matched": list(dict.fromkeys(words))}


class _Filters:
    """Marks and ranks the table's rows for one request."""

    def __init__(self, session: Session, decisions: Decisions, asked: ListRequest) -> None:
        self._session, self._decisions, self._asked = session, decisions, asked
        self._suggestions, self._decided = session.suggestions, decisions.decided_rows()
        self.is_decided = self._marks(list(self._decided))

    def _marks(self, rows: list[int] | Integers) -> Bools:
        marks = np.zeros(len(self._decisions.table), dtype=bool)
        marks[rows] = True
        return marks

    def _objection(self, row: int) -> float:
        objection = views.objection_to(self._session, self._decisions, row)
        return objection.strength if objection else 0

    def decided_by(self, who: str) -> Bools:
        if who == "person":
            return self.is_decided
        known = self._suggestions
        by_llm = known.by_row(known.by_llm, 0) > 0 if known else self._marks([])
        return np.asarray(~self.is_decided & (by_llm == (who == "llm")))

    def with_label(self, label: str) -> Bools:
        suggestions, closed = self._suggestions, self._decisions.history.labels.closed
        given = {each.labels for each in self._decided.values()}
        having = {labels for labels in given if label in closed(labels)}
        marks = self._marks([row for row, each in self._decided.items() if each.labels in having])
        if suggestions and label in suggestions.taxonomy.column:
            column = suggestions.labels[:, suggestions.taxonomy.column[label]]
            marks |= (suggestions.by_row(column, 0) > 0) & ~self.is_decided
        return marks

    def only(self) -> Bools:
        suggestions, undecided, decided = self._suggestions, ~self.is_decided, self._decided
        match self._asked.only:
            case "all":
                return ~self._marks([])
            case "doubted":
                return self._marks([row for row in decided if self._objection(row)])
            case "skipped":
                rows_by_key = self._decisions.table.row_of
                aside = [rows_by_key[x] for x in self._session.skipped if x in rows_by_key]
                return undecided & self._marks([*aside, *skipped_rows(self._decisions)])
            case "conflicts":
                return self._marks(conflicts(self._decisions))
            case "unasked":
                silent = {row: each.unasked for row, each in decided.items() if each.unasked}
                return self._marks([x for x in silent if self._asked.label in ("", *silent[x])])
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
        asked, suggestions, decided = self._asked, self._suggestions, self._decided
        if asked.order == "recent":
            ranks[list(decided)] = [x.logged.entry if x.logged else 0 for x in decided.values()]
        elif asked.only == "doubted" and asked.order != "likeliest":
            ranks[list(decided)] = list(map(self._objection, decided))
        elif suggestions and asked.order == "doubt":
            ranks = np.where(self.is_decided, -1, suggestions.by_row(suggestions.doubts, -1))
        elif suggestions and asked.order == "likeliest":
            scores, column = suggestions.scores, suggestions.taxonomy.column.get(asked.label)
            ranks = suggestions.by_row(
                scores.max(axis=1) if column is None else scores[:, column], -1
            )
        return ranks
