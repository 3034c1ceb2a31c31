"""What the page is told: the state of the project, its labels, and one patent."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from patsynth.decisions.current import Decisions
from patsynth.decisions.log import PAGE, Labels
from patsynth.review.session import Session
from patsynth.suggest.evidence import closest
from patsynth.suggest.suggestions import Objection, Suggestions
from patsynth_core.memo import content_key

Json = dict[str, Any]

CANDIDATES, NEIGHBOURS, MOST_RELATIVES = 6, 3, 20


def state(session: Session) -> Json:
    """The counts and figures. `labels` changes with the taxonomy, and `version` with any list."""
    folder = session.project.folder.absolute()
    with session.lock:
        about = {
            "project": {"name": folder.name, "id": content_key(str(folder))[:16]},
            "demo": session.is_demo,
            "fault": session.fault,
            "ready": session.decisions is not None,
        }
        if not session.decisions:
            return about
        with session.current() as decisions:
            judged, left = len(decisions.judged()), int(decisions.is_open().sum())
            step, entries = session.steps[-1] if session.steps else None, decisions.history.entries
            return about | {
                "labels": hash(decisions.taxonomy.labels) % 2**31,
                "version": f"{len(entries)}.{len(session.skipped)}.{session.updates}",
                "yes_no": len(decisions.taxonomy) == 1,
                "patents": int(decisions.table.can_be_reviewed.sum()),
                "families": judged + left,
                "judged": judged,
                "skipped": left - int(session.available(decisions).sum()),
                "embedded": session.embedded,
                "figures": session.figures,
                "undo": step and {"id": step.id, "text": step.text},
            }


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


def offered(session: Session, decisions: Decisions) -> Json | None:
    if not (offer := session.offer(decisions)):
        return None
    return patent(session, decisions, decisions.table.row_of[offer[0]]) | {"picked": offer[1]}


def summary(session: Session, decisions: Decisions, row: int) -> Json:
    """A patent as the list shows it. `decided` and `suggested` are None without an answer."""
    document, suggestions = decisions.table.documents[row], session.suggestions
    objection = objection_to(session, decisions, row)
    return {
        "key": decisions.table.keys[row],
        "id": document.id,
        "title": document.title or document.text[:200],
        "year": document.year,
        "applicants": document.applicants,
        "decided": _decided(decisions, row),
        "suggested": suggestions and suggestions.labels_of(row, decisions.taxonomy),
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
        name: getattr(document, name) for name in ("title", "abstract", "claim", "codes")
    }
    view["relatives"] = [table.documents[each].id for each in relatives[:MOST_RELATIVES]]
    view["family_size"] = len(relatives) + 1
    if (decision := decisions.of(row)) and (latest := decision.logged):
        view["decision"] = {"time": latest.time, "source": Path(latest.decision.source).name}
    if not suggestions or view["suggested"] is None:
        return view | {"candidates": [], "neighbours": []}
    return view | {
        "off_topic": bool(suggestions.off_topic[suggestions.place[row]]),
        "candidates": _candidates(suggestions, decisions, row, view["suggested"]),
        "neighbours": _neighbours(suggestions, decisions, row),
    }


def _candidates(
    suggestions: Suggestions, decisions: Decisions, row: int, suggested: tuple[str, ...]
) -> list[Json]:
    """The suggested labels and the next likeliest, less those that another of them implies."""
    taxonomy, documents = decisions.taxonomy, decisions.table.documents
    scores = dict(
        zip(
            suggestions.taxonomy.ids,
            suggestions.scores[suggestions.place[row]].tolist(),
            strict=True,
        )
    )
    ranked = sorted((x for x in scores if x in taxonomy.column), key=lambda x: -scores[x])
    chosen = dict.fromkeys(each for each in ranked if each in suggested)
    others = [x for x in taxonomy.most_specific(ranked[: 5 * CANDIDATES]) if x not in chosen]
    others = [x for x in others if x not in taxonomy.with_ancestors(suggested)]
    shown = [*chosen, *others[: max(CANDIDATES - len(chosen), 2)]]
    examples: dict[str, list[int]] = {label: [] for label in shown}
    for other, given in decisions.own.items():
        for label in given.labels:
            if label in examples and decisions.table.family[other] != decisions.table.family[row]:
                examples[label].append(other)
    return [
        {
            "label": label,
            "score": scores[label],
            "words": suggestions.words.words_for(
                documents[row], taxonomy[label], [documents[each] for each in rows]
            ),
        }
        for label, rows in examples.items()
    ]


def _neighbours(suggestions: Suggestions, decisions: Decisions, row: int) -> list[Json]:
    """The nearest decided patents, each of another family."""
    table = decisions.table
    by_family = {table.family[each]: each for each in decisions.own if suggestions.place[each] >= 0}
    by_family.pop(table.family[row], None)
    rows = np.array(list(by_family.values()), dtype=int)
    vectors = suggestions.embeddings[suggestions.place[rows]]
    return [
        {
            "key": table.keys[rows[at]],
            "id": table.documents[rows[at]].id,
            "title": table.documents[rows[at]].text.partition("\n")[0][:300],
            "decided": _decided(decisions, int(rows[at])),
            "similarity": cosine,
        }
        for at, cosine in closest(
            suggestions.embeddings[suggestions.place[row]], vectors, NEIGHBOURS
        )
    ]
