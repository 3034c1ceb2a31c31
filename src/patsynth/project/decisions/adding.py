"""`patsynth add`: a sheet's decisions go into the log, and a copy of it into the project."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from patsynth import project
from patsynth.project.decisions import changes, copies, reading
from patsynth.project.decisions.log import Entry, Sheet
from patsynth.project.decisions.own_columns import PREDICTED, TYPED
from patsynth.project.decisions.reading import SheetReading
from patsynth.project.decisions.recording import Recorder, recording
from patsynth.project.outputs import allow_replacing
from patsynth.project.params import editing, load_params
from patsynth_core.errors import InputError
from patsynth_readers import FileSummary, is_hub_name
from patsynth_readers.pools import load_pool
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply
from patsynth_readers.settings import ReadSettings


def add_file(source: str, options: ReadSettings, *, unlabelled: bool, withdraw: bool) -> list[str]:
    """Returns what changed. A file that is refused changes nothing."""
    with recording() as recorder:
        if recorder.data.is_demo:
            raise InputError(
                "This project uses the demo. Make your own with `patsynth init --documents`."
            )
        found = recorder.sheet(source, "unlabelled" if unlabelled else "documents")
        path = source if is_hub_name(source) else copies.place_for(Path(source), found.digest)
        sheet = replace(found, path=path, options=options, added_as=Path(source).name)
        if unlabelled:
            entry = _pool_entry(recorder, source, sheet)
        else:
            entry = _decisions_entry(recorder, source, sheet, withdraw)
        sheet = entry.sheets[0]
        if sheet.role == "sorted":
            copies.keep(sheet.path, sheet.digest, Path(source))
        elif sheet.digest and not Path(sheet.path).exists():
            copies.copy(Path(source), Path(sheet.path), sheet.digest)
            entry.kept[sheet.path] = sheet.digest
        recorder.record(entry)
        recorder.write()
        if sheet.role != "sorted" and sheet.path not in getattr(load_params().data, sheet.role):
            with editing(project.PARAMS) as params:
                params["data"][sheet.role] = [*getattr(recorder.data, sheet.role), sheet.path]
    # The project's own copy goes on being read, so no output may take its place.
    if not (unlabelled or Path(source).resolve().is_relative_to(project.INPUT.resolve())):
        allow_replacing(Path(source), sheet.digest)
    return recorder.lines


def _pool_entry(recorder: Recorder, source: str, sheet: Sheet) -> Entry:
    table = reading.open_file(source, sheet.role, reading.settings_of(sheet))
    check_settings_apply([table], sheet.options)
    file = load_pool(table, project.memo_path())
    recorder.lines += _understood(file)
    return Entry(sheets=[sheet])


def _decisions_entry(recorder: Recorder, source: str, sheet: Sheet, withdraw: bool) -> Entry:
    was_edited = any(x.path == sheet.path for each in recorder.pending for x in each.sheets)
    if was_edited and Path(source).exists() and Path(source).samefile(sheet.path) and not withdraw:
        return Entry(sheets=[recorder.history.sheets.get(sheet.path, sheet)])
    found = recorder.read(source, sheet)
    if found.is_sorted:
        # All but a few of its rows are predictions, so it is kept but not read again.
        sheet = replace(sheet, role="sorted", path=Path(source).name)
    made = changes.added(recorder.history, found, sheet, withdraw=withdraw)
    if not made.counts:
        raise InputError("\n".join([*_understood(found.file), *_refusal(source, found, made)]))
    recorder.lines += _understood(found.file)
    recorder.tell(found, made, source)
    return Entry(sheets=[sheet], decisions=made.decisions)


def _understood(file: LoadedFile) -> list[str]:
    """The file's form and columns."""
    file.stream.columns.pop("patsynth", None)
    return FileSummary.of(file.stream, "documents", len(file.records)).lines()[:2]


def _refusal(source: str, found: SheetReading, made: changes.Changes) -> Iterator[str]:
    yield from (f"Warning: {each}" for each in found.warnings)
    if found.is_sorted:
        remedy = f"Correct its column {PREDICTED!r} and save it: untouched rows are no decisions."
    elif column := next(iter(found.file.stream.sources.get("labels", ())), None):
        name = column.name if column.name != PREDICTED else ""
        remedy = f"Fill in its column {name!r}" if name else f"Give it a column {TYPED!r}, fill it"
        remedy += " and save it, or add it with --unlabelled."
    else:
        remedy = (
            f"Give it a column {TYPED!r}, name another with --column labels=HEADER, or add it "
            "with --unlabelled."
        )
    yield f"{source} brings no new labels. {remedy}"
    if made.kept:
        yield f"To withdraw the decisions on {made.kept:,} of its patents, add it with --withdraw."
