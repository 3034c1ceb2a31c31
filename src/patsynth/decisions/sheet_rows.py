"""Reading a sheet as one answer for each of its patents, in today's labels."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from patsynth.decisions.log import FileVersion, Labels
from patsynth.decisions.own_columns import (
    ADDED,
    CHECK,
    EXPORTED,
    TYPED,
    RowCheck,
    added_columns,
    is_own_sheet,
    own_column,
    typed_column,
)
from patsynth.decisions.own_sheets import SheetEdits, load_edits
from patsynth.decisions.vocabulary import Vocabulary, new_labels
from patsynth.patents.table import PatentRef
from patsynth_core.console import shell_words
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import advice
from patsynth_readers.answers import Says
from patsynth_readers.headers import Column, named_columns
from patsynth_readers.inputs import ROLES
from patsynth_readers.labelling import give_labels, labelled_stream, load
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.merging import merge
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply, open_patents
from patsynth_readers.settings import ReadSettings
from patsynth_readers.table import Table
from patsynth_readers.values import labels_of, text_of


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetRow:
    """What a sheet says of one patent. `labels` are None where it says nothing.

    `is_blank` is also true of an empty cell that counts as no label. `is_cleared` means that a
    decision shown in a sorted sheet was deleted. Only an export says `by` whom it was decided,
    and which labels were `unasked`.
    """

    patent: PatentRef
    number: int
    labels: Labels | None
    picked: str = Picked.SUPPLIED
    is_blank: bool = False
    is_cleared: bool = False
    check: RowCheck | None = None
    by: str | None = None
    unasked: Labels = ()

    @property
    def stamp(self) -> str:
        return self.check.stamp if self.check else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetContents:
    """A sheet that was read. `is_own` means that patsynth wrote it, to sort or to review."""

    file: LoadedFile
    rows: list[SheetRow]
    new_labels: list[Label] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_own: bool = False
    is_sorted: bool = False


def open_file(source: str, role: str, settings: ReadSettings) -> Table:
    """Open a file of patents. Ids that patsynth gave to its rows are not taken for numbers."""
    likely = ROLES.get(role, ROLES["documents"])
    table = open_patents(source, settings, likely_sheets=likely, text_optional=role != "unlabelled")
    if column := own_column(table.header, CHECK):
        checks = (RowCheck.parse(cells[column.position]) for _, cells in islice(table.rows(), 10))
        if any(check and check.id_is_ours for check in checks):
            table.columns.pop("id", None)
    return table


def load_labelled(table: Table, settings: ReadSettings, taxonomy: Taxonomy | None) -> LoadedFile:
    stream = labelled_stream(table, settings, taxonomy)
    return load(stream, settings.labels_from_codes, count_labels=taxonomy is None)


def read_sheet(
    source: str, version: FileVersion, vocabulary: Vocabulary, *, may_add_labels: bool
) -> SheetContents:
    """Read a sheet's answers. One that patsynth wrote adds no label, and has no negatives."""
    settings = version.settings
    if version.role == "unlabelled":
        plain = {"unlabelled_rows": "pool", "labels_from_codes": None}
        settings = settings.model_copy(update=plain)
    table = open_file(source, version.role, settings)
    check_settings_apply([table], version.options)
    try:
        if is_own_sheet(table.header):
            return _read_own(table, settings, vocabulary, version.options.columns.get("labels"))
        return _read_supplied(table, settings, vocabulary, may_add_labels)
    except InputError as error:
        message = str(error).replace("(--labels FILE)", "(patsynth labels add NAME)")
        raise InputError(message) from error


def _read_supplied(
    table: Table, settings: ReadSettings, vocabulary: Vocabulary, may_add_labels: bool
) -> SheetContents:
    file = load_labelled(table, settings, None if may_add_labels else vocabulary.spellings)
    new, near = new_labels(file, settings, vocabulary) if may_add_labels else ([], [])
    vocabulary = vocabulary.plus(new)
    _, doubts = give_labels([file], vocabulary.spellings, settings.labels_from_codes)
    rows, warnings = sheet_rows(file, vocabulary, settings.unlabelled_rows == "negatives")
    used = vocabulary.taxonomy.with_ancestors(label for each in rows for label in each.labels or ())
    return SheetContents(
        file=file,
        rows=rows,
        new_labels=[label for label in new if label.id in used],
        warnings=[*file.stream.warnings(), *near, *doubts, *warnings],
    )


