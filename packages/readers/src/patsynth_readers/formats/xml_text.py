"""XML documents, singly or end to end in one file, parsed within limits."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from patsynth_core.errors import InputError
from patsynth_readers.formats.text import lines_of
from patsynth_readers.limits import LONG_RECORD, MAX_RECORD_CHARACTERS, MAX_XML_DEPTH, MAX_XML_TAGS

BEFORE_DECLARATION = re.compile(r"(?=<\?xml\s)")
BLOCKS = ("p", "heading", "claim-text", "br", "li")


def roots(path: Path, encoding: str) -> Iterator[tuple[int, Element]]:
    """Each document's first line and its root. Tags come without their namespaces."""
    for number, document in _documents(path, encoding):
        yield number, _parse(path, number, document)


def outermost(element: Element, tags: Collection[str]) -> Iterator[Element]:
    if element.tag in tags:
        yield element
    else:
        for child in element:
            yield from outermost(child, tags)


def words_in(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(_pieces(element, [])).split())


def _pieces(element: Element, found: list[str]) -> list[str]:
    space = " " * (element.tag in BLOCKS)
    found += space, element.text or ""
    for child in element:
        _pieces(child, found).append(child.tail or "")
    found.append(space)
    return found


def _documents(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    start, size = 1, 0
    parts: list[str] = []
    for number, line in enumerate(lines_of(path, encoding), start=1):
        for index, part in enumerate(BEFORE_DECLARATION.split(line) if "<?" in line else [line]):
            if index:
                if document := "".join(parts).strip("\ufeff \t\n"):
                    yield start, document
                start, size, parts = number, 0, []
            parts.append(part)
            size += len(part)
        if size > MAX_RECORD_CHARACTERS:
            raise InputError(f"{path}, line {start}: {LONG_RECORD}.")
    yield start, "".join(parts)


def _parse(path: Path, start: int, document: str) -> Element:
    from defusedxml import DefusedXmlException, ElementTree

    if document.count("<") > MAX_XML_TAGS:
        raise InputError(
            f"{path}, line {start}: the document has more tags than the limit of "
            f"{MAX_XML_TAGS:,}. Split it."
        )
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
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        if not (level := [child for element in level for child in element]):
            break
    else:
        raise InputError(
            f"{path}, line {start}: elements are nested deeper than the limit of {MAX_XML_DEPTH}, "
            "as in no patent. Download the file again."
        )
    if "xmlns" in document:
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root
