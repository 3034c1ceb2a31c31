"""A patent in USPTO full-text XML, as a record to match and as a tree of sections."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from xml.etree.ElementTree import Element

from rapidfuzz.distance import Levenshtein

from patsynth_core.engine import Engine, Request, object_schema
from patsynth_draft.building.matching import Record
from patsynth_draft.readers.markup import plain_text
from patsynth_draft.sections import Section, Sections, gather, has_subsections, lineages
from patsynth_draft.templates import render
from patsynth_draft.writing.budgets import Budgets

ROOT, DEEPEST = "DESCRIPTION", 3
LISTS = ("ul", "ol")
MOST_EDITS = 3
BOILERPLATE = (
    *("related applications", "reference to related applications", "cross-references"),
    *("cross-reference to related applications", "cross-reference to related patent applications"),
    *("priority", "priority claim", "claim of priority", "incorporation by reference"),
    *("government support", "government rights", "government interests", "funding"),
    *("statement of government support", "statement of government interest", "acknowledgements"),
    "statement regarding federally sponsored research",
    "statement regarding federally sponsored research or development",
    *("sequence listing", "reference to sequence listing", "references", "references cited"),
    *("bibliography", "citation list", "patent literature", "non-patent literature"),
    *("reference signs list", "list of reference signs", "reference numerals"),
    *("abbreviations", "list of abbreviations"),
)


def publication_date(patent: Element) -> str:
    return plain_text(patent.find("*/publication-reference/document-id/date"))


def record_of(patent: Element) -> Record | None:
    """The patent as a record to match, or None if it lacks a filing date or a description."""
    try:
        filed = date.fromisoformat(plain_text(patent.find("*/application-reference//date")))
    except ValueError:
        return None
    if patent.find("description//p") is None:
        return None
    inventors = patent.findall("*//inventors/inventor") or patent.findall(
        "*//applicant[@app-type='applicant-inventor']"
    )
    return Record(
        id="US" + plain_text(patent.find("*/publication-reference//doc-number")),
        title=plain_text(patent.find("*/invention-title")),
        abstract=plain_text(patent.find("abstract")),
        date=filed,
        people=tuple(
            ", ".join(plain_text(each.find(f".//{part}-name")) for part in ("last", "first"))
            for each in inventors
        ),
    )


def claims_of(patent: Element) -> list[str]:
    return [plain_text(claim) for claim in patent.iterfind("claims/claim")]


def description_of(patent: Element, engine: Engine, context_tokens: int) -> list[Section]:
    """The description's sections. A model nests the headings, since the XML's are mostly flat."""
    root, *listed = gather([Section(1, ROOT), *_blocks(patent.iterfind("description/*"))])
    depths = _depths([section.title for section in listed], engine, Budgets(context_tokens))
    sections = [root]
    for section, depth in zip(listed, depths or [each.level for each in listed], strict=True):
        sections.append(replace(section, level=min(1 + depth, 1 + sections[-1].level)))
    wanted = [each[-1] for each in lineages(sections) if not any(map(_is_boilerplate, each))]
    return _without_empty(_no_deeper(wanted))


def _blocks(elements: Iterator[Element]) -> Iterator[Section | str]:
    for element in elements:
        if element.tag == "heading":
            level = element.get("level", "")
            yield Section(max(1, int(level)) if level.isdecimal() else 1, plain_text(element))
        elif element.tag == "p":
            yield from _paragraph(element)
        elif element.tag == "description-of-drawings":
            yield from _blocks(iter(element))


def _paragraph(element: Element) -> Iterator[str]:
    """Yield a paragraph's text, with each item of a list as a Markdown bullet."""
    run = Element("p")
    run.text = element.text
    for child in element:
        if child.tag in LISTS:
            yield plain_text(run)
            for item in child:
                own, *inner = _paragraph(item)
                yield from [own and f"- {own}", *inner]
            run = Element("p")
            run.text = child.tail
        else:
            run.append(child)
    yield plain_text(run)


def _depths(titles: Sequence[str], engine: Engine, budgets: Budgets) -> list[int]:
    count = len(titles)
    if count < 2:
        return []
    depths = {"type": "array", "items": {"enum": [1, 2, 3]}, "minItems": count, "maxItems": count}
    request = Request(
        prompt=render("levels.j2", titles=titles),
        schema=object_schema({"depths": depths}),
        max_tokens=min(20 + 4 * count, budgets.most_reply_tokens),
        temperature=0,
        seed=0,
    )
    ((_, reply),) = engine.complete([request])
    try:
        found = [max(1, int(depth)) for depth in json.loads(reply.text)["depths"]]
    except (ValueError, KeyError, TypeError):
        return []
    return found if len(found) == count else []


def _is_boilerplate(section: Section) -> bool:
    distance = partial(Levenshtein.distance, section.title.lower())
    return min(map(distance, BOILERPLATE)) <= MOST_EDITS


def _no_deeper(sections: Sections) -> list[Section]:
    """Turn the headings below `DEEPEST` into bold paragraphs."""
    kept: list[Section] = []
    for section in sections:
        if section.level <= DEEPEST:
            kept.append(section)
        else:
            added = (f"**{section.title}**", *section.paragraphs)
            kept[-1] = replace(kept[-1], paragraphs=kept[-1].paragraphs + added)
    return kept


def _without_empty(sections: Sections) -> list[Section]:
    kept: list[Section] = []
    for section in reversed(sections):
        if section.paragraphs or has_subsections([section, *kept[-1:]], 0):
            kept.append(section)
    return kept[::-1]
