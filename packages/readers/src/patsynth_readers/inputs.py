"""Whole files as documents: labels matched, duplicates merged and every row accounted for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import advice
from patsynth_readers.families import group_families, with_family_names
from patsynth_readers.labelling import give_labels, labelled_stream, load
from patsynth_readers.merging import merge, with_unique_ids
from patsynth_readers.pools import load_pool
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply, open_patents
from patsynth_readers.settings import ReadSettings
from patsynth_readers.summary import FileSummary
from patsynth_readers.table import Table
from patsynth_readers.taxonomy_file import read_taxonomy

# In order of precedence, with the sheets or splits that each role takes from a source of several.
ROLES = {
    "test": ("test",),
    "validation": ("validation", "valid", "val", "dev"),
    "documents": ("train", "training", "labelled", "labeled"),
    "unlabelled": ("unlabelled", "unlabeled", "unsupervised"),
}


@dataclass(frozen=True, slots=True)
class Reading:
    """One file as it was read. `answered` has the ids of the patents with a label or a "none"."""

    documents: list[Document]
    summary: FileSummary
    taxonomy: Taxonomy
    answered: set[str] = field(default_factory=set)
    advice: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Inputs:
    """A project's patents by their role. `labelled` has one list for each delivery of labels.

    `former_pool` has, without their labels, the labelled patents that an unlabelled file holds too.
    """

    taxonomy: Taxonomy
    labelled: list[list[Document]]
    validation: list[Document]
    test: list[Document]
    unlabelled: list[Document]
    files: list[FileSummary] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    former_pool: list[Document] = field(default_factory=list)

    def lines(self) -> list[str]:
        """What was understood, for the user."""
        labelled, pool = sum(map(len, self.labelled)), len(self.unlabelled)
        return [
            *(line for file in self.files for line in file.lines()),
            f"To learn from: {labelled:,} labelled and {pool:,} unlabelled patents, and "
            f"{len(self.taxonomy):,} labels.",
            *(f"Warning: {warning}" for warning in self.warnings),
        ]


def read_file(source: str, settings: ReadSettings, taxonomy: Taxonomy | None = None) -> Reading:
    table = open_patents(source, settings, likely_sheets=ROLES["documents"])
    _, [reading], doubts = _read([table], ["documents"], settings, taxonomy)
    _require_patents([reading.summary])
    reading.summary.warnings += doubts
    return reading


def read_inputs(
    *,
    documents: Sequence[str] = (),
    labels: str | None = None,
    validation: str | None = None,
    test: str | None = None,
    unlabelled: Sequence[str],
    settings: ReadSettings,
    memo: Path | None = None,
) -> Inputs:
    """Read all of a project's files together, so that no patent is in two of them."""
    given = zip(ROLES, ([test], [validation], documents, unlabelled), strict=True)
    sources = [(source, role) for role, each in given for source in each if source]
    tables = [
        open_patents(
            source, settings, likely_sheets=ROLES[role], text_optional=role != "unlabelled"
        )
        for source, role in sources
    ]
    roles = [role for _, role in sources]
    taxonomy, readings, warnings = _read(
        tables, roles, settings, read_taxonomy(labels) if labels else None, memo
    )
    by_role: dict[str, list[list[Document]]] = {role: [] for role in ROLES}
    for reading in readings:
        by_role[reading.summary.role].append(reading.documents)
        warnings += [*reading.summary.warnings, *reading.advice]
    _require_labels(readings)
    if not any(reading.documents for reading in readings):
        _require_patents([reading.summary for reading in readings])
    negatives = settings.unlabelled_rows == "negatives"
    answered = {id for reading in readings for id in reading.answered}
    labelled = [[x for x in file if negatives or x.id in answered] for file in by_role["documents"]]
    pool = [x for x in _joined(by_role["documents"]) if not (negatives or x.id in answered)]
    warnings += advice.about_labels(taxonomy, _joined(labelled))
    order = ("documents", "validation", "test", "unlabelled")
    return Inputs(
        taxonomy=taxonomy,
        labelled=labelled,
        validation=_joined(by_role["validation"]),
        test=_joined(by_role["test"]),
        unlabelled=pool + _joined(by_role["unlabelled"]),
        files=sorted((each.summary for each in readings), key=lambda each: order.index(each.role)),
        warnings=warnings,
    )


