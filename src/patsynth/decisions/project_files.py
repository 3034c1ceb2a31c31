"""Which files hold a project's patents, and the table that is built from them."""

from dataclasses import replace
from pathlib import Path

from patsynth.decisions.history import History
from patsynth.decisions.log import FileVersion, Role
from patsynth.decisions.sheet_rows import load_labelled, open_file
from patsynth.decisions.vocabulary import Vocabulary
from patsynth.patents.table import HELD_OUT, PatentTable, TableFile
from patsynth.project import Project
from patsynth_core.errors import InputError
from patsynth_readers import is_hub_name
from patsynth_readers.labelling import give_labels
from patsynth_readers.pools import load_pool
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply
from patsynth_readers.table import Table


def project_files(project: Project, history: History) -> list[FileVersion]:
    """The files of patents in order of precedence, each with the settings to read it by.

    They are those that params.yaml names, and those that it named before a checkout. A tab that
    was imported stays, whichever tab the settings name now.
    """
    data = project.params.data
    held_out: list[tuple[Role, str | None]] = [("test", data.test), ("validation", data.validation)]
    files = [_unlogged(project, path, role) for role, path in held_out if path]
    every_name = {Path(each).as_posix() for each in data.sources}
    roles: tuple[Role, ...] = ("documents", "unlabelled")
    for role in roles:
        named = [Path(each).as_posix() for each in getattr(data, role)]
        logged = [
            replace(each, role=role, read=data.read.model_copy(update={"sheet": each.read.sheet}))
            for each in history.files.values()
            if each.path in named
            or (each.role == role and each.path not in every_name and _exists(project, each.path))
        ]
        # A file that was added with --sheet does not follow the tab in the settings.
        pinned = {each.path for each in logged if each.options.sheet}
        wanted = [_unlogged(project, path, role) for path in named if path not in pinned]
        options = {each.path: each.options for each in logged}
        wanted = [replace(each, options=options.get(each.path, each.options)) for each in wanted]
        ordered = [*logged, *wanted] if role == "documents" else [*wanted, *logged]
        by_key = {each.key: each for each in ordered} | {each.key: each for each in logged}
        files += (each for key, each in by_key.items() if key not in history.retired)
    return files


def _unlogged(project: Project, path: str, role: Role) -> FileVersion:
    return FileVersion(path=path, digest="", role=role, read=project.params.data.read)


def _exists(project: Project, name: str) -> bool:
    return (project / name).exists() or is_hub_name(name)


def open_tabs(project: Project, history: History) -> list[tuple[FileVersion, Table]]:
    """Open each of the project's files, and each of a workbook's tabs once."""
    files = project_files(project, history)
    opened: dict[object, tuple[FileVersion, Table]] = {}
    for file in files:
        try:
            table = open_file(project.locate(file.path), file.role, file.settings)
        except InputError:
            # A workbook that gained a tab can no longer be read without naming one.
            if file.key[1] or sum(each.path == file.path for each in files) == 1:
                raise
        else:
            opened.setdefault((file.path, file.role, table.sheet.name), (file, table))
    return list(opened.values())


def build_table(project: Project, history: History) -> PatentTable:
    """Read the project's files into one table. An export is parsed once for each content."""
    read, opened = project.params.data.read, open_tabs(project, history)
    check_settings_apply([table for _, table in opened], read)
    vocabulary = Vocabulary(history.labels.taxonomy(), history.labels)
    files = [
        TableFile(*file.key, file.role, load_labelled(table, read, vocabulary.spellings))
        if file.role in HELD_OUT
        else TableFile(*file.key, file.role, load_pool(table, project.memo_path))
        for file, table in opened
    ]
    held_out = [each.loaded for each in files if each.role in HELD_OUT]
    _, doubts = give_labels(held_out, vocabulary.spellings, read.labels_from_codes)
    for each in held_out:
        _update_labels(each, vocabulary)
        each.stream.table.doubts += doubts
    table = PatentTable()
    for file in files:
        table.join(file.loaded.records, file.role)
        table.name_last_file(file)
    return table


def _update_labels(file: LoadedFile, vocabulary: Vocabulary) -> None:
    if not any(each.document.labels for each in file.records):
        raise InputError(
            f"No labelled patent was found in {file.stream.table.source}. Name the labels' "
            "column under data.read.columns in params.yaml."
        )
    for each in file.records:
        each.document = replace(each.document, labels=vocabulary.current(each.document.labels))
