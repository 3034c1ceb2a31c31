"""The largest inputs that are read. docs/inputs.md states the same figures."""

from patsynth_core.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_RECORD_CHARACTERS = 50_000_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_COLUMNS = 5_000
MAX_UNNAMED_COLUMNS = 250
MAX_CELLS = 500_000_000
MAX_XML_DEPTH = 100
MAX_XML_TAGS = 2_000_000
# Real workbooks unpack to 5 to 30 times their size.
MAX_UNPACKING = 200
MAX_LABELS = 2_000
MAX_LABEL_CHARACTERS = 500

LONG_CELL = f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters. Shorten it"
LONG_RECORD = f"this record is over the limit of {MAX_RECORD_CHARACTERS:,} characters. Remove it"


def check_size(source: str, size: int, state: str = "") -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source} is {size / 1e9:.1f} GB{state}, over the limit of "
            f"{MAX_FILE_BYTES / 1e9:g} GB. Split it, or export fewer columns."
        )


def check_column_count(place: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{place}: more columns than the limit of {MAX_COLUMNS:,}. Delete those that you do "
            "not need, and any stray cell far to the right."
        )


def check_label_count(place: str, count: int) -> None:
    if count > MAX_LABELS:
        raise InputError(
            f"{place}: more labels than the limit of {MAX_LABELS:,}. Use coarser labels, or name "
            "the right column with --column labels=HEADER."
        )


def check_label_length(place: str, label: str) -> None:
    if len(label) > MAX_LABEL_CHARACTERS:
        raise InputError(
            f"{place}: a label is over the limit of {MAX_LABEL_CHARACTERS} characters. Shorten "
            "it, or name the right column with --column labels=HEADER."
        )