def _read(
    tables: Sequence[Table],
    roles: Sequence[str],
    settings: ReadSettings,
    taxonomy: Taxonomy | None,
    memo: Path | None = None,
) -> tuple[Taxonomy, list[Reading], list[str]]:
    check_settings_apply(tables, settings)
    depth = settings.labels_from_codes
    files = [
        load_pool(table, memo)
        if role == "unlabelled"
        else load(labelled_stream(table, settings, taxonomy), depth, count_labels=taxonomy is None)
        for table, role in zip(tables, roles, strict=True)
    ]
    # The training files come first, since the first column of yes and no names its label.
    labelled = [
        file
        for wanted in ("documents", "validation", "test")
        for file, role in zip(files, roles, strict=True)
        if role == wanted
    ]
    taxonomy, doubts = give_labels(labelled, taxonomy, depth)
    return taxonomy, _merged(files, roles, taxonomy, settings), doubts


def _merged(
    files: Sequence[LoadedFile], roles: Sequence[str], taxonomy: Taxonomy, settings: ReadSettings
) -> list[Reading]:
    readings = [
        Reading([], FileSummary.of(file.stream, role, len(file.records)), taxonomy)
        for file, role in zip(files, roles, strict=True)
    ]
    patents = merge([file.records for file in files], roles)
    named = with_family_names(patents, group_families(patents))
    documents = with_unique_ids([document for document in named if document.text])
    for patent in patents:
        if not patent.document.text:
            for file, _ in patent.mentions:
                readings[file].summary.without_text += 1
            continue
        document, owner = next(documents), readings[patent.owner]
        owner.documents.append(document)
        owner.summary.documents += 1
        owner.summary.labelled += bool(document.labels)
        if patent.answered:
            owner.answered.add(document.id)
            owner.summary.answered_none += not document.labels
        owner.summary.renamed += document.id != patent.document.id
        if len(patent.mentions) == 1:
            continue
        mentions = Counter(file for file, _ in patent.mentions)
        owner.summary.duplicates += mentions.pop(patent.owner) - 1
        for file, count in mentions.items():
            readings[file].summary.elsewhere[owner.summary.source] += count
    for number, (loaded, reading) in enumerate(zip(files, readings, strict=True)):
        own, table = [each for each in patents if each.owner == number], loaded.stream.table
        reading.summary.labels.update(x for each in reading.documents for x in each.labels)
        reading.summary.warnings += advice.contradictions(table, own)
        reading.advice.extend(advice.about_file(table, roles[number], own, settings))
    return readings


def _require_patents(files: Sequence[FileSummary]) -> None:
    for file in files:
        if file.rows == file.skipped:
            raise InputError(f"{file.source} has a header but no rows. Export it again.")
        if not file.documents:
            remedy = (
                "No row has a title, an abstract or a claim. Name one with --column title=HEADER."
            )
            raise InputError("\n".join([*file.lines(), remedy]))


def _require_labels(readings: Sequence[Reading]) -> None:
    for role in ("documents", "validation", "test"):
        files = [each.summary for each in readings if each.summary.role == role]
        if not files or any(file.labelled for file in files):
            continue
        if not any(file.documents for file in files):
            remedy = (
                "Each needs text, here or under its number in another file (name its column with "
                "--column title=HEADER), and training patents must not be in the validation or "
                "test file."
            )
        elif noes := sum(file.answered_none for file in files):
            remedy = (
                f"All {noes:,} answers are no, so nothing shows what is relevant. Mark at least "
                "one relevant patent, or start with --labels and --unlabelled alone."
            )
        else:
            remedy = (
                "Name the labels' column with --column labels=HEADER, or take them from the IPC "
                "or CPC codes with --labels-from-codes DEPTH."
            )
        understood = [line for file in files for line in file.lines()]
        raise InputError("\n".join([*understood, f"No labelled patent was found. {remedy}"]))


def _joined(files: Sequence[Sequence[Document]]) -> list[Document]:
    return [document for file in files for document in file]
