"""What a person typed into a sorted or review sheet, apart from what patsynth wrote there."""

from dataclasses import dataclass, field, replace

from patsynth.decisions import own_columns as own
from patsynth.decisions.log import Labels
from patsynth.decisions.own_columns import RowCheck, cell_digest, own_column
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.aliases import LEVELS
from patsynth_readers.answers import answer_key
from patsynth_readers.headers import Column
from patsynth_readers.label_columns import LabelColumns
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.records import LoadedFile, records_of
from patsynth_readers.rows import Row, RowStream
from patsynth_readers.table import Table
from patsynth_readers.values import labels_of

ACCEPTS = {"ok", "okay", "o.k", "accept", "accepted", "agree", "agreed", "correct"}
NONE = ("none",)


@dataclass(slots=True)
class SheetEdits:
    """What a person typed into one of patsynth's sheets.

    `picked` and `checks` are by row. In the `cleared` rows, a person's labels were deleted.
    """

    file: LoadedFile
    picked: dict[int, str] = field(default_factory=dict)
    checks: dict[int, RowCheck] = field(default_factory=dict)
    cleared: set[int] = field(default_factory=set)
    unchecked: list[int] = field(default_factory=list)
    is_sorted: bool = False


def load_edits(table: Table, taxonomy: Taxonomy, column: Column | None) -> SheetEdits:
    """Read the labels as they were typed. A sorted sheet's untouched rows are left out."""
    reader = _RowReader(table, taxonomy, column)
    edits = SheetEdits(LoadedFile(reader.stream, []))
    for row, record in records_of(reader.stream):
        check = RowCheck.parse(reader.cell(row, own.CHECK))
        picked = check.picked if check else Picked.DOUBT if reader.typed else Picked.NOTICED
        labels = reader.labels(row, check)
        if not check:
            edits.unchecked.append(row.number)
        elif check.picked == Picked.NOTICED:
            edits.is_sorted = True
            if labels == ():
                continue
        if labels is None:
            edits.cleared.add(row.number)
        record.document = replace(record.document, labels=labels or ())
        edits.file.records.append(record)
        edits.picked[row.number] = str(picked)
        edits.checks |= {row.number: check} if check else {}
    return edits


class _RowReader:
    def __init__(self, table: Table, taxonomy: Taxonomy, typed: Column | None) -> None:
        self._table, self._taxonomy, self._matcher = table, taxonomy, LabelMatcher(taxonomy)
        names = (own.PREDICTED, own.NAMES, own.DECIDED_BY, own.CHECK)
        self._columns = {name: own_column(table.header, name) for name in names}
        self.typed = typed
        flat = {name: each for name, each in table.columns.items() if name not in LEVELS}
        read = typed or self._columns[own.PREDICTED]
        self.stream = RowStream(replace(table, columns=flat), LabelColumns([read] if read else []))

    def cell(self, row: Row, name: str) -> object:
        column = self._columns[name]
        return row.cells[column.position] if column else None

    def labels(self, row: Row, check: RowCheck | None) -> Labels | None:
        """The labels that were typed: empty if none were, and None if they were deleted."""
        written = row.document.labels if self.typed else ()
        if self.typed and check and cell_digest(row.cells[self.typed.position]) == check.typed:
            written = ()
        edited = self._edited(row, check) if check else None
        if accepts := [each for each in written if self._accepts(each)]:
            shown = self._shown(row) if edited is None else edited
            return (*shown, *(each for each in written if each not in accepts)) or NONE
        if written or edited is None:
            return written
        if any(map(self._accepts, edited)):
            raise InputError(
                f"{self._table.place(row.number)}: {edited[0]!r} took the place of the prediction. "
                f"Type the labels there, or undo that and type it in a column {own.TYPED!r}."
            )
        if not edited and self.cell(row, own.DECIDED_BY) == own.PERSON:
            return None
        return edited or NONE

    def _accepts(self, written: str) -> bool:
        return answer_key(written) in ACCEPTS and bool(self._matcher.match([written])[1])

    def _shown(self, row: Row) -> Labels:
        if not self._columns[own.PREDICTED]:
            raise InputError(
                f"{self._table.place(row.number)}: there is no prediction to accept, since the "
                f"column {own.PREDICTED!r} is gone. Type the labels."
            )
        written = labels_of(self.cell(row, own.PREDICTED))
        found, unknown = self._matcher.match(written)
        return written if unknown else self._taxonomy.most_specific(found)

    def _edited(self, row: Row, check: RowCheck) -> Labels | None:
        changed = [
            labels_of(self.cell(row, name))
            for name, digest in ((own.PREDICTED, check.predicted), (own.NAMES, check.names))
            if self._columns[name] and cell_digest(self.cell(row, name)) != digest
        ]
        meant = {self._taxonomy.with_ancestors(self._matcher.match(each)[0]) for each in changed}
        if len(meant) > 1:
            raise InputError(
                f"{self._table.place(row.number)}: {own.PREDICTED!r} and {own.NAMES!r} were both "
                "edited, and differ. Make them agree."
            )
        return changed[0] if changed else None
