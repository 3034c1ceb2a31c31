"""The entry that starts a log: the files of a new project, or of one that had no log."""

from collections.abc import Sequence
from dataclasses import replace

from patsynth.decisions.import_rules import ImportOptions, decision_of
from patsynth.decisions.label_history import LabelHistory
from patsynth.decisions.log import Decision, Edit, Entry, FileVersion, Labels
from patsynth.decisions.own_columns import CHECK, is_own_sheet, own_column
from patsynth.decisions.sheet_rows import SheetRow, load_labelled, open_file, sheet_rows
from patsynth.decisions.vocabulary import Vocabulary
from patsynth.project import Project
from patsynth_core.documents import Picked
from patsynth_readers import read_taxonomy
from patsynth_readers.labelling import give_labels
from patsynth_readers.merging import PatentIndex
from patsynth_readers.phrases import counted, listed


def first_entry(
    project: Project, files: Sequence[FileVersion], options: ImportOptions
) -> tuple[Entry, list[str]]:
    """Return the entry and its warnings. A sheet with row checks is left to be imported later."""
    data = project.params.data
    given = read_taxonomy(project.locate(data.labels)) if data.labels else None
    sheets = [each for each in files if each.role != "labels"]
    opened = [(x, open_file(project.locate(x.path), x.role, data.read)) for x in sheets]
    loaded = [
        (version, load_labelled(table, data.read, given))
        for version, table in opened
        if not (version.role == "documents" and own_column(table.header, CHECK))
    ]
    taxonomy, _ = give_labels([file for _, file in loaded], given, data.read.labels_from_codes)
    vocabulary = Vocabulary(taxonomy, LabelHistory())
    logged = [each for each in files if each.role == "labels"]
    answers: list[list[Decision]] = []
    for version, file in loaded:
        rows, _ = sheet_rows(file, vocabulary, data.read.unlabelled_rows == "negatives")
        if version.role != "documents":
            logged.append(replace(version, labels=labels_used(rows)))
            continue
        if options.random or is_own_sheet(file.stream.header):
            picked = Picked.RANDOM if options.random else Picked.DOUBT
            rows = [replace(row, picked=picked) for row in rows]
        answered = (row for row in rows if row.labels is not None)
        answers.append([decision_of(row, version.path, options.by) for row in answered])
        logged.append(version)
    decisions, differing = _united(answers)
    edits = [Edit("put" if given else "imply", label.id, label) for label in taxonomy]
    warning = (
        f"The files give different labels to {counted(len(differing), 'patent')}: "
        f"{listed(differing, 5)}. Each was given all of them; to correct that, add a sheet with "
        "the right ones and --overwrite."
    )
    return Entry(edits=edits, files=logged, decisions=decisions), [warning] * bool(differing)


def labels_used(rows: Sequence[SheetRow]) -> Labels:
    return tuple(sorted({label for each in rows for label in each.labels or ()}))


def _united(files: Sequence[list[Decision]]) -> tuple[list[Decision], list[str]]:
    """Unite the labels that several files give to one patent, since none of them is the latest."""
    index, by_patent = PatentIndex(), dict[int, list[Decision]]()
    for answers in files:
        positions = index.add([each.patent.record for each in answers], "documents")
        for position, answer in zip(positions, answers, strict=True):
            by_patent.setdefault(position, []).append(answer)
    decisions, parts, differing = [], list[Decision](), []
    for answers in by_patent.values():
        labels = tuple(dict.fromkeys(x for each in answers for x in each.labels or ()))
        decisions.append(replace(answers[0], labels=labels))
        if others := [each for each in answers if set(each.labels or ()) != set(labels)]:
            differing.append(answers[0].patent.document.id)
            parts += (replace(each, stands=False, by="") for each in others)
    return [*decisions, *parts], differing
