"""The user's files, as documents and a taxonomy. A source is a path or a Hugging Face name."""

from patsynth_readers.formats import is_hub_name
from patsynth_readers.inputs import Inputs, Reading, read_file, read_inputs
from patsynth_readers.rows import Row, RowStream, stream_rows
from patsynth_readers.summary import FileSummary
from patsynth_readers.synthetic import read_synthetic
from patsynth_readers.taxonomy_file import read_taxonomy

__all__ = [
    "FileSummary",
    "Inputs",
    "Reading",
    "Row",
    "RowStream",
    "is_hub_name",
    "read_file",
    "read_inputs",
    "read_synthetic",
    "read_taxonomy",
    "stream_rows",
]
