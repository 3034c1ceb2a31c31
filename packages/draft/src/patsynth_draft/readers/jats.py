"""JATS XML, as PubMed Central and most publishers supply it."""

from collections.abc import Iterator
from html.entities import entitydefs
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from patsynth_core.errors import InputError
from patsynth_draft.readers.limits import text_of
from patsynth_draft.readers.markup import plain_text
from patsynth_draft.sections import Paper, Section, gather


def read(path: Path) -> Paper:
    root = _parsed(path)
    if (body := root.find(".//body")) is None or root.find(".//front") is None:
        raise InputError(
            f"{path} has no <front> and <body>, so it is not the full text in JATS XML. Download "
            "the full text, or give the paper as PDF, Word or Markdown."
        )
    try:
        title, abstract = (root.find(f".//front//{tag}") for tag in ("article-title", "abstract"))
        return Paper(plain_text(title), plain_text(abstract), tuple(gather(_blocks(body, 1))))
    except RecursionError as error:
        raise InputError(f"{path} nests its elements too deeply: download it again.") from error


def _parsed(path: Path) -> Element:
    parser = XMLParser()
    # The DTD, which defines names such as &nbsp;, is never fetched.
    parser.entity.update(entitydefs)
    try:
        parser.feed(text_of(path).lstrip())
        root: Element = parser.close()
    except DefusedXmlException as error:
        raise InputError(
            f"{path} declares XML entities, which are never expanded: remove the <!ENTITY> lines."
        ) from error
    except ParseError as error:
        raise InputError(
            f"{path} is broken XML ({error}): mend it or download it again."
        ) from error
    return root


def _blocks(parent: Element, level: int) -> Iterator[Section | str]:
    for element in parent:
        if element.tag == "sec":
            yield Section(level, plain_text(element.find("title")))
            yield from _blocks(element, level + 1)
        elif element.tag not in ("title", "label"):
            yield plain_text(element)
            yield from map(plain_text, element.iter("caption"))
            yield from (" | ".join(map(plain_text, row)) for row in element.iter("tr"))
