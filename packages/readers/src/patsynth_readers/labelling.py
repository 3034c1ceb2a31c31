"""Give the rows of several files their labels, from one taxonomy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.codes import levels
from patsynth_readers.evidence import two_columns_fit
from patsynth_readers.label_columns import LabelColumns
from patsynth_readers.labels import (
    LabelMatcher,
    comma_parts,
    derive_taxonomy,
    label_key,
    slash_paths,
    split_comma_lists,
)
from patsynth_readers.limits import MAX_LABEL_CHARACTERS, check_label_count, check_label_length
from patsynth_readers.phrases import counted, listed, quoted
from patsynth_readers.records import LoadedFile, records_of
from patsynth_readers.relevance import give_relevance, take_answers, with_relevance
from patsynth_readers.rows import RowStream, with_labels
from patsynth_readers.settings import CodeDepth, ReadSettings
from patsynth_readers.slips import likely_slips
from patsynth_readers.table import Table

MOST_FAULTS_SHOWN = 10


def labelled_stream(table: Table, settings: ReadSettings, taxonomy: Taxonomy | None) -> RowStream:
    """The table's rows with their labels. Tick columns that a taxonomy lacks are left out."""
    if settings.labels_from_codes and "codes" not in table.columns:
        raise InputError(
            f"{table.source} has no IPC or CPC column to take labels from. "
            "Name it with --column codes=HEADER."
        )
    stream = with_labels(table, settings, taxonomy=taxonomy)
    if taxonomy is None or not stream.ticks:
        return stream
    matcher = LabelMatcher(taxonomy)
    # The taxonomy may group its labels otherwise than the header does.
    stream.ticks = [
        each._replace(label=" ".join(each.column.name.split()))
        if matcher.match([each.label])[1]
        else each
        for each in stream.ticks
    ]
    if "labels" in settings.columns:
        return stream
    ticks = [each for each in stream.ticks if matcher.likely(each.label)]
    if others := [each.column.name for each in stream.ticks if each not in ticks]:
        table.doubts.append(
            f"{table.source}: the ticks under {listed(others)} were not read. If these are "
            "labels, add them to the taxonomy."
        )
    return RowStream(
        table, LabelColumns(ticks=ticks, relevance=stream.relevance, rivals=stream.rivals)
    )


def load(stream: RowStream, depth: CodeDepth | None, *, count_labels: bool) -> LoadedFile:
    """Read every row. With `count_labels`, stop at the first that exceeds the limit on labels."""
    records = []
    written: set[str] = set()
    seen: set[str] = set()
    for _, record in records_of(stream):
        records.append(record)
        for label in _written(record.document, depth):
            if label in written:
                continue
            written.add(label)
            place, parts = stream.table.place(record.number), comma_parts(label)
            check_label_count(place, max(len(parts), len(record.document.labels)))
            if count_labels:
                check_label_length(place, max(parts, key=len, default=""))
                seen.update(map(label_key, parts[:1]))
                check_label_count(place, len(seen))
    return LoadedFile(stream, records)


def give_labels(
    files: Sequence[LoadedFile], taxonomy: Taxonomy | None, depth: CodeDepth | None
) -> tuple[Taxonomy, list[str]]:
    """Turn what the rows say into labels of the taxonomy, or of the one that they imply."""
    for stream in (file.stream for file in files if file.stream.rivals):
        raise two_columns_fit(stream.table, "labels", stream.rivals)
    name = take_answers(files, taxonomy)
    slashes = _read_slashes_as_levels(files) if taxonomy is None and depth is None else []
    labels, doubts = taxonomy_of(files, depth) if taxonomy is None else (taxonomy, [])
    apply_taxonomy(labels, files, depth)
    if name:
        labels = with_relevance(labels, name, files) if taxonomy is None else labels
        doubts += give_relevance(files, labels, name)
    return labels, slashes + doubts


def _read_slashes_as_levels(files: Sequence[LoadedFile]) -> list[str]:
    """Rewrite `Parent/Child` as a path where the labels as a whole show it. Returns the doubts."""
    records = [record for file in files if not file.stream.ticks for record in file.records]
    if not (paths := slash_paths({label for each in records for label in each.document.labels})):
        return []
    for record in records:
        labels = (path for label in record.document.labels for path in paths.get(label, [label]))
        record.document = replace(record.document, labels=tuple(dict.fromkeys(labels)))
    return [
        f"Slashes in {listed(sorted(paths), 3)} were taken to separate a parent from its child. If "
        "that is wrong, list the labels in a file for --labels FILE."
    ]


def taxonomy_of(files: Sequence[LoadedFile], depth: CodeDepth | None) -> tuple[Taxonomy, list[str]]:
    """The taxonomy that the files imply, and the doubts about it."""
    cells = Counter(_written(each.document, depth) for file in files for each in file.records)
    headers = {each.label for file in files for each in file.stream.ticks}
    in_lists = Counter({cell: count for cell, count in cells.items() if not headers >= set(cell)})
    written, doubts = split_comma_lists(in_lists)
    for cell, count in (cells - in_lists).items():
        written.update(dict.fromkeys(cell, count))
    sources = ", ".join(file.stream.table.source for file in files)
    check_label_count(sources, len(set(map(label_key, written))))
    if len(longest := max(written, key=len, default="")) > MAX_LABEL_CHARACTERS:
        places = (
            file.stream.table.place(record.number)
            for file in files
            for record in file.records
            if longest in record.document.labels
        )
        check_label_length(next(places, sources), longest)
    taxonomy = derive_taxonomy(written)
    check_label_count(sources, len(taxonomy))
    if depth is None:
        counts: Counter[str] = Counter()
        matcher = LabelMatcher(taxonomy)
        for label, count in written.items():
            counts.update(dict.fromkeys(taxonomy.with_ancestors(matcher.match([label])[0]), count))
        texts = [record.document.text for file in files for record in file.records[:5_000]]
        if slips := list(likely_slips(taxonomy, counts, texts)):
            pairs = [f"{quoted(rare)} looks like {quoted(common)}" for rare, common in slips]
            shown, more = pairs[:MOST_FAULTS_SHOWN], len(pairs) - MOST_FAULTS_SHOWN
            shown += [f"and so do {counted(more, 'more label')}"] * (more > 0)
            doubts.append(
                f"{sources}: the label {'; '.join(shown)}. They were kept apart; if they are one, "
                "correct the spelling."
            )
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
            if labels != record.document.labels:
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
