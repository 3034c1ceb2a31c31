"""A file as what it says about each patent, in today's labels."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from patsynth.project.decisions.label_history import LabelHistory
from patsynth.project.decisions.log import Labels, Mention, Role, Sheet
from patsynth.project.decisions.own_columns import (
    ADDED,
    CHECK,
    TYPED,
    Check,
    added_columns,
    is_own_sheet,
    own_column,
    typed_column,
)
from patsynth.project.decisions.own_sheets import Typed, load_typed
from patsynth_core.documents import Document, Picked
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import advice
from patsynth_readers.headers import Column, named_columns
from patsynth_readers.inputs import ROLES
from patsynth_readers.labelling import give_labels, labelled_stream, load
from patsynth_readers.labels import PATH_SEPARATOR, LabelMatcher, label_key
from patsynth_readers.limits import check_label_count
from patsynth_readers.merging import merge
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply, open_patents
from patsynth_readers.settings import ReadSettings
from patsynth_readers.table import Table
from patsynth_readers.values import labels_of

D = TypeVar("D", bound=Document)


@dataclass(frozen=True, slots=True, kw_only=True)
class Said:
    """What a file's rows say of one patent. `labels` are None where they say nothing.

    `is_blank` is also true of an empty cell that counts as no label. `is_cleared` means that a
    decision shown in a sorted sheet was deleted.
    """

    patent: Mention
    row: int
    labels: Labels | None
    picked: str = Picked.SUPPLIED
    is_blank: bool = False
    is_cleared: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetReading:
    """`new_labels` are those that the file adds to the taxonomy."""

    file: LoadedFile
    said: list[Said]
    new_labels: list[Label] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_own: bool = False
    is_sorted: bool = False


class Vocabulary:
    """A taxonomy that also knows its labels by their former names."""

    def __init__(self, taxonomy: Taxonomy, history: LabelHistory) -> None:
        self.taxonomy, self._history = taxonomy, history
        taken = {label_key(each) for label in taxonomy for each in (label.id, label.name)}
        self.former: dict[str, str | None] = {}
        for old, new in history.former.items():
            if label_key(old) not in taken and (new is None or new in taxonomy.column):
                taken.add(label_key(old))
                self.former[old] = new
        former = (Label(old, old, new) for old, new in self.former.items())
        self.spellings = Taxonomy([*taxonomy, *former])

    def current(self, labels: Labels) -> Labels:
        now = (self.former.get(each, each) for each in self._history.follow(labels))
        return tuple(dict.fromkeys(filter(None, now)))

    def updated(self, documents: Sequence[D]) -> list[D]:
        """Documents that were read with `spellings`, in today's labels."""
        return [replace(each, labels=self.current(each.labels)) for each in documents]

    def given_now(self, labels: Labels) -> Labels:
        """Unlike `current`, this keeps a label beside one that has moved out from under it."""
        now = (self.former.get(each, each) for each in labels)
        return tuple(dict.fromkeys(filter(None, now)))

    def plus(self, labels: Sequence[Label]) -> "Vocabulary":
        return Vocabulary(Taxonomy([*self.taxonomy, *labels]), self._history)


def settings_of(sheet: Sheet, read: ReadSettings | None = None) -> ReadSettings:
    """The project's settings, now or when the sheet was read, with the options given to `add`."""
    read, options = read or sheet.read, sheet.options
    changes = {"columns": read.columns | options.columns, "sheet": options.sheet or read.sheet}
    return read.model_copy(update=changes)


def open_file(source: str, role: Role, settings: ReadSettings) -> Table:
    likely = ROLES.get(role, ROLES["documents"])
    table = open_patents(source, settings, likely_sheets=likely, text_optional=role != "unlabelled")
    if column := own_column(table.header, CHECK):
        checks = (Check.parse(cells[column.position]) for _, cells in islice(table.rows(), 10))
        if any(check and check.id_is_ours for check in checks):
            table.columns.pop("id", None)
    return table