def _read_own(
    table: Table, settings: ReadSettings, vocabulary: Vocabulary, named: str | None
) -> SheetContents:
    columns = dict(table.columns)
    column = next(iter(named_columns(table.header, named)), None) if named else None
    column = column or typed_column(table.header)
    edits = load_edits(table, vocabulary.spellings, column)
    try:
        _, doubts = give_labels([edits.file], vocabulary.spellings, None)
    except InputError as error:
        remedy = "Type ok to accept a prediction, `ok; LABEL` to add to it, or none for no label."
        raise InputError(f"{error}\n{remedy}") from error
    rows, warnings = sheet_rows(edits.file, vocabulary, False, edits)
    table.columns = columns | {
        "labels": [each for each in columns.get("labels", []) if each != column],
        "patsynth": added_columns(table.header) + ([column] if column else []),
    }
    theirs = labelled_stream(table, settings.model_copy(update={"labels_from_codes": None}), None)
    other = [each for role in ("labels", "relevance") for each in theirs.sources.get(role, ())]
    other = [each for each in other if each != column]
    if other and not (edits.is_sorted or any(each.labels is not None for each in rows)):
        # Nothing was typed in our column, so the person may have used one of their own.
        file = load(theirs, None, count_labels=False)
        with suppress(InputError) if column else nullcontext():
            _, doubts = give_labels([file], vocabulary.spellings, None)
            edits, other = replace(edits, file=file), []
            rows, warnings = sheet_rows(file, vocabulary, False, edits)
    other = [*islice(_filled_with_labels(table, vocabulary.spellings, column), 1), *other]
    warnings += (
        f"The column {each.name!r} was not read. If you typed labels there, add the sheet with "
        f"--column {shell_words(f'labels={each.name}')}"
        for each in other[:1]
    )
    warnings += (
        f"{table.place(number)} has no {CHECK!r}, so an edited prediction cannot be told from an "
        f"untouched one. Only a column {TYPED!r} is read in such rows."
        for number in edits.unchecked[:1]
    )
    return SheetContents(
        file=edits.file,
        rows=rows,
        warnings=[*warnings, *edits.file.stream.warnings(), *doubts],
        is_own=True,
        is_sorted=edits.is_sorted,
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


def sheet_rows(
    file: LoadedFile, vocabulary: Vocabulary, negatives: bool, edits: SheetEdits | None = None
) -> tuple[list[SheetRow], list[str]]:
    """Unite the rows of each patent into one answer. Returns these, and the warnings."""
    rows, nameless, patents = [], [], merge([file.records], ["documents"])
    edits, place = edits or SheetEdits(file), file.stream.table.place
    for patent in patents:
        records = [record for _, record in patent.mentions]
        answers = [each for each in records if each.answered]
        if not (patent.number or patent.document.text):
            nameless += [place(each.number) for each in answers]
            continue
        number = (answers or records)[0].number
        is_none = negatives and all(each.says is Says.NOTHING for each in records)
        rows.append(
            SheetRow(
                patent=PatentRef.of(patent),
                number=number,
                labels=vocabulary.given_now(patent.document.labels) if answers or is_none else None,
                picked=edits.picked.get(number, Picked.SUPPLIED),
                is_blank=not answers,
                is_cleared=any(each.number in edits.cleared for each in records),
                check=edits.checks.get(number),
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
    rows = _with_exported_columns(rows, file.stream.table, vocabulary)
    return rows, [*warnings, *advice.contradictions(file.stream.table, patents)]


def _with_exported_columns(
    rows: list[SheetRow], table: Table, vocabulary: Vocabulary
) -> list[SheetRow]:
    """In a sheet from `labels export`, also read how each patent was picked, and by whom."""
    decided, picked, source, by, unasked = (own_column(table.header, name) for name in EXPORTED)
    if not (decided and picked and source):
        return rows
    cells, matcher = dict(replace(table).rows()), LabelMatcher(vocabulary.spellings)

    def exported(row: SheetRow) -> SheetRow:
        own = cells[row.number]
        silent, _ = matcher.match(labels_of(unasked.cell(own)) if unasked else ())
        return replace(
            row,
            picked=text_of(picked.cell(own)).lower() or Picked.SUPPLIED,
            by=text_of(by.cell(own)) if by else None,
            unasked=vocabulary.given_now(silent),
        )

    return list(map(exported, rows))
