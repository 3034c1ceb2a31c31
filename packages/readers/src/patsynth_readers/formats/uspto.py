"""USPTO full-text XML (version 4, from 2005): grants or applications."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from patsynth_readers.claims import first_claim_of
from patsynth_readers.formats.text import encoding_of
from patsynth_readers.formats.xml_text import outermost, roots, words_in

HEADER = ("id", "country", "kind", "date", "title", "abstract", "claim", "cpc", "ipc", "applicants")
PATENTS = ("us-patent-grant", "us-patent-application")
OWNERS = (
    "*/assignees/assignee",
    "*/us-parties/us-applicants/us-applicant",
    "*/parties/applicants/applicant",
)


def patents_in(path: Path) -> Iterator[Element]:
    for _, root in roots(path, encoding_of(path)):
        yield from outermost(root, PATENTS)


def cells(patent: Element) -> list[object]:
    number = "*/publication-reference/document-id"
    claims = map(words_in, patent.iterfind("claims/claim"))
    owners = ([*filter(None, map(_name, patent.iterfind(path)))] for path in OWNERS)
    return [
        *(words_in(patent.find(f"{number}/{tag}")) for tag in ("doc-number", "country", "kind")),
        words_in(patent.find(f"{number}/date")),
        words_in(patent.find("*/invention-title")),
        words_in(patent.find("abstract")),
        next(filter(first_claim_of, claims), ""),
        "; ".join(
            symbol(code)
            for scheme in patent.iterfind("*/classifications-cpc")
            for code in outermost(scheme, ["classification-cpc"])
        ),
        "; ".join(
            [
                *map(symbol, patent.iterfind("*/classifications-ipcr/classification-ipcr")),
                *map(words_in, patent.iterfind("*/classification-ipc/main-classification")),
                *map(words_in, patent.iterfind("*/classification-ipc/further-classification")),
            ]
        ),
        "; ".join(next(filter(None, owners), [])),
    ]


def symbol(code: Element) -> str:
    parts = (words_in(code.find(tag)) for tag in ("section", "class", "subclass", "main-group"))
    return f"{''.join(parts)}/{words_in(code.find('subgroup'))}"


def _name(party: Element) -> str:
    person = (words_in(party.find(f".//{tag}")) for tag in ("first-name", "last-name"))
    return words_in(party.find(".//orgname")) or " ".join(person).strip()
