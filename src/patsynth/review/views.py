"""What the page is told: the state of the project, its labels, and one patent."""

from contextlib import suppress
from dataclasses import asdict
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import Any

from patsynth.decisions.conflicts import answers_by_person, is_conflict
from patsynth.decisions.current import CurrentDecision, Decisions
from patsynth.decisions.history import LoggedDecision
from patsynth.decisions.log import PAGE, Labels
from patsynth.review.session import NotReadyError, Session, Tab
from patsynth.suggest.evidence import closest, query_words
from patsynth.suggest.suggestions import Objection, Suggestions
from patsynth_core.memo import content_key

Json = dict[str, Any]

CANDIDATES, NEIGHBOURS, MOST_RELATIVES, RECENT = 6, 3, 20, 5


def state(session: Session, tab: Tab | None = None) -> Json:
    """The counts and figures. `labels` changes with the taxonomy, and `version` with any list."""
    folder, tab = session.project.folder.absolute(), tab or Tab()
    about = {
        "project": {"name": folder.name, "id": content_key(str(folder))[:16]},
        "by": session.by,
        "demo": session.is_demo,
        "fault": session.fault,
        "ready": False,
    }
    with suppress(NotReadyError), session.current() as decisions:
        judged, left = len(decisions.judged()), int(decisions.is_open().sum())
        step, entries = tab.steps[-1] if tab.steps else None, decisions.history.entries
        about |= {
            "ready": True,
            "labels": hash(decisions.taxonomy.labels) % 2**31,
            "version": f"{len(entries)}.{len(session.skipped)}.{session.updates}",
            "yes_no": len(decisions.taxonomy) == 1,
            "patents": int(decisions.table.can_be_reviewed.sum()),
            "families": judged + left,
            "judged": judged,
            "skipped": len(session.skipped),
            "embedded": session.embedded,
            "figures": session.figures,
            "recent": _recent(decisions, session.by),
            "said": tab.said,
            "undo": step and {"id": step.id, "text": step.text},
        }
    return about


def _recent(decisions: Decisions, by: str) -> list[Json]:
    """The last decisions that this person made in the page, and that still stand."""
    logged = ((x.logged, x.row) for x in decisions.families.values() if x.logged)
    own = [(x.order, row) for x, row in logged if (x.decision.source, x.decision.by) == (PAGE, by)]
    return [_named(decisions, row) for _, row in nlargest(RECENT, own)]


def labels(decisions: Decisions) -> list[Json]:
    counts, unasked = decisions.counts(), decisions.unasked_counts()
    return [
        asdict(each) | {"count": counts[each.id], "unasked": unasked[each.id]}
        for each in decisions.taxonomy
    ]


def _decided(decisions: Decisions, row: int) -> Labels | None:
    """A row's most specific labels, if it is decided."""
    decision = decisions.of(row)
    return decisions.history.labels.most_specific(decision.labels) if decision else None


def offered(session: Session, tab: Tab, decisions: Decisions) -> Json | None:
    if not (offer := session.offer(tab, decisions)):
        return None
    return patent(session, decisions, decisions.table.row_of[offer[0]]) | {"picked": offer[1]}


def summary(session: Session, decisions: Decisions, row: int) -> Json:
    """A patent as the list shows it. `decided` and `suggested` are None without an answer."""
    document, suggestions = decisions.table.documents[row], session.suggestions
    objection = objection_to(session, decisions, row)
    return _named(decisions, row) | {
        "seen": len(decisions.history.entries),
        "year": document.year,
        "status": None if document.legal_status == "unknown" else document.legal_status,
        "codes": document.codes,
        "applicants": document.applicants,
        "suggested": suggestions and suggestions.labels_of(row, decisions.taxonomy),
        "by_llm": bool(
            suggestions and (at := suggestions.place[row]) >= 0 and suggestions.by_llm[at]
        ),
        "objection": objection and asdict(objection),
    }


def objection_to(session: Session, decisions: Decisions, row: int) -> Objection | None:
    """The model's objection to a decision, unless a person has looked again in the page."""
    found, own = (session.objections or {}).get(decisions.table.keys[row]), decisions.own.get(row)
    if not (found and own and own.logged) or found.given != own.labels:
        return None
    is_confirmed = len(decisions.answers[row]) > 1 and own.logged.decision.source == PAGE
    return None if is_confirmed or found.label not in decisions.taxonomy.column else found


