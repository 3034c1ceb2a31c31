"""CSV, TSV and their relatives: one reading per separator, of which the header picks one."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from patsynth_readers.formats.sheet import RawRow, Sheet
from patsynth_readers.formats.text import encoding_of, lines_of
from patsynth_readers.limits import LONG_CELL, MAX_CELL_CHARACTERS

TITLE_ROWS = 10
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
OPENS_QUOTE = re.compile(r'(?:^|\t)"(?!(?:[^"\t]|"")*+"(?:\t|$))')
BAD_QUOTE = (
    'a cell opens with a quote (") that is not closed at its end. Close or remove the quote, '
    'and write a quote inside a quoted cell twice ("")'
)


def sheets(path: Path) -> list[Sheet]:
    encoding = encoding_of(path)
    # A header of one column fits every separator, and then the first is taken.
    separators = {"\t": "tabs"} | SEPARATORS if path.suffix.lower() == ".tsv" else SEPARATORS
    has_quoting = not _is_unquoted_tsv(path, encoding)
    return [
        Sheet(
            rows=partial(_rows, path, encoding, separator, separator != "\t" or has_quoting),
            form=f"{encoding} text separated by {name}",
            unit="line",
            separator=separator,
            encoding=encoding,
        )
        for separator, name in separators.items()
    ]


def _is_unquoted_tsv(path: Path, encoding: str) -> bool:
    """Whether every line has the same tabs, and some cell starts with a quote that is text."""
    lines = filter(str.strip, lines_of(path, encoding))
    header = next((line for line in islice(lines, TITLE_ROWS) if "\t" in line), "")
    tabs, found = header.count("\t"), False
    for line in lines if header else ():
        if line.count("\t") != tabs:
            return False
        found = found or ('"' in line and OPENS_QUOTE.search(line) is not None)
    return found


def _rows(path: Path, encoding: str, separator: str, has_quoting: bool) -> Iterator[RawRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines = lines_of(path, encoding)
    quote = '"' if has_quoting else None
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True
    )
    while True:
        number = reader.line_num + 1
        try:
            yield RawRow(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            too_long = f"{LONG_CELL}, or close the quote that opens it"
            yield RawRow(number, (), too_long if "field limit" in str(error) else BAD_QUOTE)
