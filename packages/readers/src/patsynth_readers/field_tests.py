"""For each field, the test of its values and the words by which an unknown header may name it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from patsynth_readers.answers import says
from patsynth_readers.codes import codes_of
from patsynth_readers.facts import count_of, countries_of, office_of, status_of
from patsynth_readers.numbers import LENS_ID, id_of, ids_of, number_in_link, office_in, parse_number
from patsynth_readers.values import year_of

PROSE_CHARACTERS = 150
SERIAL = re.compile(r"(?:#|no\.? ?)?\d{1,5}(?:\.0?)?", re.IGNORECASE)
DATE = re.compile(r"\d{4}[-./]\d\d?[-./]\d\d?(?:[ T].*)?|\d\d?[-./]\d\d?[-./]\d{2,4}")
KIND = re.compile(r"[A-Z]\d?")
FULL_CODE = re.compile(r"\[?'?[A-HY] ?\d\d ?[A-Z][ -]{0,4}\d")
WORD = re.compile(r"[^\W\d_]{3,}")
SECTORS = re.compile(
    r"(?:(?:academi[ac]|corporat(?:e|ion)|company|companies|enterprise|business|firm|industry"
    r"|government(?:al)?|gov|individuals?|persons?|private|public|universit(?:y|ies)|research"
    r"|institut(?:e|ion)s?|hospital|non-?profit|other|sector|entity|large|small|micro|sme|foreign"
    r"|domestic|organi[sz]ation|企业|个人|高校|大专院校|院校|科研单位|研究所|机关团体|其他|公司|法人"
    r"|企業|個人|大学|기업|개인|대학|연구소|공공기관)\W*+)++",
    re.IGNORECASE,
)
# A header with one of these words is about other patents, or is one of patsynth's own.
OTHER_PATENTS = (
    r"cit(ed|ing|ation)|\bref(s|erences?)\b|famil|closest|similar|related|parent|child|source"
    r"|equivalent|predicted|scores|\b(pct|npl|fd)\b|引用|引证|同族|인용|패밀리"
)
PRIORITY = r"priorit|\bpi\b|优先|우선|優先"
PARTY = r"applicant|assignee|patentee|proprietor|anmelder|申请人|权人|出願人|権利者|출원인|권리자"
PERSON = rf"{PARTY}|inventor|owner|examiner|agent|attorney|person|发明人"
CODE_SCHEME = r"\b(ipcr?s?|cpcs?|ipk|cib)\b|(?<![a-z])(ipc|cpc)(?![a-z])|int cl"
AMBIGUOUS_CLASS = r"^((patent |main )?(classifications?|klassifikation)|分类|分類|분류)$"
NOT_THE_PATENTS_TEXT = (
    rf"{PRIORITY}|{PERSON}|{CODE_SCHEME}|\bdependent|class|categor|label|topic|cluster|group|journal|project"
    r"|\b(my|ai|gpt|llm|analysts?|review\w*|notes?|comments?|lang(uage)?|lg|type|url|link)\b|机构|代理"
)
NO_NAME = (
    r"count|number|\b(no|id|code|type|city|state|region|address|date|nationality|sequence|sector"
    r"|category|url|location|ctry)\b|国|地|数|类型|省|국적|주소|수$|코드"
)
WHEN = r"(?=.*(date|year|datum|jahr|\bdt\b|日|年|일|년))"
PUBLICATION = r"\bpub|公开|公告|公開|公報|공개"
APPLICATION = r"\bappl?n?\b|application|申请|出願|출원"


class FieldTest(NamedTuple):
    """How to recognise the column of a field, by its values and by its header.

    `read` parses a cell, and gives something false if it does not fit. An unknown header may name
    the field if it has the words `hint` and none of `unless`.
    """

    read: Callable[[str], object]
    hint: str = ""
    unless: str = PRIORITY


def is_prose(text: str, shortest: float = PROSE_CHARACTERS) -> bool:
    """Whether a text is long and has words. It needs few, since a recipe is mostly figures."""
    is_long = len(text) > (shortest if text.isascii() else shortest / 3)
    is_worded = sum(map(len, WORD.findall(text))) > len(text) / 5
    return is_long and is_worded and text.count(";") < 5 + len(text) / 50 and text[0] not in "[{"


def publication_in(text: str) -> str:
    """The serial of a number with its office, such as `EP1990001A1`, also within a link."""
    if not ("://" in text or text[0] == "(" or office_in(text)):
        return ""
    found = id_of(text)
    number = parse_number(found)
    is_linked = found == number_in_link(text)
    return number.serial if number.is_publication and (is_linked or office_in(found)) else ""


def whole_codes_in(text: str) -> tuple[str, ...]:
    return codes_of(text) if FULL_CODE.match(text) else ()


def _id(text: str) -> str:
    """The text if it can be an id, and not if it counts rows or is a date or a remark."""
    is_words = not re.search(r"\d", text) and (" " in text or says(text, marks=False))
    return "" if SERIAL.fullmatch(text) or DATE.fullmatch(text) or is_words else text


def _text(text: str) -> str:
    """The text if it can be prose. Some exports have a count, a yes or a link under `Claims`."""
    is_worded = re.search(r"[^\W\d]", text) and not re.match(r"https?://", text)
    return text if is_worded and not says(text, marks=False) else ""


def _name(text: str) -> str:
    """The text if it can be the name of an applicant, and not of a sector or a country."""
    return "" if SECTORS.fullmatch(text) or office_of(text) or says(text) else _text(text)


def _members(text: str) -> bool:
    return any(len(each) > 5 or LENS_ID.match(each) for each in ids_of(text)) or text[0] in "[{"


FIELD_TESTS = {
    "id": FieldTest(_id),
    "kind": FieldTest(KIND.fullmatch),
    "office": FieldTest(
        office_of, r"\b(auth(ority)?|jurisdiction)\b|(patent|publ\w*) (office|country)"
    ),
    "title": FieldTest(
        _text, r"\btit(les?|el|re)\b|标题|발명의 ?명칭|発明の名称", NOT_THE_PATENTS_TEXT
    ),
    "abstract": FieldTest(_text, r"abstract|summary|摘要|要約|요약", NOT_THE_PATENTS_TEXT),
    "claim": FieldTest(_text, r"\bclaims?\b|权利要求|請求項|청구항", NOT_THE_PATENTS_TEXT),
    "codes": FieldTest(codes_of, f"{CODE_SCHEME}|{AMBIGUOUS_CLASS}"),
    "members": FieldTest(_members),
    "applicants": FieldTest(_name, PARTY, NO_NAME),
    "year": FieldTest(year_of),
    "date": FieldTest(year_of),
    "priority_year": FieldTest(year_of, rf"^{WHEN}.*({PRIORITY})", r"latest|last"),
    "filing_year": FieldTest(
        year_of, rf"^{WHEN}.*({APPLICATION}|\bfil(ing|ed))", f"{PRIORITY}|{PUBLICATION}"
    ),
    "publication_year": FieldTest(year_of, rf"^{WHEN}.*({PUBLICATION})"),
    "legal_status": FieldTest(status_of, r"status|legal|状态|状況|상태"),
    "priority_countries": FieldTest(countries_of, rf"^(?=.*(countr|国|국)).*({PRIORITY})", PERSON),
    "citations": FieldTest(lambda text: count_of(text) is not None),
}