def load_labelled(table: Table, settings: ReadSettings, taxonomy: Taxonomy | None) -> LoadedFile:
    stream = labelled_stream(table, settings, taxonomy)
    return load(stream, settings.labels_from_codes, count_labels=taxonomy is None)


def read_sheet(
    source: str, sheet: Sheet, vocabulary: Vocabulary, *, may_add_labels: bool
) -> SheetReading:
    """A sheet that patsynth wrote adds no label, and its empty cells are never an answer."""
    settings = settings_of(sheet)
    table = open_file(source, sheet.role, settings)
    check_settings_apply([table], sheet.options)
    try:
        if is_own_sheet(table.header):
            return _read_own(table, settings, vocabulary, sheet.options.columns.get("labels"))
        return _read_supplied(table, settings, vocabulary, may_add_labels)
    except InputError as error:
        message = str(error).replace("(--labels FILE)", "(patsynth labels add NAME)")
        raise InputError(message) from error


def _read_supplied(
    table: Table, settings: ReadSettings, vocabulary: Vocabulary, may_add_labels: bool
) -> SheetReading:
    depth = settings.labels_from_codes
    file = load_labelled(table, settings, None if may_add_labels else vocabulary.spellings)
    new, near = new_labels(file, settings, vocabulary) if may_add_labels else ([], [])
    vocabulary = vocabulary.plus(new)
    _, doubts = give_labels([file], vocabulary.spellings, depth)
    said, warnings = what_is_said(file, vocabulary, settings.unlabelled_rows == "negatives")
    used = vocabulary.taxonomy.with_ancestors(label for each in said for label in each.labels or ())
    return SheetReading(
        file=file,
        said=said,
        new_labels=[label for label in new if label.id in used],
        warnings=[*file.stream.warnings(), *near, *doubts, *warnings],
    )


def _copy(file: LoadedFile) -> LoadedFile:
    return LoadedFile(file.stream, [replace(each) for each in file.records])


def new_labels(
    file: LoadedFile, settings: ReadSettings, vocabulary: Vocabulary
) -> tuple[list[Label], list[str]]:
    """The labels that the file implies and the taxonomy lacks, and the doubts about them."""
    depth = settings.labels_from_codes
    with suppress(InputError):
        if not depth:
            give_labels([_copy(file)], vocabulary.spellings, None)
            return [], []
    implied, doubts = give_labels([_copy(file)], None, depth)
    matcher = LabelMatcher(vocabulary.spellings)
    ids: dict[str | None, str | None] = {None: None}
    new = []
    for label in sorted(implied, key=lambda each: len(implied.with_ancestors([each.id]))):
        found, unknown = matcher.match([label.id])
        if not unknown:
            ids[label.id] = next(iter(vocabulary.given_now(found)), None)
            continue
        parent = ids[label.parent]
        is_path = parent and label.id != label.name
        ids[label.id] = path = f"{parent}{PATH_SEPARATOR}{label.name}" if is_path else label.id
        if not is_path or matcher.match([path])[1]:
            new.append(Label(path, label.name, parent))
            if len(likely := matcher.likely(path)) > 1:
                raise InputError(f"{file.stream.table.source}: {matcher.complaint(path)}")
            doubts += [
                f"The new label {path!r} looks like {each!r}. If they are one: "
                f"patsynth labels merge {shlex.join([path, each])}"
                for each in likely
            ]
    check_label_count(file.stream.table.source, len(vocabulary.taxonomy) + len(new))
    return new, doubts


