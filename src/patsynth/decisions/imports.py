"""`patsynth add`: a sheet's decisions go into the log, and a copy of it into the project."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from patsynth.decisions.access import recording
from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.import_rules import ImportOptions, SheetImport
from patsynth.decisions.join import entries_to_join
from patsynth.decisions.log import Entry, FileVersion, is_log
from patsynth.decisions.own_columns import PREDICTED, TYPED
from patsynth.decisions.recorder import Recorder
from patsynth.decisions.sheet_rows import SheetContents, open_file
from patsynth.decisions.training import input_warnings, training_inputs
from patsynth.patents.table import TableFile
from patsynth.project import Project, input_files, paths
from patsynth.project.outputs import allow_replacing
from patsynth.project.params import editing
from patsynth_core.errors import InputError
from patsynth_readers import FileSummary, is_hub_name
from patsynth_readers.phrases import counted
from patsynth_readers.pools import load_pool
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply
from patsynth_readers.settings import ReadSettings


def add_file(
    project: Project,
    source: str,
    settings: ReadSettings,
    options: ImportOptions,
    *,
    unlabelled: bool = False,
) -> list[str]:
    """Import a sheet, an export or another log, and return what to tell the user.

    A file that is refused changes nothing.
    """
    if project.params.data.is_demo:
        raise InputError(
            "This project uses the demo. Make your own with `patsynth init --documents`."
        )
    with recording(project, options.by) as recorder:
        if is_log(Path(source)):
            _join_log(recorder, source)
        else:
            _add_patents(recorder, source, settings, options, unlabelled)
    return [*recorder.lines, *_outlook(project, recorder.decisions)]


def _join_log(recorder: Recorder, source: str) -> None:
    entries = entries_to_join(recorder.history, History.of(Path(source)))
    for entry in entries:
        recorder.record(replace(entry, kept={}, files=[]))
    count = counted(sum(len(each.decisions) for each in entries), "decision")
    recorder.lines.append(f"{source}: joined to the project's log, which gains {count}.")


def _add_patents(
    recorder: Recorder,
    source: str,
    settings: ReadSettings,
    options: ImportOptions,
    unlabelled: bool,
) -> None:
    project, file = recorder.project, Path(source)
    digest = input_files.digest_of(file) if file.exists() else ""
    version = FileVersion(
        path=source if is_hub_name(source) else input_files.place_for(project, file, digest),
        digest=digest,
        role="unlabelled" if unlabelled else "documents",
        read=project.params.data.read,
        options=settings,
        added_as=file.name,
    )
    # The same content under another name is the same file.
    same = (x for x in recorder.history.files.values() if digest and x.digest == digest)
    is_inside = file.resolve().is_relative_to((project / paths.INPUT).resolve())
    if not is_inside and (known := next((x for x in same if x.role == version.role), None)):
        version = replace(version, path=known.path)
    version = (_add_export if unlabelled else _add_sheet)(recorder, source, version, options)
    if digest:
        input_files.keep_version(project, version.path, digest, file)
    if version.role != "sorted" and digest and not (project / version.path).exists():
        input_files.copy(file, project / version.path, digest)
        recorder.record(Entry(kept={version.path: digest}))
    recorder.write()
    if version.role != "sorted" and version.path not in project.params.data.sources:
        with editing(project / paths.PARAMS) as params:
            named = getattr(project.params.data, version.role)
            params["data"][version.role] = [*named, version.path]
    # The project's own copy goes on being read, so no output may take its place.
    if not (unlabelled or is_inside):
        allow_replacing(file, digest)


def _add_export(
    recorder: Recorder, source: str, version: FileVersion, _: ImportOptions
) -> FileVersion:
    table = open_file(source, version.role, version.settings)
    check_settings_apply([table], version.options)
    recorder.lines += _understood(load_pool(table, recorder.project.memo_path))
    _record_import(recorder, Entry(action="import", files=[version]))
    return version


def _add_sheet(
    recorder: Recorder, source: str, version: FileVersion, options: ImportOptions
) -> FileVersion:
    sheet = recorder.read(source, version, recorder.decisions.taxonomy)
    if sheet.is_sorted:
        # All but a few of its rows are predictions, so it is kept but not read again.
        version = replace(version, role="sorted", path=Path(source).name)
    imported = SheetImport(recorder.decisions, sheet, version.path, options)
    if not imported.has_answers:
        raise InputError("\n".join([*_understood(sheet.file), *_refusal(source, sheet, imported)]))
    recorder.lines += _understood(sheet.file)
    if not sheet.is_sorted:
        recorder.decisions.table.name_last_file(TableFile(*version.key, version.role, sheet.file))
    _record_import(
        recorder,
        Entry(
            action="import", files=[version], decisions=imported.logged, skipped=imported.skipped
        ),
    )
    recorder.report(sheet, imported, source)
    return version


def _record_import(recorder: Recorder, entry: Entry) -> None:
    """Log an import, unless it adds nothing: `labels undo` should take back one that did."""
    [version], history = entry.files, recorder.history
    last = history.files.get(version.key) if version.key not in history.retired else None
    is_known = version.role == "sorted" or (
        last and replace(last, added_as=version.added_as) == version
    )
    if entry.decisions or not is_known:
        recorder.record(entry)


def _understood(file: LoadedFile) -> list[str]:
    """The lines that name the file's form and its columns."""
    file.stream.columns.pop("patsynth", None)
    return FileSummary.of(file.stream, "documents", len(file.records)).lines()[:2]


def _refusal(source: str, sheet: SheetContents, imported: SheetImport) -> Iterator[str]:
    yield from (f"Warning: {each}" for each in sheet.warnings)
    if sheet.is_sorted:
        remedy = f"Correct its column {PREDICTED!r} and save it: untouched rows are no decisions."
    elif column := next(iter(sheet.file.stream.sources.get("labels", ())), None):
        name = column.name if column.name != PREDICTED else ""
        remedy = f"Fill in its column {name!r}" if name else f"Give it a column {TYPED!r}, fill it"
        remedy += " and save it, or add it with --unlabelled."
    else:
        remedy = (
            f"Give it a column {TYPED!r}, name another with --column labels=HEADER, or add it "
            "with --unlabelled."
        )
    yield f"{source} brings no new labels. {remedy}"
    if kept := imported.counts["kept"]:
        yield f"To withdraw the decisions on {kept:,} of its patents, add it with --withdraw."


def _outlook(project: Project, decisions: Decisions) -> list[str]:
    """What the next run will learn from, or what will stop it."""
    try:
        inputs = training_inputs(decisions)
    except InputError as error:
        return [f"Warning: {error}"]
    return replace(inputs, warnings=input_warnings(project, decisions, inputs)).lines()
