"""Labels that a model gave elsewhere: `id,labels`, with or without the text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.answers import Says, says
from patsynth_readers.labelling import give_labels, labelled_stream, load
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.numbers import parse_number
from patsynth_readers.phrases import counted, listed
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import open_patents
from patsynth_readers.settings import ReadSettings


def read_model_labels(
    source: str, settings: ReadSettings, taxonomy: Taxonomy, patents: Sequence[Document]
) -> tuple[list[Document], list[str]]:
    """Each row as one of `patents` or as a patent of its own, with the row's labels; and warnings.

    Several rows for one patent add up.
    """
    settings = settings.model_copy(update={"labels_from_codes": None})
    stream = labelled_stream(open_patents(source, settings, text_optional=True), settings, taxonomy)
    if not (stream.label_columns or stream.relevance):
        raise InputError(f"{source} has no labels. Add a column called 'labels'.")
    file = load(stream, None, count_labels=False)
    strays = _drop_strays(file, taxonomy)
    give_labels([file], taxonomy, None)
    # Where the file can say "no", an empty cell is an answer that failed.
    if any(each.says is Says.NO for each in file.records):
        file.records[:] = [each for each in file.records if each.answered]
    by_id, by_text = {each.id: each for each in patents}, {each.text: each for each in patents}
    by_number = {parse_number(each.id): each for each in patents}
    found: dict[str, Document] = {}
    unknown = []
    for record in file.records:
        row, number = record.document, parse_number(record.document.id)
        # A running number beside a text may count the rows of another file.
        has_number = record.has_id and (number.is_publication or not row.text)
        patent = by_id.get(row.id, by_number.get(number)) if has_number else None
        patent = patent or by_text.get(row.text)
        if patent is None and not row.text:
            unknown.append(row.id)
            continue
        patent = patent or replace(row, id=f"model-labelled-{row.id}")
        earlier = found[patent.id].labels if patent.id in found else ()
        found[patent.id] = replace(patent, labels=taxonomy.with_ancestors(earlier + row.labels))
    lacking = (
        f"{source}: {counted(len(unknown), 'row')} with no text and no patent of that number in "
        f"the project, such as {listed(unknown, 3)}. Add their export with --unlabelled."
    )
    if not found:
        raise InputError(lacking if unknown else f"{source} has a header but no rows.")
    outside = f"{source}: labels outside the taxonomy were left out: {listed(strays)}."
    return list(found.values()), [lacking] * bool(unknown) + [outside] * bool(strays)


def _drop_strays(file: LoadedFile, taxonomy: Taxonomy) -> list[str]:
    """Take unknown labels out, with the rows that have no other, and return them."""
    match, strays, kept = cache(LabelMatcher(taxonomy).match), dict[str, None](), []
    for record in file.records:
        known, unknown = match(record.document.labels)
        if unknown and record.says is Says.NOTHING and not all(map(says, unknown)):
            strays |= dict.fromkeys(unknown)
            record.document = replace(record.document, labels=known)
            if not known:
                continue
        kept.append(record)
    if strays and not any(each.document.labels for each in kept):
        source = file.stream.table.source
        raise InputError(f"{source} has no label of the taxonomy, only {listed(strays)}.")
    file.records[:] = kept
    return list(strays)
