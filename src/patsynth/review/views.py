"""What the page is told: the state of the project, its labels, and one patent."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from patsynth.project.decisions.log import PAGE
from patsynth.review.evidence import closest
from patsynth.review.learned import Learned, Objection
from patsynth.review.ledger import Ledger
from patsynth.review.session import Session
from patsynth_core.memo import content_key

Json = dict[str, Any]

CANDIDATES, NEIGHBOURS, MOST_RELATIVES = 6, 3, 20


def state(session: Session) -> Json:
    """`labels` and `version` change when the taxonomy, or anything in a list, may have."""
    with session.lock:
        about = {
            "project": {"name": Path.cwd().name, "id": content_key(str(Path.cwd()))[:16]},
            "demo": session.params.data.is_demo,
            "fault": session.fault,
            "ready": session.ledger is not None,
        }
        if not session.ledger:
            return about
        with session.current() as ledger:
            patents, is_open = ledger.patents, ledger.is_open()
            families = int((patents.is_first & ~patents.held_out).sum())
            step = session.steps[-1] if session.steps else None
            return about | {
                "labels": hash(ledger.taxonomy.labels) % 2**31,
                "version": f"{ledger.version}.{len(session.skipped)}.{session.lessons}",
                "yes_no": len(ledger.taxonomy) == 1,
                "patents": len(patents),
                "families": families,
                "judged": families - int(is_open.sum()),
                "skipped": int(is_open.sum() - session.available(ledger).sum()),
                "embedded": session.embedded,
                "figures": session.figures,
                "undo": step and {"id": step.id, "text": step.text},
            }


def labels(ledger: Ledger) -> list[Json]:
    counts, unasked = (
        ledger.counts(),
        Counter(x for row in ledger.decided for x in ledger.unasked(row)),
    )
    return [
        asdict(each) | {"count": counts[each.id], "unasked": unasked[each.id]}
        for each in ledger.taxonomy
    ]


def offered(session: Session, ledger: Ledger) -> Json | None:
    if not (offer := session.offer(ledger)):
        return None
    return patent(session, ledger, ledger.patents.row_of[offer[0]]) | {"picked": offer[1]}


def summary(session: Session, ledger: Ledger, row: int) -> Json:
    """`decided` and `suggested` are lists of labels, or None where there is no answer yet."""
    document, learned = ledger.patents.documents[row], session.learned
    objection = objection_to(session, ledger, row)
    return {
        "key": ledger.patents.keys[row],
        "id": document.id,
        "title": document.title or document.text[:200],
        "year": document.year,
        "applicants": document.applicants,
        "decided": ledger.labels(row),
        "suggested": learned and learned.suggested(row, ledger.taxonomy),
        "objection": objection and asdict(objection),
    }


def objection_to(session: Session, ledger: Ledger, row: int) -> Objection | None:
    """A person who looked again in the page has answered it."""
    found = (session.objections or {}).get(ledger.patents.keys[row])
    if not found or found.given != ledger.decided.get(row):
        return None
    logged = ledger.logged[row]
    is_confirmed = len(logged) > 1 and logged[-1].decision.source == PAGE
    return None if is_confirmed or found.label not in ledger.taxonomy.column else found


def patent(session: Session, ledger: Ledger, row: int) -> Json:
    patents, learned = ledger.patents, session.learned
    document, relatives = patents.documents[row], patents.relatives(row)
    view = summary(session, ledger, row) | {
        name: getattr(document, name) for name in ("title", "abstract", "claim", "codes")
    }
    view["relatives"] = [patents.documents[each].id for each in relatives[:MOST_RELATIVES]]
    view["family_size"] = len(relatives) + 1
    if row in ledger.decided:
        latest = ledger.logged[row][-1]
        view["decision"] = {"time": latest.time, "source": Path(latest.decision.source).name}
    if not learned or view["suggested"] is None:
        return view | {"candidates": [], "neighbours": []}
    return view | {
        "off_topic": bool(learned.off_topic[learned.place[row]]),
        "candidates": _candidates(learned, ledger, row, view["suggested"]),
        "neighbours": _neighbours(learned, ledger, row),
    }


def _candidates(
    learned: Learned, ledger: Ledger, row: int, suggested: tuple[str, ...]
) -> list[Json]:
    """The suggested labels and the next likeliest, less those that another of them implies."""
    taxonomy, documents = ledger.taxonomy, ledger.patents.documents
    scores = dict(
        zip(learned.taxonomy.ids, learned.scores[learned.place[row]].tolist(), strict=True)
    )
    ranked = sorted((x for x in scores if x in taxonomy.column), key=lambda x: -scores[x])
    chosen = dict.fromkeys(each for each in ranked if each in suggested)
    others = [x for x in taxonomy.most_specific(ranked[: 5 * CANDIDATES]) if x not in chosen]
    others = [x for x in others if x not in taxonomy.with_ancestors(suggested)]
    shown = [*chosen, *others[: max(CANDIDATES - len(chosen), 2)]]
    examples: dict[str, list[int]] = {label: [] for label in shown}
    for other, given in ledger.decided.items():
        for label in given:
            if label in examples and ledger.patents.family[other] != ledger.patents.family[row]:
                examples[label].append(other)
    return [
        {
            "label": label,
            "score": scores[label],
            "words": learned.words.behind(
                documents[row], taxonomy[label], [documents[each] for each in rows]
            ),
        }
        for label, rows in examples.items()
    ]


def _neighbours(learned: Learned, ledger: Ledger, row: int) -> list[Json]:
    """The nearest decided patents, each of another family."""
    patents = ledger.patents
    by_family = {patents.family[each]: each for each in ledger.decided if learned.place[each] >= 0}
    by_family.pop(patents.family[row], None)
    rows = np.array(list(by_family.values()), dtype=int)
    vectors = learned.embeddings[learned.place[rows]]
    return [
        {
            "key": patents.keys[rows[at]],
            "id": patents.documents[rows[at]].id,
            "title": patents.documents[rows[at]].text.partition("\n")[0][:300],
            "decided": ledger.labels(int(rows[at])),
            "similarity": cosine,
        }
        for at, cosine in closest(learned.embeddings[learned.place[row]], vectors, NEIGHBOURS)
    ]