def patent(session: Session, decisions: Decisions, row: int) -> Json:
    table, suggestions = decisions.table, session.suggestions
    document, relatives = table.documents[row], [x for x in table.members(row) if x != row]
    view = summary(session, decisions, row) | {
        name: getattr(document, name) for name in ("title", "abstract", "claim")
    }
    view["relatives"] = [table.documents[each].id for each in relatives[:MOST_RELATIVES]]
    view["family_size"] = len(relatives) + 1
    if (decision := decisions.of(row)) and (latest := decision.logged):
        view["decision"] = _answer(decisions, latest)
        view["unasked"] = [each for each in decision.unasked if each in decisions.taxonomy.column]
    if is_conflict(decisions, row):
        view["conflict"] = [
            _answer(decisions, x) for x in answers_by_person(decisions, row).values()
        ]
    if not suggestions or view["suggested"] is None:
        return view | {"candidates": [], "neighbours": []}
    nearest = _nearest(suggestions, decisions, row)
    return view | {
        "off_topic": bool(suggestions.off_topic[suggestions.place[row]]),
        "candidates": _candidates(suggestions, decisions, row, nearest),
        "neighbours": [_named(decisions, each.row) for each in nearest[:NEIGHBOURS]],
    }


def _candidates(
    suggestions: Suggestions, decisions: Decisions, row: int, nearest: list[CurrentDecision]
) -> list[Json]:
    """The suggested labels, the next likeliest, and those that are newer than the decision.

    Each comes with what speaks for it: the words that its query finds, other words, and the nearest
    patent that has it.
    """
    taxonomy, documents = decisions.taxonomy, decisions.table.documents
    suggested, decision = suggestions.labels_of(row, taxonomy) or (), decisions.of(row)
    own = suggestions.scores[suggestions.place[row]].tolist()
    scores = dict(zip(suggestions.taxonomy.ids, own, strict=True))
    ranked = sorted((x for x in scores if x in taxonomy.column), key=lambda x: -scores[x])
    newer = [each for each in ranked if decision and each in decision.unasked][:CANDIDATES]
    chosen = dict.fromkeys([*newer, *(each for each in ranked if each in suggested)])
    others = [x for x in taxonomy.most_specific(ranked[: 5 * CANDIDATES]) if x not in chosen]
    others = [x for x in others if x not in taxonomy.with_ancestors(suggested)]
    shown = [*chosen, *others[: max(CANDIDATES - len(chosen), 2)]]
    examples: dict[str, list[int]] = {label: [] for label in shown}
    closed = cache(decisions.history.labels.closed)
    for each in nearest:
        for label in closed(each.labels).intersection(examples):
            examples[label].append(each.row)
    candidates = []
    for label, rows in examples.items():
        found = query_words(taxonomy[label], documents[row])
        typical = [documents[each] for each in sorted(rows)]
        words = suggestions.words.words_for(documents[row], taxonomy[label], typical)
        candidates.append(
            {
                "label": label,
                "score": scores[label],
                "query_words": found,
                "words": [word for word in words if not any(word in each for each in found)],
                "like": _named(decisions, rows[0]) if rows else None,
            }
        )
    return candidates


def _nearest(suggestions: Suggestions, decisions: Decisions, row: int) -> list[CurrentDecision]:
    """The decisions on the other families, those on the most similar patents first."""
    family, place = decisions.table.family[row], suggestions.place
    judged = [x for other, x in decisions.judged().items() if other != family and place[x.row] >= 0]
    vectors = suggestions.embeddings[place[[each.row for each in judged]]]
    order = closest(suggestions.embeddings[place[row]], vectors, len(judged))
    return [judged[at] for at, _ in order]


def _named(decisions: Decisions, row: int) -> Json:
    document = decisions.table.documents[row]
    return {
        "key": decisions.table.keys[row],
        "id": document.id,
        "title": document.title or document.text[:200],
        "decided": _decided(decisions, row),
    }


def _answer(decisions: Decisions, logged: LoggedDecision) -> Json:
    """Who answered what, when and where."""
    history, decision = decisions.history, logged.decision
    return {
        "by": decision.by,
        "labels": history.labels.most_specific(history.labels_of(logged) or ()),
        "time": logged.time,
        "source": "" if decision.source == PAGE else Path(decision.source).name,
    }


def replaced(decisions: Decisions, rows: list[int]) -> Json:
    """The decisions that a change would replace: their keys, and the first few in full."""
    first = [(row, decisions.of(row)) for row in rows[:NEIGHBOURS]]
    return {
        "seen": len(decisions.history.entries),
        "keys": [decisions.table.keys[row] for row in rows],
        "first": [
            _named(decisions, row) | {"by": x.logged.decision.by if x and x.logged else ""}
            for row, x in first
        ],
    }
