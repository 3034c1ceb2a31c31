"""Give the rows of several files their labels, from one taxonomy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.codes import levels
from patsynth_readers.labels import (
    LabelMatcher,
    comma_parts,
    derive_taxonomy,
    label_key,
    near_misses,
    split_comma_lists,
)
from patsynth_readers.limits import check_label_count, check_label_length
from patsynth_readers.phrases import listed, quoted
from patsynth_readers.records import LoadedFile, Record
from patsynth_readers.relevance import give_relevance, take_answers, with_relevance
from patsynth_readers.rows import RowStream, with_labels
from patsynth_readers.settings import CodeDepth, ReadSettings
from patsynth_readers.table import Table

MOST_FAULTS_SHOWN = 10


def labelled_stream(table: Table, settings: ReadSettings, taxonomy: Taxonomy | None) -> RowStream:
    """With a taxonomy, a tick column that is nothing like a label is not one."""
    if settings.labels_from_codes and "codes" not in table.columns:
        raise InputError(
            f"{table.source} has no IPC or CPC column to take labels from. "
            "Name it with --column codes=HEADER."
        )
    stream = with_labels(table, settings)
    if taxonomy is None or not stream.ticks or "labels" in settings.columns:
        return stream
    matcher = LabelMatcher(taxonomy)
    ticks = [each for each in stream.ticks if matcher.likely(each.column.name)]
    if others := [each.column.name for each in stream.ticks if each not in ticks]:
        table.doubts.append(
            f"{table.source}: the ticks under {listed(others)} were not read. If these are "
            "labels, add them to the taxonomy."
        )
    return RowStream(table, ticks=ticks, relevance=stream.relevance)


def load(stream: RowStream, depth: CodeDepth | None, *, count_labels: bool) -> LoadedFile:
    """With `count_labels`, stop at the first row that exceeds the limit on labels."""
    records = []
    seen: set[str] = set()
    for row in stream:
        records.append(Record.of(stream, row))
        if count_labels:
            place = stream.table.place(row.number)
            for label in _written(row.document, depth):
                parts = comma_parts(label)
                check_label_length(place, max(parts, key=len, default=""))
                seen.update(map(label_key, parts[:1]))
            check_label_count(place, len(seen))
    return LoadedFile(stream, records)


def give_labels(
    files: Sequence[LoadedFile], taxonomy: Taxonomy | None, depth: CodeDepth | None
) -> tuple[Taxonomy, list[str]]:
    """Turn what the rows say into labels of the taxonomy, or of the one that they imply."""
    name = take_answers(files, taxonomy)
    labels, doubts = taxonomy_of(files, depth) if taxonomy is None else (taxonomy, [])
    apply_taxonomy(labels, files, depth)
    if name:
        labels = with_relevance(labels, name, files) if taxonomy is None else labels
        doubts += give_relevance(files, labels, name)
    return labels, doubts


def taxonomy_of(files: Sequence[LoadedFile], depth: CodeDepth | None) -> tuple[Taxonomy, list[str]]:
    """The taxonomy that the files imply, and the doubts about it."""
    cells = Counter(_written(each.document, depth) for file in files for each in file.records)
    headers = {
        " ".join(column.name.split())
        for file in files
        if file.stream.ticks
        for column in file.stream.label_columns
    }
    in_lists = Counter({cell: count for cell, count in cells.items() if not headers >= set(cell)})
    written, doubts = split_comma_lists(in_lists)
    for cell, count in (cells - in_lists).items():
        written.update(dict.fromkeys(cell, count))
    sources = ", ".join(file.stream.table.source for file in files)
    taxonomy = derive_taxonomy(written)
    check_label_count(sources, len(taxonomy))
    if depth is None:
        counts: Counter[str] = Counter()
        matcher = LabelMatcher(taxonomy)
        for label, count in written.items():
            counts.update(dict.fromkeys(taxonomy.with_ancestors(matcher.match([label])[0]), count))
        doubts += [
            f"{sources}: the label {quoted(rare)} looks like {quoted(common)}. They were kept "
            "apart; if they are one, correct the spelling."
            for rare, common in near_misses(taxonomy, counts)
        ]
    return taxonomy, doubts


def apply_taxonomy(
    taxonomy: Taxonomy, files: Sequence[LoadedFile], depth: CodeDepth | None
) -> None:
    """Replace the labels as written by the taxonomy's ids, or refuse all unknown ones at once."""
    matcher = LabelMatcher(taxonomy)
    match = cache(matcher.match)
    faults: dict[str, str] = {}
    for file in files:
        for record in file.records:
            if depth:
                labels = matcher.from_codes(record.document.codes, depth)
            else:
                labels, unknown = match(record.document.labels)
                for each in unknown:
                    faults.setdefault(each, file.stream.table.place(record.number))
            record.document = replace(record.document, labels=labels)
    if faults:
        shown = list(faults.items())[:MOST_FAULTS_SHOWN]
        lines = [f"{place}: {matcher.complaint(label)}" for label, place in shown]
        if len(faults) > len(shown):
            lines.append(f"{len(faults) - len(shown):,} more labels are unknown.")
        lines.append("Correct the file, or add what is missing to the taxonomy (--labels FILE).")
        raise InputError("\n".join(lines))


def _written(document: Document, depth: CodeDepth | None) -> tuple[str, ...]:
    if depth is None:
        return document.labels
    return tuple(levels(code, depth)[0] for code in document.codes)
