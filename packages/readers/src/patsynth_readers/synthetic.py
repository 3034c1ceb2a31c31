"""A synthetic corpus that was made elsewhere."""

from dataclasses import fields

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.aliases import SYNTHETIC_ALIASES
from patsynth_readers.labelling import give_labels, labelled_stream
from patsynth_readers.merging import with_unique_ids
from patsynth_readers.records import LoadedFile, records_of
from patsynth_readers.rows import open_patents
from patsynth_readers.settings import ReadSettings
from patsynth_readers.values import items_of, text_of

SUPPLIED = "supplied"


def read_synthetic(
    source: str, settings: ReadSettings, taxonomy: Taxonomy
) -> list[SyntheticDocument]:
    """Read every row, even one without text, which the filters will reject and count."""
    table = open_patents(source, settings, likely_sheets=["train"], aliases=SYNTHETIC_ALIASES)
    if "labels" in table.columns:
        settings = settings.model_copy(update={"labels_from_codes": None})
    stream = labelled_stream(table, settings, taxonomy)
    if not (stream.label_columns or stream.relevance or settings.labels_from_codes):
        raise InputError(f"{source} has no labels. Add a column called 'labels'.")
    rows = list(records_of(stream))
    records = [record for _, record in rows]
    give_labels([LoadedFile(stream, records)], taxonomy, settings.labels_from_codes)
    documents = [
        SyntheticDocument(
            **{field.name: getattr(record.document, field.name) for field in fields(Document)},
            generator=stream.fields.value("generator", text_of, number, cells) or SUPPLIED,
            strategy=stream.fields.value("strategy", text_of, number, cells) or SUPPLIED,
            prompt_family=stream.fields.value("prompt_family", text_of, number, cells) or "",
            source_ids=stream.fields.value("source_ids", items_of, number, cells) or (),
        )
        for (number, cells, _), record in rows
    ]
    return list(with_unique_ids(documents))
