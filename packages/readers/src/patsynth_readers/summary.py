"""What was understood of one file."""

from collections import Counter
from dataclasses import dataclass, field

from patsynth_readers.phrases import counted, listed, quoted
from patsynth_readers.rows import RowStream


@dataclass(slots=True, kw_only=True)
class FileSummary:
    """A file's form and columns, and what became of its rows.

    `rows` is the sum of `documents`, `duplicates`, `elsewhere`, `without_text` and `skipped`.
    `elsewhere` counts, for each other file, the rows whose patent is kept there.
    """

    source: str
    role: str
    form: str
    columns: dict[str, str]
    unused_columns: list[str]
    unread_sheets: list[str]
    rows: int
    skipped: int
    documents: int = 0
    labelled: int = 0
    answered_none: int = 0
    duplicates: int = 0
    without_text: int = 0
    renamed: int = 0
    elsewhere: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, stream: RowStream, role: str, data_rows: int) -> "FileSummary":
        table = stream.table
        used = {column.position for columns in stream.sources.values() for column in columns}
        form = [table.sheet.form]
        if table.sheet.name:
            form.append(f"sheet {quoted(table.sheet.name)}")
        if table.header_number > 1:
            form.append(f"header in {table.sheet.unit} {table.header_number}")
        return cls(
            source=table.source,
            role=role,
            form=", ".join(form),
            columns=stream.columns,
            unused_columns=[
                name for at, name in enumerate(table.header) if name.strip() and at not in used
            ],
            unread_sheets=list(table.unread_sheets),
            rows=data_rows + table.tally.skipped,
            skipped=table.tally.skipped,
            warnings=stream.warnings(),
        )

    def lines(self) -> list[str]:
        columns = "; ".join(f"{name} = {header}" for name, header in self.columns.items())
        fates = [
            (self.duplicates, counted(self.duplicates, "duplicate") + " merged"),
            *((count, f"{count:,} kept in {other}") for other, count in self.elsewhere.items()),
            (self.without_text, f"{self.without_text:,} without text"),
            (self.skipped, f"{self.skipped:,} blank or not a patent"),
        ]
        rows = [counted(self.documents, "document"), *(text for count, text in fates if count)]
        commonest = listed((label for label, _ in self.labels.most_common()), 5)
        noes = f", {self.answered_none:,} answered with no or none," if self.answered_none else ""
        unread = self.documents - self.labelled - self.answered_none
        details = [
            (True, f"columns: {columns}"),
            (self.unused_columns, f"columns not used: {listed(self.unused_columns)}"),
            (self.unread_sheets, f"sheets not read: {listed(self.unread_sheets)}"),
            (True, f"{counted(self.rows, 'row')}: {', '.join(rows)}"),
            (
                self.labels,
                f"{self.labelled:,} labelled{noes} and {unread:,} not, with "
                f"{counted(len(self.labels), 'label')}: {commonest}",
            ),
            (
                self.renamed,
                f"{counted(self.renamed, 'id')} shared with other text: '#2' or more added",
            ),
        ]
        return [f"{self.source} ({self.form})", *(f"  {text}" for shown, text in details if shown)]
