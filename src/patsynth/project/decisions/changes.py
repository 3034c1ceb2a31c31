"""What a sheet changes, given the decisions that stand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from patsynth.project.decisions.history import History, Standing
from patsynth.project.decisions.log import Decision, Labels, Sheet
from patsynth.project.decisions.reading import Said, SheetReading
from patsynth.project.decisions.versions import outdated_rows, revising
from patsynth_readers.merging import Finder, merge
from patsynth_readers.phrases import counted

MOST_SHOWN = 5


@dataclass(slots=True)
class Changes:
    """`kept` are decided patents whose cell is empty, and `absent` those that have no row.

    `outdated` rows were corrected elsewhere since the sheet was last added.
    """

    source: str
    history: History
    decisions: list[Decision] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)
    kept: int = 0
    absent: int = 0
    restated: int = 0
    outdated: int = 0

    def decide(self, said: Said, before: Standing | None, labels: Labels | None) -> None:
        kind = "withdrawn" if labels is None else "corrected" if before else "new"
        self.counts[kind] += 1
        self._log(said, labels)
        if before:
            name = said.patent.document.id if said.patent.has_id else f"row {said.row}"
            now = "withdrawn" if labels is None else _shown(labels)
            self.examples.append(f"{name}: {_shown(before.labels or ())} -> {now}")

    def repeat(self, said: Said, before: Standing, answered: set[str]) -> None:
        """An unchanged row is a no to a newer label, if the sheet gives that label to others."""
        self.counts["unchanged"] += 1
        unasked = self.history.unasked(before)
        if unasked and answered.issuperset(unasked):
            self.restated += 1
            self._log(said, said.labels)

    def _log(self, said: Said, labels: Labels | None) -> None:
        self.decisions.append(
            Decision(
                patent=said.patent,
                labels=labels,
                picked=said.picked,
                source=self.source,
                row=said.row,
            )
        )

    def lines(self, name: str) -> Iterator[str]:
        kinds = ("new", "corrected", "withdrawn", "unchanged")
        yield f"{name}: {', '.join(f'{self.counts[kind]:,} {kind}' for kind in kinds)}."
        yield from (f"  {each}" for each in self.examples[:MOST_SHOWN])
        if len(self.examples) > MOST_SHOWN:
            yield f"  and {len(self.examples) - MOST_SHOWN:,} more"
        if self.absent:
            yield (
                f"  Absent from this file, and keeping their labels: "
                f"{counted(self.absent, 'patent')} decided earlier."
            )
        if self.kept:
            yield (
                f"  Unanswered here, but keeping the labels from another file: "
                f"{counted(self.kept, 'patent')}. To withdraw those, add the file with --withdraw."
            )
        if self.outdated:
            yield (
                f"  Untouched here, and keeping a later correction: "
                f"{counted(self.outdated, 'patent')}. To undo that, add the file once more."
            )
        if self.restated:
            yield (
                f"  Now also a no to the newer labels that this file uses: "
                f"{counted(self.restated, 'unchanged row')}."
            )


def _shown(labels: Labels) -> str:
    return "; ".join(labels) or "none"


def _answered(history: History, reading: SheetReading) -> set[str]:
    """The labels on which the sheet's rows have a say."""
    if reading.is_own:
        return set(history.labels.by_id)
    return history.labels.closed(tuple({x for each in reading.said for x in each.labels or ()}))


def added(history: History, reading: SheetReading, sheet: Sheet, *, withdraw: bool) -> Changes:
    """Each answer is the latest decision. An empty cell withdraws one only in a revised sheet.

    Outdated rows count only if nothing else changes, since the sheet was then added for them.
    """
    pairs = [(each, history.find(each.patent)) for each in reading.said]
    answered, revises = _answered(history, reading), revising(pairs, reading, sheet)

    def without(rows: set[int]) -> Changes:
        changes = Changes(sheet.path, history, outdated=len(rows))
        for said, before in pairs:
            if said.row in rows:
                continue
            if before and said.is_blank and (withdraw or said.is_cleared):
                changes.decide(said, before, None)
            elif before and history.is_same(said.labels, before.labels):
                changes.repeat(said, before, answered)
            elif before and said.is_blank and not revises(before):
                changes.kept += 1
            elif before or said.labels is not None:
                changes.decide(said, before, said.labels)
        return changes

    changes = without(outdated_rows(history, pairs, reading, sheet))
    if changes.outdated and not changes.decisions:
        changes = without(set())
    if not reading.is_sorted:
        changes.absent = len(history.standing) - len({each.first for _, each in pairs if each})
    return changes


def edited(
    history: History, old: Sequence[Said], reading: SheetReading, path: str, *, same_rows: bool
) -> Changes:
    """Only the rows that differ from the `old` version decide, so later corrections stand."""
    changes, answered = Changes(path, history), _answered(history, reading)
    patents = merge([[x.patent.record(at) for at, x in enumerate(old)]], ["documents"])
    finder, by_row = Finder(patents), {each.row: each for each in old}
    gone, seen = dict(by_row), set()
    for said in reading.said:
        found = said.patent.position(finder)
        was = None if found is None else old[patents[found].mentions[0][1].number]
        was = by_row.get(said.row, was) if same_rows else was
        gone.pop(was.row if was else -1, None)
        before = history.find(said.patent)
        seen.add(before and before.first)
        if before and history.is_same(said.labels, before.labels):
            changes.repeat(said, before, answered)
        elif history.is_same(said.labels, was.labels if was else None):
            continue
        elif before and said.is_blank and not (was and history.is_same(was.labels, before.labels)):
            changes.kept += 1
        elif before or said.labels is not None:
            changes.decide(said, before, said.labels)
    withdrawn = Changes(path, history)
    for said in gone.values():
        before = history.find(said.patent)
        if before and before.first not in seen and before.latest.decision.source == path:
            withdrawn.decide(said, before, None)
    # The deleted rows have no place in the new version, from which rows are read again.
    changes.decisions += (replace(each, row=None) for each in withdrawn.decisions)
    changes.counts += withdrawn.counts
    changes.examples += withdrawn.examples
    return changes
