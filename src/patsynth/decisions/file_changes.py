"""Logging what was changed by hand in data/input and in params.yaml."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from patsynth.decisions.first_entry import first_entry, labels_used
from patsynth.decisions.import_rules import ImportOptions, SheetImport
from patsynth.decisions.log import Edit, Entry, FileVersion, Role
from patsynth.decisions.project_files import project_files
from patsynth.decisions.recorder import Recorder
from patsynth.decisions.sheet_rows import SheetContents, SheetRow, read_sheet
from patsynth.decisions.taxonomy_file import file_edits
from patsynth.decisions.vocabulary import Vocabulary
from patsynth.patents.table import HELD_OUT
from patsynth.project import input_files, paths
from patsynth_core.errors import InputError
from patsynth_core.queries import check_queries
from patsynth_readers import is_hub_name, read_taxonomy
from patsynth_readers.merging import PatentIndex
from patsynth_readers.phrases import listed


class FileChanges:
    """Compares the project's files with their last logged versions."""

    def __init__(self, recorder: Recorder, options: ImportOptions) -> None:
        self.recorder, self.options = recorder, options
        self.project, self.history = recorder.project, recorder.history
        self._digests = input_files.input_digests(self.project)

    def catch_up(self) -> None:
        """Record an entry for each change."""
        history, data = self.history, self.project.params.data
        kept: dict[str, str | None] = dict.fromkeys(history.kept.keys() - self._digests.keys())
        kept |= {path: x for path, x in self._digests.items() if history.kept.get(path) != x}
        if kept:
            self.recorder.table = None
            self.recorder.record(Entry(kept=kept))
        if data.is_demo:
            return
        if not (history.files or history.sole):
            self._start()
        removed = self._follow_taxonomy_file()
        for role in HELD_OUT:
            self._follow_held_out(role)
        for file in project_files(self.project, history):
            if file.role not in HELD_OUT:
                self._follow_sheet(replace(file, digest=self._digest(file.path)))
        self._drop(removed)

    def _digest(self, name: str) -> str:
        """The digest of a file. It is empty for a missing one, or for a dataset on the Hub."""
        if name not in self._digests and (path := self.project / name).exists():
            return input_files.digest_of(path)
        return self._digests.get(name, "")

    def _version(self, source: str, role: Role) -> FileVersion:
        name, read = Path(source).as_posix(), self.project.params.data.read
        return FileVersion(path=name, digest=self._digest(name), role=role, read=read)

    def _stored(self, version: FileVersion) -> str:
        kept = input_files.kept_version(self.project, version.path, version.digest)
        return str(kept) if version.digest else version.path

    def _start(self) -> None:
        data = self.project.params.data
        if missing := [x for x in data.sources if not (self._digest(x) or is_hub_name(x))]:
            raise InputError(
                f"This copy of the project lacks its decisions and {listed(missing, 3)}, since git "
                f"holds neither. Copy {paths.DECISIONS} here from the original, and the files are "
                "put back."
            )
        roles: list[tuple[str | None, Role]] = [(x, "documents") for x in data.documents]
        roles += [(getattr(data, role), role) for role in HELD_OUT]
        roles.append((data.labels, "labels"))
        entry, warnings = first_entry(
            self.project, [self._version(x, r) for x, r in roles if x], self.options
        )
        if (self.project / input_files.WITNESS).exists():
            warnings.append(
                f"{paths.LOG} is missing, and was started again from the files. Edits of the "
                f"taxonomy and corrections from sorted sheets are only in {paths.DECISIONS}."
            )
        self.recorder.record(entry)
        self.recorder.lines += (f"Warning: {each}" for each in warnings)

    def _follow_taxonomy_file(self) -> list[str]:
        """Log the edits of the taxonomy file, and return the labels that it no longer lists."""
        last, source = self.history.sole.get("labels"), self.project.params.data.labels
        if not source or (last and last.digest == self._digest(source)):
            return []
        new, old = read_taxonomy(self.project.locate(source)), []
        check_queries(new, source)
        with suppress(InputError):
            old = list(read_taxonomy(self._stored(last))) if last else []
        edits, removed = file_edits(self.history.labels, old, new)
        self.recorder.record(
            Entry(action="edit", edits=edits, files=[self._version(source, "labels")])
        )
        return removed

    def _drop(self, removed: Sequence[str]) -> None:
        if not removed:
            return
        used = {label for each in self.recorder.decisions.own.values() for label in each.labels}
        if needed := [x for x in removed if x in used | self.history.held_out_labels()]:
            raise InputError(
                f"{self.project.params.data.labels} no longer lists {listed(needed)}, which "
                "patents still have. Put the file back as it was, and use `patsynth labels` with "
                "rename, merge or drop."
            )
        self.recorder.record(Entry(action="edit", edits=[Edit("drop", each) for each in removed]))

    def _follow_held_out(self, role: Role) -> None:
        last, source = self.history.sole.get(role), getattr(self.project.params.data, role)
        if not source:
            if last and last.path:
                self.recorder.record(Entry(files=[replace(last, path="", digest="", labels=())]))
        elif not last or replace(last, labels=()) != self._version(source, role):
            version, whole = self._version(source, role), self.history.labels.taxonomy()
            used = labels_used(self.recorder.read(self.project.locate(source), version, whole).rows)
            self.recorder.record(Entry(files=[replace(version, labels=used)]))

    def _follow_sheet(self, version: FileVersion) -> None:
        """Import a file that params.yaml newly names, or the cells that were edited in one."""
        last = self.history.files.get(version.key)
        is_pool = version.role == "unlabelled"
        if is_pool and not last:
            # The labels that an export came with are nobody's decisions.
            first = self.history.first_kept.get(version.path, version.digest)
            self.recorder.record(Entry(files=[last := replace(version, digest=first)]))
        if last and last.role != version.role and not is_pool:
            last = None
        if last and last.digest == version.digest and (is_pool or last.read == version.read):
            return
        old = self._read_kept(last) if last else None
        try:
            sheet = self.recorder.read(
                self.project.locate(version.path), version, self.recorder.decisions.taxonomy
            )
        except InputError as error:
            if not is_pool:
                raise
            # An export's own tags are no labels. Typed ones are read once they are corrected.
            if old:
                self.recorder.lines.append(f"Warning: no label in {version.path} was read. {error}")
            else:
                self.recorder.record(Entry(files=[version]))
            return
        typed, untouched = set[int](), set[int]()
        if last and old:
            for row, before in _paired(sheet.rows, old.rows, last.digest == version.digest):
                is_same = self.history.labels.are_same(row.labels, before.labels)
                (untouched if is_same else typed).add(row.number)
        imported = SheetImport(
            self.recorder.decisions,
            sheet,
            version.path,
            self.options,
            typed=typed,
            untouched=untouched,
        )
        self.recorder.record(
            Entry(
                action="import" if imported.logged else "",
                files=[version],
                decisions=imported.logged,
            )
        )
        if imported.logged or not is_pool:
            self.recorder.report(sheet, imported, f"{version.path}{' was edited' if last else ''}")

    def _read_kept(self, version: FileVersion) -> SheetContents | None:
        vocabulary = Vocabulary(self.history.labels.taxonomy(), self.history.labels)
        may_add = not self.project.params.data.labels and version.role != "unlabelled"
        with suppress(InputError):
            return read_sheet(self._stored(version), version, vocabulary, may_add_labels=may_add)
        return None


def _paired(
    new: Sequence[SheetRow], old: Sequence[SheetRow], is_same_file: bool
) -> Iterator[tuple[SheetRow, SheetRow]]:
    """Yield each row that the file had before, with what it said then."""
    index = PatentIndex()
    by_patent = dict(zip(index.add([x.patent.record for x in old], ""), old, strict=True))
    by_number = {each.number: each for each in old} if is_same_file else {}
    for row, position in zip(new, index.add([x.patent.record for x in new], ""), strict=True):
        if before := by_number.get(row.number) or by_patent.get(position):
            yield row, before