def _read_own(
    table: Table, settings: ReadSettings, vocabulary: Vocabulary, named: str | None
) -> SheetReading:
    columns = dict(table.columns)
    column = next(iter(named_columns(table.header, named)), None) if named else None
    column = column or typed_column(table.header)
    typed = load_typed(table, vocabulary.spellings, column)
    try:
        _, doubts = give_labels([typed.file], vocabulary.spellings, None)
    except InputError as error:
        remedy = "Type ok to accept a prediction, `ok; LABEL` to add to it, or none for no label."
        raise InputError(f"{error}\n{remedy}") from error
    said, warnings = what_is_said(typed.file, vocabulary, False, typed)
    table.columns = columns | {
        "labels": [each for each in columns.get("labels", []) if each != column],
        "patsynth": added_columns(table.header) + ([column] if column else []),
    }
    theirs = labelled_stream(table, settings.model_copy(update={"labels_from_codes": None}), None)
    other = [each for role in ("labels", "relevance") for each in theirs.sources.get(role, ())]
    other = [each for each in other if each != column]
    if other and not (typed.is_sorted or any(each.labels is not None for each in said)):
        # Nothing was typed in our column, so the person may have used one of their own.
        file = load(theirs, None, count_labels=False)
        with suppress(InputError) if column else nullcontext():
            _, doubts = give_labels([file], vocabulary.spellings, None)
            typed, other = replace(typed, file=file), []
            said, warnings = what_is_said(file, vocabulary, False, typed)
    other = [*islice(_filled_with_labels(table, vocabulary.spellings, column), 1), *other]
    warnings += (
        f"The column {each.name!r} was not read. If you typed labels there, add the sheet with "
        f"--column {shlex.quote(f'labels={each.name}')}"
        for each in other[:1]
    )
    warnings += (
        f"{table.place(number)} has no {CHECK!r}, so an edited prediction cannot be told from an "
        f"untouched one. Only a column {TYPED!r} is read in such rows."
        for number in typed.unchecked[:1]
    )
    return SheetReading(
        file=typed.file,
        said=said,
        warnings=[*warnings, *typed.file.stream.warnings(), *doubts],
        is_own=True,
        is_sorted=typed.is_sorted,
    )


def _filled_with_labels(table: Table, taxonomy: Taxonomy, read: Column | None) -> Iterator[Column]:
    """The columns that are not read, though their first entry is a label."""
    known = [x for role, some in table.columns.items() if role != "patsynth" for x in some]
    known += filter(None, [read, *(own_column(table.header, name) for name in ADDED)])
    waiting = {Column(*each) for each in enumerate(table.header)}.difference(known)
    # A copy, since a pass over the rows starts the table's tally again.
    matcher, rows = LabelMatcher(taxonomy), replace(table).rows()
    while waiting and (row := next(rows, None)):
        _, cells = row
        for each in sorted(waiting):
            if written := labels_of(cells[each.position]):
                waiting.remove(each)
                if not matcher.match(written)[1]:
                    yield each


def what_is_said(
    file: LoadedFile, vocabulary: Vocabulary, negatives: bool, typed: Typed | None = None
) -> tuple[list[Said], list[str]]:
    """One for each patent, whose rows are united, and the warnings about them."""
    said, contradictions, nameless = [], [], []
    picked: Mapping[int, str] = typed.picked if typed else {}
    for patent in merge([file.records], ["documents"]):
        rows = [record for _, record in patent.mentions]
        answers = [each for each in rows if each.answered]
        place = file.stream.table.place
        if not (patent.number or patent.document.text):
            nameless += [place(each.number) for each in answers]
            continue
        if patent.document.labels:
            contradictions += [place(each.number) for each in answers if not each.document.labels]
        row = (answers or rows)[0].number
        said.append(
            Said(
                patent=Mention.of(patent),
                row=row,
                labels=vocabulary.given_now(patent.document.labels)
                if answers or negatives
                else None,
                picked=picked.get(row, Picked.SUPPLIED),
                is_blank=not answers,
                is_cleared=bool(typed and any(each.number in typed.cleared for each in rows)),
            )
        )
    warnings = [f"{each}: labels without a number or text were left out." for each in nameless[:1]]
    written = {label for each in file.records for label in each.document.labels}
    warnings += (
        f"{file.stream.table.source}: {old!r} "
        + (f"was read as {new!r}." if new else "is no label any more, and was left out.")
        for old, new in vocabulary.former.items()
        if old in written
    )
    return said, [*warnings, *advice.contradictions(contradictions)]


def patents_by_row(file: LoadedFile) -> dict[int, Mention]:
    patents = merge([file.records], ["documents"])
    return {
        record.number: Mention.of(patent) for patent in patents for _, record in patent.mentions
    }
