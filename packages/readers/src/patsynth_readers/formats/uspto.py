"""USPTO full-text XML (version 4, from 2005): grants or applications."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from patsynth_readers.claims import first_claim_of
from patsynth_readers.formats.text import encoding_of
from patsynth_readers.formats.xml_text import outermost, roots, words_in

HEADER = (
    *("id", "office", "kind", "publication date", "filing date", "priorities"),
    *("title", "abstract", "claim", "cpc", "ipc", "applicants"),
)
# A priority may be foreign, a provisional application, or the parent of a continuation.
PRIORITIES = (
    "*/priority-claims/priority-claim",
    "*/us-related-documents/us-provisional-application/document-id",
    "*/us-related-documents/*/relation/parent-doc/document-id",
    "*/pct-or-regional-filing-data/document-id",
)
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
        words_in(patent.find("*/application-reference/document-id/date")),
        priorities(each for path in PRIORITIES for each in patent.iterfind(path)),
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


def priorities(claims: Iterable[Element]) -> str:
    """Each claim's country and date, as in `JP: 20120131`."""
    parts = ([words_in(each.find(f".//{tag}")) for tag in ("country", "date")] for each in claims)
    return "; ".join(": ".join(filter(None, each)) for each in parts)


def symbol(code: Element) -> str:
    parts = (words_in(code.find(tag)) for tag in ("section", "class", "subclass", "main-group"))
    return f"{''.join(parts)}/{words_in(code.find('subgroup'))}"


def _name(party: Element) -> str:
    person = (words_in(party.find(f".//{tag}")) for tag in ("first-name", "last-name"))
    return words_in(party.find(".//orgname")) or " ".join(person).strip()
