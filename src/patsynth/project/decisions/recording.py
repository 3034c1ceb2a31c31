"""Bringing the log up to date with the project's files, and adding to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from patsynth import project
from patsynth.project.decisions import changes, copies, log, reading
from patsynth.project.decisions.first_entry import first_entry, labels_used
from patsynth.project.decisions.history import History
from patsynth.project.decisions.log import Edit, Entry, Mention, Role, Sheet
from patsynth.project.decisions.reading import SheetReading, Vocabulary
from patsynth.project.decisions.taxonomy_file import file_edits
from patsynth.project.params import load_params
from patsynth_core.code import code_digest
from patsynth_core.errors import InputError
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_readers import is_hub_name, read_taxonomy
from patsynth_readers.phrases import listed
from patsynth_readers.pools import load_pool
from patsynth_readers.settings import DataSettings

HELD_OUT: tuple[Role, ...] = ("validation", "test")


class Recorder:
    """The history with the entries that are not written yet, and `lines` that tell of them."""

    def __init__(self, data: DataSettings) -> None:
        self.data, self.history = data, History(log.read_log(project.LOG))
        self.pending: list[Entry] = []
        self.lines: list[str] = []
        self._digests: dict[str, str] = {}

    def record(self, entry: Entry) -> None:
        self.history.apply(entry)
        self.pending.append(entry)

    def sheet(self, source: str, role: Role) -> Sheet:
        """The file as it is now. A dataset on the Hub, or a missing file, has no digest."""
        path = Path(source).as_posix()
        digest = self._digests.get(path) or (
            copies.digest_of(Path(path)) if Path(path).exists() else ""
        )
        return Sheet(path=path, digest=digest, role=role, read=self.data.read)

    def read(self, source: str, sheet: Sheet) -> SheetReading:
        vocabulary = Vocabulary(self.history.taxonomy(), self.history.labels)
        found = reading.read_sheet(source, sheet, vocabulary, may_add_labels=not self.data.labels)
        # A label that fell out of use is still known to the history, and starts afresh.
        known = self.history.labels.by_id
        unused = [Edit("drop", each.id) for each in found.new_labels if each.id in known]
        for edits in (unused, [Edit("imply", each.id, each) for each in found.new_labels]):
            if edits:
                self.record(Entry(edits=edits))
        return found

    def tell(self, found: SheetReading, made: changes.Changes, name: str) -> None:
        self.lines += made.lines(name)
        if found.new_labels:
            self.lines.append(f"  New to the taxonomy: {listed(x.id for x in found.new_labels)}.")
        self.lines += (f"Warning: {each}" for each in found.warnings)

    def catch_up(self) -> None:
        """Log what was changed by hand in data/input and in params.yaml."""
        history = self.history
        self._digests = copies.input_digests()
        kept: dict[str, str | None] = dict.fromkeys(history.kept.keys() - self._digests.keys())
        kept |= {path: x for path, x in self._digests.items() if history.kept.get(path) != x}
        if kept:
            self.record(Entry(kept=kept))
        if self.data.is_demo:
            return
        reader = content_key(code_digest("patsynth_readers"), self.data.read.model_dump())
        if reader != history.reader:
            self.record(Entry(reader=reader, reread=dict(self._reread())))
        if not (history.sheets or history.sole):
            self._start()
        removed = self._follow_taxonomy_file()
        for path in labelled_files(self.data, history):
            self._follow_sheet(self.sheet(path, "documents"))
        for role in HELD_OUT:
            self._follow_held_out(role)
        self._drop(removed)

    def _start(self) -> None:
        roles: list[tuple[str | None, Role]] = [(x, "documents") for x in self.data.documents]
        roles += [(getattr(self.data, role), role) for role in HELD_OUT]
        roles.append((self.data.labels, "labels"))
        sheets = [self.sheet(source, role) for source, role in roles if source]
        had_a_log = copies.WITNESS.exists()
        entry, warnings = first_entry(self.data, sheets, unite=not had_a_log)
        if had_a_log:
            warnings.append(
                f"{project.LOG} is missing, and was started again from the files. Edits of the "
                f"taxonomy and corrections from sorted sheets are only in {project.DECISIONS}."
            )
        self.record(entry)
        self.lines += (f"Warning: {each}" for each in warnings)

    def _reread(self) -> Iterator[tuple[int, Mention]]:
        """The patents of the decisions, from their own rows, where they now read differently."""
        sheets, by_sheet = {}, defaultdict(list)
        for position, each in enumerate(self.history.decisions):
            if each.sheet:
                sheets[key := (each.sheet.path, each.sheet.digest)] = each.sheet
                by_sheet[key].append((position, each))
        for key, found in by_sheet.items():
            with suppress(InputError):
                sheet = sheets[key]
                settings = reading.settings_of(sheet, self.data.read)
                table = reading.open_file(_stored(sheet), sheet.role, settings)
                rows = reading.patents_by_row(load_pool(table))
                for position, each in found:
                    now = rows.get(each.decision.row or -1)
                    if now and now != each.decision.patent:
                        yield position, now

    def _follow_taxonomy_file(self) -> list[str]:
        last = self.history.sole.get("labels")
        if not self.data.labels:
            return []
        sheet = self.sheet(self.data.labels, "labels")
        if last and last.digest == sheet.digest:
            return []
        new, old = read_taxonomy(sheet.path), []
        with suppress(InputError):
            old = list(read_taxonomy(_stored(last))) if last else []
        edits, removed = file_edits(self.history.labels, old, new)
        self.record(Entry(edits=edits, sheets=[sheet]))
        return removed

    def _drop(self, removed: Sequence[str]) -> None:
        if not removed:
            return
        history = self.history
        used = {label for each in history.standing for label in each.labels or ()}
        if needed := [x for x in removed if x in used | history.held_out_labels()]:
            raise InputError(
                f"{self.data.labels} no longer lists {listed(needed)}, which patents still have. "
                "Put the file back as it was, and use `patsynth labels` with rename, merge or drop."
            )
        self.record(Entry(edits=[Edit("drop", each) for each in removed]))

    def _follow_sheet(self, sheet: Sheet) -> None:
        last = self.history.sheets.get(sheet.path)
        if last and (last.digest, last.read) == (sheet.digest, sheet.read):
            return
        old = None
        if last:
            sheet = replace(last, digest=sheet.digest, read=sheet.read)
            everything = Vocabulary(self.history.labels.taxonomy(), self.history.labels)
            with suppress(InputError):
                old = reading.read_sheet(
                    _stored(last), last, everything, may_add_labels=not self.data.labels
                )
        found = self.read(sheet.path, sheet)
        if last and old:
            same_rows = (last.digest, last.read.sheet) == (sheet.digest, sheet.read.sheet)
            made = changes.edited(self.history, old.said, found, sheet.path, same_rows=same_rows)
        else:
            made = changes.added(self.history, found, sheet, withdraw=False)
        self.record(Entry(sheets=[sheet], decisions=made.decisions))
        self.tell(found, made, f"{sheet.path}{' was edited' if last else ''}")

    def _follow_held_out(self, role: Role) -> None:
        last, source = self.history.sole.get(role), getattr(self.data, role)
        if not source:
            if last and last.path:
                self.record(Entry(sheets=[replace(last, path="", digest="", labels=())]))
            return
        sheet = self.sheet(source, role)
        if not last or replace(last, labels=()) != sheet:
            used = labels_used(self.read(sheet.path, sheet).said)
            self.record(Entry(sheets=[replace(sheet, labels=used)]))

    def write(self) -> None:
        """The copies come first, so that the log never names a version that is not kept."""
        for entry in self.pending:
            versions = [*entry.kept.items(), *((x.path, x.digest) for x in entry.sheets)]
            for path, digest in versions:
                if digest:
                    copies.keep(path, digest)
        if self.pending:
            log.append(self.pending)
        if self.history.kept:
            copies.leave_witness()
        self.pending = []


def _stored(sheet: Sheet) -> str:
    return str(copies.copy_of(sheet.path, sheet.digest)) if sheet.digest else sheet.path


def labelled_files(data: DataSettings, history: History) -> list[str]:
    """Those that params.yaml names, and those that it named before a checkout."""
    logged = (each.path for each in history.sheets.values() if each.role == "documents")
    named = [Path(each).as_posix() for each in data.documents]
    others = {Path(each).as_posix() for each in data.sources} - set(named)
    earlier = [x for x in logged if x in named or (x not in others and is_present(x))]
    return list(dict.fromkeys([*earlier, *named]))


def is_present(source: str) -> bool:
    return Path(source).exists() or is_hub_name(source)


@contextmanager
def recording() -> Iterator[Recorder]:
    """Yield the log, up to date and locked. Nothing is written unless the block succeeds."""
    if not project.PARAMS.is_file():
        load_params()  # It says that this is no project, before a folder is made.
    with log.locked():
        params = load_params()
        recorder = Recorder(params.data)
        recorder.lines += copies.put_back(recorder.history.kept, params.files)
        recorder.catch_up()
        yield recorder
        recorder.write()


def caught_up() -> History:
    """The history, once the edits made by hand are logged and told of."""
    with recording() as recorder:
        pass
    for line in recorder.lines:
        note(line)
    return recorder.history


def current_history(data: DataSettings) -> History:
    """The history as the next run will find it. Nothing is written."""
    recorder = Recorder(data)
    if copies.WITNESS.exists() or not recorder.history.kept:
        recorder.catch_up()
    return recorder.history
