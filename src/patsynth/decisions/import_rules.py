"""The rules by which a sheet's rows change the decisions. None looks at the file's name."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from patsynth.decisions.current import CurrentDecision, Decisions
from patsynth.decisions.history import LoggedDecision
from patsynth.decisions.log import PAGE, Decision, Labels
from patsynth.decisions.own_columns import cell_digest
from patsynth.decisions.sheet_rows import SheetContents, SheetRow
from patsynth.patents.table import PatentRef
from patsynth_core.documents import Picked
from patsynth_readers.phrases import counted

MOST_SHOWN = 5
OUTCOMES = ("new", "corrected", "withdrawn", "unchanged")


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Who imports, and the flags of `patsynth add`."""

    by: str
    withdraw: bool = False
    overwrite: bool = False
    random: bool = False


def decision_of(row: SheetRow, source: str, by: str) -> Decision:
    return Decision(
        patent=row.patent,
        labels=row.labels,
        picked=row.picked,
        by=by if row.by is None else row.by,
        unasked=row.unasked,
        source=source,
        row=row.number,
        stamp=row.stamp,
    )


class SheetImport:
    """What importing a sheet would log, and what to tell of it.

    `rows` has the table's row for each of the sheet's. For an edit of data/input, `typed` has the
    numbers of the rows whose answer was changed, and `untouched` of those that are as they were.
    """

    def __init__(
        self,
        decisions: Decisions,
        sheet: SheetContents,
        source: str,
        options: ImportOptions,
        *,
        typed: Collection[int] = (),
        untouched: Collection[int] = (),
    ) -> None:
        if options.random:
            sheet = replace(sheet, rows=[replace(x, picked=Picked.RANDOM) for x in sheet.rows])
        self._decisions, self._labels = decisions, decisions.history.labels
        self._sheet, self._source, self._options = sheet, source, options
        self._typed, self._untouched = typed, untouched
        self.logged: list[Decision] = []
        self.skipped: list[PatentRef] = []
        self.counts: Counter[str] = Counter()
        self._changes: list[str] = []
        self._stale: list[str] = []
        self.rows = decisions.table.join([row.patent.record for row in sheet.rows])
        pairs, family = list(zip(sheet.rows, self.rows, strict=True)), decisions.table.family
        self._answered_families = {family[at] for row, at in pairs if not row.is_blank}
        given = {row.labels or () for row in sheet.rows}
        self._named = {label for labels in given for label in self._labels.most_specific(labels)}
        # The labels on which the sheet's rows have a say.
        self._asked = set(self._labels.by_id) if sheet.is_own else self._labels.closed(self._named)
        for row, at in pairs:
            if row.is_cleared:
                self._clear(row, at)
            elif row.is_blank:
                self._take_blank(row, at)
            else:
                self._take_answer(row, at)

    @property
    def has_answers(self) -> bool:
        return bool(self.counts.keys() - {"kept"}) or not all(x.is_blank for x in self._sheet.rows)

    def _take_blank(self, row: SheetRow, at: int) -> None:
        """Take an empty cell or a `?`. It changes nothing without --withdraw or --negatives."""
        decisions, own = self._decisions, self._decisions.own.get(at)
        if own and self._options.withdraw:
            self._decide(replace(row, labels=None), own)
        elif own and self._labels.are_same(row.labels, own.labels):
            self.counts["unchanged"] += 1
        elif own:
            self.counts["kept"] += 1
        elif decisions.of(at) or decisions.table.family[at] in self._answered_families:
            return
        elif row.labels is not None and not self._options.withdraw:
            self._take_answer(row, at)
        elif row.picked.startswith(Picked.BEST):
            self.skipped.append(row.patent)

    def _clear(self, row: SheetRow, at: int) -> None:
        """Withdraw the decision that a sorted sheet showed, if it still stands."""
        shown, row = self._decisions.of(at), replace(row, labels=None)
        if not (shown and shown.logged):
            self.counts["unchanged"] += 1
            return
        cell = self._decisions.taxonomy.with_ancestors(shown.labels)
        is_as_shown = row.check and row.check.predicted == cell_digest(cell)
        if self._options.overwrite or (is_as_shown and not self._imported_before(row, at)):
            self._decide(row, shown)
            if shown.row != at:
                self._log(replace(row, patent=self._decisions.table.ref(shown.row)))
        else:
            self._leave_out(row, shown)

    def _take_answer(self, row: SheetRow, at: int) -> None:
        own = self._decisions.own.get(at)
        current = own or self._decisions.of(at)
        current = current if current and current.logged else None
        earlier, answer = self._imported_before(row, at), row
        if current and self._only_adds(current):
            others = (each for each in current.labels if each not in self._named)
            answer = replace(row, labels=self._labels.most_specific((*others, *(row.labels or ()))))
        if current and not self._sheet.is_own:
            silent = (each for each in current.unasked if each not in self._asked)
            answer = replace(answer, unasked=(*silent, *row.unasked))
        is_known = any(each.decision.by in ("", self._by(row)) for each in earlier)
        is_fresh = self._options.overwrite or row.number in self._typed
        if current and self._labels.are_same(answer.labels, current.labels):
            self.counts["unchanged"] += 1
            if set(current.unasked) - set(answer.unasked):
                self.counts["restated"] += 1
                self._log(answer)
            elif self._options.random and self._decisions.picked(at) != Picked.RANDOM:
                self._log(answer)
            elif not (is_known or row.number in self._untouched):
                self._log(answer, stands=not own)
        elif row.number in self._untouched:
            return
        elif is_fresh or not earlier:
            self._decide(answer, current)
            if answer.labels != row.labels:
                self.counts["added"] += 1
        elif current and current.logged and earlier[-1].entry == current.logged.entry:
            self.counts["unchanged"] += 1  # It is a part of that decision.
        else:
            self._leave_out(row, current)
            if not is_known:
                self._log(answer, stands=False)
        if answer.labels != row.labels and not earlier and row.number not in self._untouched:
            self._log(replace(row, by=""), stands=False)  # So it is known when it comes again.

    def _only_adds(self, current: CurrentDecision) -> bool:
        """Whether the sheet names only labels that were added after the patent was decided."""
        if self._sheet.is_own or self._options.overwrite or not self._named:
            return False
        first = self._decisions.first_answer(current.row).entry
        newer = {*self._labels.newer_than(first), *current.unasked}
        return self._named <= newer & self._labels.added

    def _imported_before(self, row: SheetRow, at: int) -> list[LoggedDecision]:
        """The earlier imports of this answer. For a sheet of ours, only imports of that sheet."""
        history = self._decisions.history
        return [
            each
            for each in self._decisions.answers.get(at, ())
            if each.decision.source != PAGE
            and row.stamp in ("", each.decision.stamp)
            and self._labels.are_same(history.labels_of(each), row.labels)
        ]

    def _by(self, row: SheetRow) -> str:
        return self._options.by if row.by is None else row.by

    def _log(self, row: SheetRow, *, stands: bool = True) -> None:
        self.logged.append(replace(decision_of(row, self._source, self._options.by), stands=stands))

    def _decide(self, row: SheetRow, before: CurrentDecision | None) -> None:
        self.counts["withdrawn" if row.labels is None else "corrected" if before else "new"] += 1
        self._log(row)
        if before:
            self._changes.append(f"{name_of(row)}: {shown(before.labels)} -> {shown(row.labels)}")

    def _leave_out(self, row: SheetRow, current: CurrentDecision | None) -> None:
        self.counts["stale"] += 1
        now = shown(current.labels) if current else "undecided"
        self._stale.append(f"{name_of(row)}: {shown(row.labels)} here, and now {now}")

    def lines(self, name: str) -> Iterator[str]:
        counts = self.counts
        yield f"{name}: {', '.join(f'{counts[each]:,} {each}' for each in OUTCOMES)}."
        yield from indented(self._changes)
        if counts["stale"]:
            yield (
                f"  Left out as stale: {counted(counts['stale'], 'row')} whose answer has been "
                "replaced since. To take them anyway, add the file with --overwrite."
            )
            yield from indented(self._stale, 4)
        if counts["kept"]:
            yield (
                f"  Empty here, and keeping their labels: {counted(counts['kept'], 'patent')}. "
                "To withdraw those, add the file with --withdraw."
            )
        if counts["added"]:
            yield (
                f"  The file names only newer labels, so {counted(counts['added'], 'patent')} kept "
                "the others. To replace those, add it with --overwrite."
            )
        if counts["restated"]:
            yield (
                "  Now also a no to the newer labels that this file uses: "
                f"{counted(counts['restated'], 'unchanged row')}."
            )


def name_of(row: SheetRow) -> str:
    return row.patent.document.id if row.patent.has_id else f"row {row.number}"


def shown(labels: Labels | None) -> str:
    return "withdrawn" if labels is None else "; ".join(labels) or "none"


def indented(lines: list[str], indent: int = 2) -> Iterator[str]:
    """Yield the first few lines, and a count of the others."""
    yield from (" " * indent + each for each in lines[:MOST_SHOWN])
    if len(lines) > MOST_SHOWN:
        yield f"{' ' * indent}and {len(lines) - MOST_SHOWN:,} more"
