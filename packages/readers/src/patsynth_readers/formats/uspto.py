"""USPTO full-text XML (version 4, from 2005): grants or applications, end to end in one file."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from patsynth_core.errors import InputError
from patsynth_readers.formats.sheet import RawRow, Sheet
from patsynth_readers.formats.text import encoding_of, lines_of
from patsynth_readers.limits import LONG_RECORD, MAX_RECORD_CHARACTERS

HEADER = ("id", "country", "kind", "date", "title", "abstract", "claim", "cpc", "ipc", "applicants")
PATENTS = ("us-patent-grant", "us-patent-application")
BEFORE_DECLARATION = re.compile(r"(?=<\?xml\s)")
BLOCKS = ("p", "heading", "claim-text", "br", "li")


def sheets(path: Path) -> list[Sheet]:
    rows = partial(_rows, path, encoding_of(path))
    return [Sheet(rows=rows, form="USPTO XML", unit="line", header=HEADER)]


def patents_in(path: Path) -> Iterator[Element]:
    for number, document in _documents(path, encoding_of(path)):
        root = _parse(path, number, document)
        yield from (patent for tag in PATENTS for patent in root.iter(tag))


def _rows(path: Path, encoding: str) -> Iterator[RawRow]:
    found = False
    for number, document in _documents(path, encoding):
        root = _parse(path, number, document)
        patents = [patent for tag in PATENTS for patent in root.iter(tag)]
        found = found or bool(patents)
        # A sequence listing is a document of its own. As an empty row it is counted.
        yield from [RawRow(number, _cells(patent)) for patent in patents] or [RawRow(number, ())]
    if not found:
        raise InputError(
            f"{path} has no <{PATENTS[0]}> or <{PATENTS[1]}> element. Give USPTO full-text XML "
            "from 2005 or later, or a CSV export."
        )


def _documents(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    start, size = 1, 0
    parts: list[str] = []
    for number, line in enumerate(lines_of(path, encoding), start=1):
        for index, part in enumerate(BEFORE_DECLARATION.split(line) if "<?" in line else [line]):
            if index:
                if document := "".join(parts).strip():
                    yield start, document
                start, size, parts = number, 0, []
            parts.append(part)
            size += len(part)
        if size > MAX_RECORD_CHARACTERS:
            raise InputError(f"{path}, line {start}: {LONG_RECORD}.")
    yield start, "".join(parts)


def _parse(path: Path, start: int, document: str) -> Element:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(document)
    except DefusedXmlException as error:
        raise InputError(
            f"{path}, line {start}: the document declares XML entities, which are never "
            "expanded. Remove the <!ENTITY> lines and write their text in place."
        ) from error
    except ParseError as error:
        cause = str(error).partition(": line")[0]
        raise InputError(
            f"{path}, line {start + error.position[0] - 1}: broken XML ({cause}). "
            "Mend that line, or download the file again."
        ) from error
    return root


def _cells(patent: Element) -> list[object]:
    number = "*/publication-reference/document-id"
    return [
        *(_text(patent.find(f"{number}/{tag}")) for tag in ("doc-number", "country", "kind")),
        _text(patent.find(f"{number}/date")),
        _text(patent.find("*/invention-title")),
        _text(patent.find("abstract")),
        _text(patent.find("claims/claim")),
        "; ".join(map(_symbol, patent.iterfind("*/classifications-cpc//classification-cpc"))),
        "; ".join(
            [
                *map(_symbol, patent.iterfind("*/classifications-ipcr/classification-ipcr")),
                *map(_text, patent.iterfind("*/classification-ipc/main-classification")),
                *map(_text, patent.iterfind("*/classification-ipc/further-classification")),
            ]
        ),
        "; ".join(
            map(
                _text,
                patent.findall("*/assignees//orgname")
                or patent.findall("*/us-parties/us-applicants//orgname"),
            )
        ),
    ]


def _symbol(code: Element) -> str:
    stem = "".join(_text(code.find(tag)) for tag in ("section", "class", "subclass", "main-group"))
    return f"{stem}/{_text(code.find('subgroup'))}"


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    for block in element.iter():
        if block.tag in BLOCKS:
            block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    return " ".join("".join(element.itertext()).split())
