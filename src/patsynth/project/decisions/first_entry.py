"""The entry that starts a log: the files of a new project, or of one that had no log."""

from collections.abc import Sequence
from dataclasses import replace

from patsynth.project.decisions.label_history import LabelHistory
from patsynth.project.decisions.log import Decision, Edit, Entry, Sheet
from patsynth.project.decisions.own_columns import CHECK, is_own_sheet, own_column
from patsynth.project.decisions.reading import (
    Said,
    Vocabulary,
    load_labelled,
    open_file,
    what_is_said,
)
from patsynth_core.documents import Picked
from patsynth_readers import read_taxonomy
from patsynth_readers.labelling import give_labels
from patsynth_readers.merging import merge
from patsynth_readers.phrases import counted, listed
from patsynth_readers.settings import DataSettings


def first_entry(
    data: DataSettings, sheets: Sequence[Sheet], *, unite: bool
) -> tuple[Entry, list[str]]:
    """The entry and its warnings. A sheet with row checks is left for an entry of its own.

    With `unite`, a patent gets the labels of all files, which have no order. Else the last wins.
    """
    given = read_taxonomy(data.labels) if data.labels else None
    opened = [(x, open_file(x.path, x.role, data.read)) for x in sheets if x.role != "labels"]
    loaded = [
        (sheet, load_labelled(table, data.read, given))
        for sheet, table in opened
        if not (sheet.role == "documents" and own_column(table.header, CHECK))
    ]
    taxonomy, _ = give_labels([file for _, file in loaded], given, data.read.labels_from_codes)
    vocabulary = Vocabulary(taxonomy, LabelHistory())
    logged = [each for each in sheets if each.role == "labels"]
    answers: list[tuple[Sheet, list[Said]]] = []
    for sheet, file in loaded:
        said, _ = what_is_said(file, vocabulary, data.read.unlabelled_rows == "negatives")
        if sheet.role == "documents":
            picked = Picked.DOUBT if is_own_sheet(file.stream.header) else Picked.SUPPLIED
            answers.append(
                (sheet, [replace(x, picked=picked) for x in said if x.labels is not None])
            )
            logged.append(sheet)
        else:
            logged.append(replace(sheet, labels=labels_used(said)))
    decisions, differing = _decisions(answers, unite)
    edits = [Edit("put" if given else "imply", label.id, label) for label in taxonomy]
    outcome = "Each was given all of them" if unite else "The last file's were kept"
    warning = (
        f"The files give different labels to {counted(len(differing), 'patent')}: "
        f"{listed(differing, 5)}. {outcome}; to correct that, add a sheet with the right ones."
    )
    return Entry(edits=edits, sheets=logged, decisions=decisions), [warning] * bool(differing)


def labels_used(said: Sequence[Said]) -> tuple[str, ...]:
    return tuple(sorted({label for each in said for label in each.labels or ()}))


def _decisions(
    answers: Sequence[tuple[Sheet, list[Said]]], unite: bool
) -> tuple[list[Decision], list[str]]:
    files = [[x.patent.record(at) for at, x in enumerate(said)] for _, said in answers]
    decisions, differing = [], []
    for patent in merge(files, ["documents"] * len(files)):
        rows = [(answers[file][0], answers[file][1][each.number]) for file, each in patent.mentions]
        rows = [each for each in rows if not each[1].is_blank] or rows
        given = [said.labels or () for _, said in rows]
        if len(set(map(frozenset, given))) > 1:
            differing.append(patent.document.id)
        sheet, said = rows[0]
        decisions.append(
            Decision(
                patent=said.patent,
                labels=tuple(dict.fromkeys(sum(given, ()))) if unite else given[-1],
                picked=said.picked,
                source=sheet.path,
                row=said.row,
            )
        )
    return decisions, differing
