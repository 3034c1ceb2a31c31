"""A sorted sheet that was delivered earlier, and how today's rows differ from it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from patsynth.decisions import own_columns as own
from patsynth.decisions.current import CurrentDecision
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorter import Sorter
from patsynth_core.errors import InputError
from patsynth_readers import RowStream
from patsynth_readers.answers import Says, says
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.phrases import listed
from patsynth_readers.records import records_of
from patsynth_readers.values import labels_of

CHANGES = NEW, CORRECTED, STATUS = "new", "corrected", "status"


@dataclass(frozen=True, slots=True, kw_only=True)
class ComparedRow(SortedRow):
    """A row with its `change`. `model_now` has the model's labels, if they are not those kept."""

    change: str
    model_now: tuple[str, ...] | None

    def json_row(self) -> dict[str, object]:
        return SortedRow.json_row(self) | {"change": self.change, "model_now": self.model_now}


@dataclass(frozen=True, slots=True)
class DeliveredRow:
    """`entries` is the length that the log had when the row was written."""

    labels: tuple[str, ...]
    decided_by: Decider
    status: str | None
    entries: int


class Delivery:
    """The sheet's rows, by their patent's row in the table and then by their id."""

    def __init__(self, source: str, sorter: Sorter, columns: Mapping[str, str]) -> None:
        self._sorter, self._matcher = sorter, LabelMatcher(sorter.taxonomy)
        table = sorter.open_rows(source, columns).table
        names = (own.PREDICTED, own.DECIDED_BY, own.CHECK)
        found = [own.own_column(table.header, name) for name in names]
        if not found[0]:
            raise InputError(
                f"--since {source}: there is no column {own.PREDICTED!r}. Name a .xlsx or .csv "
                "file that `patsynth predict` wrote."
            )
        written = [[x and cells[x.position] for x in found] for _, cells in table.rows()]
        checks = [own.RowCheck.parse(check) for _, _, check in written]
        if any(check and check.id_is_ours for check in checks):
            table.columns.pop("id", None)
        records = [record for _, record in records_of(RowStream(table))]
        self.rows: dict[int, dict[str, DeliveredRow]] = {}
        patents = sorter.decisions.table.join(records)
        for patent, record, cells, check in zip(patents, records, written, checks, strict=True):
            self.rows.setdefault(patent, {})[record.document.id * record.has_id] = DeliveredRow(
                self._labels(cells[0], table.place(record.number)),
                Decider(str(cells[1])) if cells[1] in list(Decider) else Decider.CLASSIFIER,
                record.document.legal_status,
                int((check and check.stamp) or 0),
            )

    def _labels(self, cell: object, place: str) -> tuple[str, ...]:
        """The labels in a cell, followed through later edits of the taxonomy."""
        history, taxonomy = self._sorter.decisions.history.labels, self._sorter.taxonomy
        written = labels_of(cell)
        former = tuple(x for x in written if x in history.former and x not in taxonomy.column)
        named = [x for x in written if x in taxonomy.column or says(x) is not Says.NO]
        labels, unknown = self._matcher.match([x for x in named if x not in former])
        if unknown:
            raise InputError(f"{place}: this model has no label {listed(unknown)}. Correct it.")
        followed = (each for each in history.follow(former) if each in taxonomy.column)
        return taxonomy.with_ancestors([*labels, *followed])

    def compare(
        self, row: SortedRow, patent: int, relative: int, decision: CurrentDecision | None
    ) -> ComparedRow:
        """Give the row the labels that it was delivered with, unless a person has decided since.

        `relative` is the patent that stands for its family, whose labels a new member takes.
        """
        own_rows = self.rows.get(patent, {})
        same = own_rows.get(row.document.id) or own_rows.get("")
        earlier = same or next(iter((own_rows or self.rows.get(relative, {})).values()), None)
        change, model_now = "" if own_rows else NEW, None
        if own_rows and not (same and same.status in (None, row.document.legal_status)):
            change = STATUS
        if (
            earlier
            and decision
            and not (decision.logged and decision.logged.entry <= earlier.entries)
        ):
            change = CORRECTED if own_rows and row.labels != earlier.labels else change
        elif earlier and (decision or earlier.decided_by is Decider.PERSON):
            row = replace(row, decision=earlier.labels)
        elif earlier:
            model_now = row.labels if row.labels != earlier.labels else None
            is_off = row.prediction.off_topic and not earlier.labels
            kept = replace(row.prediction, labels=earlier.labels, off_topic=is_off)
            row = replace(row, prediction=kept, predicted_by=earlier.decided_by)
        parts = {each.name: getattr(row, each.name) for each in fields(SortedRow)}
        return ComparedRow(**parts, change=change, model_now=model_now)
