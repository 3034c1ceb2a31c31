"""What a sheet changes, given the decisions that stand."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from patsynth.project.decisions.history import History, Standing
from patsynth.project.decisions.log import PAGE, Decision, Labels, Sheet
from patsynth.project.decisions.reading import Said, SheetReading
from patsynth_core.documents import Picked
from patsynth_readers.merging import Finder, merge
from patsynth_readers.phrases import counted

MOST_SHOWN = 5
# So many emptied cells are believed of any file that has the name of the earlier one.
FEW = 10


@dataclass(slots=True)
class Changes:
    """`kept` are decided patents whose cell is empty, and `absent` those that have no row."""

    source: str
    history: History
    decisions: list[Decision] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)
    kept: int = 0
    absent: int = 0
    restated: int = 0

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
                f"  Empty here, but keeping the labels from another file: "
                f"{counted(self.kept, 'patent')}. To withdraw those, add the file with --withdraw."
            )
        if self.restated:
            yield (
                f"  Now also a no to the newer labels that this file uses: "
                f"{counted(self.restated, 'unchanged row')}."
            )


def _shown(labels: Labels) -> str:
    return "; ".join(labels) or "none"


def _is_same(history: History, one: Labels | None, other: Labels | None) -> bool:
    if one is None or other is None:
        return one is other
    return history.labels.closed(one) == history.labels.closed(other)


def _answered(history: History, reading: SheetReading) -> set[str]:
    """The labels on which the sheet's rows have a say."""
    if reading.is_own:
        return set(history.labels.by_id)
    return history.labels.closed(tuple({x for each in reading.said for x in each.labels or ()}))


def added(history: History, reading: SheetReading, sheet: Sheet, *, withdraw: bool) -> Changes:
    """Each answer is the latest decision. An empty cell withdraws one only in a revised sheet."""
    changes, answered = Changes(sheet.path, history), _answered(history, reading)
    pairs = [(each, history.find(each.patent)) for each in reading.said]
    revises = _revises(pairs, reading, sheet)
    for said, before in pairs:
        if before and said.is_blank and (withdraw or said.is_cleared):
            changes.decide(said, before, None)
        elif before and _is_same(history, said.labels, before.labels):
            changes.repeat(said, before, answered)
        elif before and said.is_blank and not revises(before):
            changes.kept += 1
        elif before or said.labels is not None:
            changes.decide(said, before, said.labels)
    if not reading.is_sorted:
        changes.absent = len(history.standing) - len({each.first for _, each in pairs if each})
    return changes


def _revises(
    pairs: Sequence[tuple[Said, Standing | None]], reading: SheetReading, sheet: Sheet
) -> Callable[[Standing], bool]:
    """Whether the sheet is a later version of the one that made a decision.

    It then answers most of the patents that they share. A fresh export answers few of them.
    """
    rows = Counter((each.latest.decision.source, said.is_blank) for said, each in pairs if each)

    def revises(standing: Standing) -> bool:
        decision, earlier = standing.latest.decision, standing.latest.sheet
        if decision.source == PAGE or (reading.is_own and decision.picked == Picked.SUPPLIED):
            return False
        emptied = rows[decision.source, True]
        is_namesake = earlier is not None and _name(earlier) == _name(sheet)
        return emptied <= max(rows[decision.source, False], FEW * is_namesake)

    return revises


def _name(sheet: Sheet) -> str:
    return Path(sheet.added_as or sheet.path).stem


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
        if before and _is_same(history, said.labels, before.labels):
            changes.repeat(said, before, answered)
        elif _is_same(history, said.labels, was.labels if was else None):
            continue
        elif (
            before and said.is_blank and not (was and _is_same(history, was.labels, before.labels))
        ):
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
