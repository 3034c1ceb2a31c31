"""The labels with their counts, and the decisions as a plain sheet."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import LoggedDecision
from patsynth.decisions.log import Labels
from patsynth.decisions.own_columns import EXPORTED
from patsynth.project.outputs import check_destination, safe_output
from patsynth.project.sheets import SHEET_WRITERS
from patsynth_core.documents import Document

HEADER = ("id", "title", "abstract", "claim", "family", "labels", *EXPORTED)


def label_lines(decisions: Decisions) -> Iterator[str]:
    """List the labels, parents before their children. A parent's count includes theirs."""
    taxonomy, counts, unasked = decisions.taxonomy, decisions.counts(), decisions.unasked_counts()
    lineage = {x: [*reversed(decisions.history.labels.above(x)), x] for x in taxonomy.ids}
    judged, unit = decisions.judged().values(), decisions.table.unit
    yield f"{unit.capitalize():>8}  Label"
    for each in sorted(lineage, key=lambda x: [taxonomy.column[one] for one in lineage[x]]):
        name = taxonomy[each].name
        title = each if each == name or each.endswith(f"> {name}") else f"{each}  {name}"
        remark = f"  (not asked of {unasked[each]:,} earlier decisions)" if unasked[each] else ""
        yield f"{counts[each]:8,}  {'  ' * (len(lineage[each]) - 1)}{title}{remark}"
    none = sum(not each.labels for each in judged)
    yield f"\n{len(judged):,} {unit} decided, {none:,} of them as having no label."


def export(decisions: Decisions, out: Path, *, everything: bool) -> int:
    """Write a row for each decided patent, or for each decision. Returns how many."""
    check_destination(out, SHEET_WRITERS)
    rows = list(_every_decision(decisions) if everything else _decided_patents(decisions))
    with safe_output(out) as draft:
        SHEET_WRITERS[out.suffix.lower()](draft, HEADER, rows)
    return len(rows)


def _every_decision(decisions: Decisions) -> Iterator[list[object]]:
    for logged in sorted(decisions.history.decisions, key=lambda each: each.order):
        if (each := logged.decision).stands:
            patent = _patent_cells(each.patent.document, each.patent.has_id)
            yield [*patent, *_decision_cells(each.labels, logged, each.picked, each.unasked)]


def _decided_patents(decisions: Decisions) -> Iterator[list[object]]:
    table, decided = decisions.table, decisions.decided_rows() | decisions.own
    for row in sorted(decided, key=lambda row: (decisions.first_answer(row).position, row)):
        each, picked, own = decided[row], decisions.picked(row), table.patents[row]
        assert each.logged
        patent = _patent_cells(replace(table.documents[row], id=own.document.id), bool(own.number))
        yield [*patent, *_decision_cells(each.labels, each.logged, picked, each.unasked)]


def _patent_cells(patent: Document, has_id: bool) -> list[object]:
    number = patent.id if has_id else None
    return [number, patent.title, patent.abstract, patent.claim, patent.family]


def _decision_cells(
    labels: Labels | None, logged: LoggedDecision, picked: str, unasked: Labels
) -> list[object]:
    answer = None if labels is None else labels or "none"
    return [answer, logged.time, picked, logged.decision.source, logged.decision.by, unasked]
