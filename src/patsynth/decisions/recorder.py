"""Adding entries to a project's log."""

from patsynth.decisions import storage
from patsynth.decisions.conflicts import answers_by_person, is_conflict
from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.import_rules import SheetImport, indented, name_of, shown
from patsynth.decisions.log import Edit, Entry, FileVersion
from patsynth.decisions.project_files import build_table
from patsynth.decisions.sheet_rows import SheetContents, read_sheet
from patsynth.decisions.vocabulary import Vocabulary
from patsynth.patents.table import PatentTable
from patsynth.project import Project, input_files, paths
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.phrases import counted, listed


class Recorder:
    """A project's history, with the `pending` entries that are not written yet.

    `lines` tell the user of them. `table` is that of the project's files, if it is at hand.
    """

    def __init__(self, project: Project, table: PatentTable | None = None) -> None:
        self.project, self.history = project, History.of(project / paths.LOG)
        self.pending: list[Entry] = []
        self.lines: list[str] = []
        self.table = table
        self._decisions: Decisions | None = None

    @property
    def decisions(self) -> Decisions:
        """What the log says, with the pending entries. The first call reads the files."""
        if not self._decisions:
            table = build_table(self.project, self.history) if self.table is None else self.table
            self._decisions = Decisions(table, self.history)
        self._decisions.refresh()
        return self._decisions

    def record(self, entry: Entry) -> None:
        self.history.apply(entry)
        self.pending.append(entry)

    def write(self) -> None:
        """Write the pending entries, after a copy of each file that they name."""
        for entry in self.pending:
            for name, digest in [*entry.kept.items(), *((x.path, x.digest) for x in entry.files)]:
                if digest and not entry.joined:
                    input_files.keep_version(self.project, name, digest)
        if self.pending:
            storage.reconcile_files(self.project)
            storage.append(self.project, self.pending)
            self.history.bytes_read = (self.project / paths.LOG).stat().st_size
        if self.history.kept:
            input_files.leave_witness(self.project)
        self.pending = []

    def read(self, source: str, version: FileVersion, taxonomy: Taxonomy) -> SheetContents:
        """Read a sheet, and log the labels that it adds to a project with no taxonomy file."""
        may_add = not self.project.params.data.labels and version.role != "unlabelled"
        vocabulary = Vocabulary(taxonomy, self.history.labels)
        sheet = read_sheet(source, version, vocabulary, may_add_labels=may_add)
        # A label that fell out of use is still known to the history, and starts afresh.
        known = self.history.labels.by_id
        unused = [Edit("drop", each.id) for each in sheet.new_labels if each.id in known]
        for edits in (unused, [Edit("imply", each.id, each) for each in sheet.new_labels]):
            if edits:
                self.record(Entry(edits=edits))
        return sheet

    def report(self, sheet: SheetContents, imported: SheetImport, name: str) -> None:
        """Tell of an import that was recorded: what changed, and where people now differ."""
        self.lines += imported.lines(name)
        decisions, conflicts = self.decisions, []
        for row, at in zip(sheet.rows, imported.rows, strict=True):
            if not row.is_blank and is_conflict(decisions, at):
                answers = answers_by_person(decisions, at).items()
                said = (f"{by}: {shown(self.history.labels_of(each))}" for by, each in answers)
                conflicts.append(f"{name_of(row)} ({', '.join(said)})")
        if conflicts:
            self.lines.append(
                f"  In conflict, since two people differ: {counted(len(conflicts), 'patent')}. "
                "`patsynth review` offers them."
            )
            self.lines += indented(conflicts, 4)
        if sheet.new_labels:
            self.lines.append(f"  New to the taxonomy: {listed(x.id for x in sheet.new_labels)}.")
        self.lines += (f"Warning: {each}" for each in sheet.warnings)
