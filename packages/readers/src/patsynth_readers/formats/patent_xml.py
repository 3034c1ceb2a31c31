"""XML files of patents, from the USPTO or the EPO."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from patsynth_core.errors import InputError
from patsynth_readers.formats import epo, uspto
from patsynth_readers.formats.sheet import RawRow, Sheet
from patsynth_readers.formats.text import encoding_of
from patsynth_readers.formats.xml_text import outermost, roots


def sheets(path: Path) -> list[Sheet]:
    encoding = encoding_of(path)
    for _, root in roots(path, encoding):
        for name, office in (("USPTO", uspto), ("EPO", epo)):
            if next(outermost(root, office.PATENTS), None) is not None:
                rows = partial(_rows, path, encoding, office.PATENTS, office.cells)
                form = f"{name} XML"
                return [
                    Sheet(rows=rows, form=form, unit="line", header=office.HEADER, one_office=True)
                ]
    raise InputError(
        f"{path} has no <us-patent-grant>, <us-patent-application> or <exchange-document> "
        "element. Give USPTO full-text XML from 2005 or later, the EPO's bibliographic XML, or a "
        "CSV export."
    )


def _rows(
    path: Path, encoding: str, tags: Collection[str], cells: Callable[[Element], list[object]]
) -> Iterator[RawRow]:
    for number, root in roots(path, encoding):
        # A sequence listing is a document of its own. As an empty row it is counted.
        for row in [*map(cells, outermost(root, tags))] or [[]]:
            yield RawRow(number, row)
