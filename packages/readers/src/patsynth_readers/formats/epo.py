"""The EPO's exchange documents, as Open Patent Services and DOCDB give them."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from patsynth_readers.formats.uspto import symbol
from patsynth_readers.formats.xml_text import words_in

HEADER = (
    *("id", "family id", "publication date", "filing date", "priorities"),
    *("title", "abstract", "cpc", "ipc", "applicants"),
)
PATENTS = ("exchange-document",)


def cells(patent: Element) -> list[object]:
    if patent.get("status") == "not found":
        return []
    applicants = patent.findall("*/parties/applicants/applicant")
    # Each applicant is listed in up to three spellings.
    spelling = applicants[0].get("data-format") if applicants else None
    return [
        "".join(patent.get(name, "") for name in ("country", "doc-number", "kind")),
        patent.get("family-id"),
        words_in(patent.find("*/publication-reference/document-id/date")),
        words_in(patent.find("*/application-reference/document-id/date")),
        "; ".join(
            f"{words_in(each.find('country')) or words_in(each.find('doc-number'))[:2]}: "
            + words_in(each.find("date"))
            for each in patent.iterfind("*/priority-claims/priority-claim/document-id")
            if each.find("date") is not None
        ),
        _by_language(patent.iterfind("*/invention-title")),
        _by_language(patent.iterfind("abstract")),
        "; ".join(
            words_in(code.find("classification-symbol")) or symbol(code)
            for code in patent.iterfind("*/patent-classifications/patent-classification")
            if any(each.get("scheme", "").startswith("CPC") for each in code)
        ),
        "; ".join(
            words_in(code)
            for path in ("classifications-ipcr/classification-ipcr", "classification-ipc")
            for code in patent.iterfind(f"*/{path}/text")
        ),
        "; ".join(
            words_in(each.find("applicant-name"))
            for each in applicants
            if each.get("data-format") == spelling
        ),
    ]


def _by_language(texts: Iterable[Element]) -> str:
    found = [(each.get("lang", "").lower() == "en", words_in(each)) for each in texts]
    return max((text for english, text in found if english), key=len, default="") or next(
        (text for _, text in found), ""
    )
