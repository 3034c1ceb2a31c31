"""Publication numbers and their many spellings."""

import re
from decimal import Decimal
from typing import NamedTuple

from patsynth_readers.phrases import quoted
from patsynth_readers.values import CellError, fold, is_missing, items_of, ungrouped

SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d{1,2}|\d[.,]\d+[Ee]\d{1,2}")
WHOLE_FLOAT = re.compile(r"(\d+)\.0{1,2}")
NEXT_NUMBER = re.compile(r",\s?(?=[A-Z]{2}[ -]?\d{5})")
PUBLICATION = re.compile(
    r"(?P<country>(?!RE|PP)[A-Z]{2})?(?P<series>[A-Z]{0,2})(?P<digits>\d+)"
    r"(?:(?P<kind>[A-Z])\d?(?:\d{8})?)?"
)
# Orbit writes `(EP2990222)` before a text, and `EP2990222 A1 2016-03-02 [EP2990222]` in a list.
DECORATED = re.compile(
    r"\(([A-Z]{2,4}[ -]?\d[\d/-]{3,14} ?[A-Z]?\d?)\)"
    r"|([A-Z]{2,4}\d[\d/-]{3,14})(?: [A-Z]\d?)? \d{4}-\d\d-\d\d\b"
)
PLAIN = re.compile(r"[A-Z]{2}\d{4,14}(?:[A-Z]\d?)?|\d{1,20}")
JAPANESE_KINDS = {"特開": "A", "特表": "A", "特許": "B", "実開": "U", "実登": "U"}
# Elsewhere, as in Japan, China and Korea, one number can serve two inventions of different kinds.
ONE_SERIES_OFFICES = {"US", "EP", "WO", "GB", "FR", "CA", "AU"}
# The codes of WIPO's standard ST.3, for the offices that publish patents or once did.
OFFICE_CODES = """
    AD AE AL AM AP AR AT AU AZ BA BD BE BG BH BN BO BR BW BX BY BZ CA CH CL CN CO CR CS CU CY CZ DD
    DE DK DO DZ EA EC EE EG EM EP ES ET FI FR GB GC GE GH GR GT HK HN HR HU IB ID IE IL IN IQ IR IS
    IT JM JO JP KE KG KH KP KR KW KZ LA LB LI LK LT LU LV MA MC MD ME MK MN MO MT MW MX MY NG NI NL
    NO NZ OA OM PA PE PH PK PL PT PY QA RO RS RU SA SE SG SI SK SM SU SV SY TH TJ TM TN TR TT TW TZ
    UA UG US UY UZ VE VN WO YU ZA ZM ZW"""
OFFICES = frozenset(OFFICE_CODES.split())
WITH_OFFICE = re.compile(r"([A-Z]{2})[ _-]?[A-Z]{0,2}[ -]?\d[\d ,./-]{3}")


class Number(NamedTuple):
    """An id taken apart. One that is no publication number is all `serial`."""

    serial: str
    country: str = ""
    kind: str = ""

    @property
    def is_publication(self) -> bool:
        """Short numbers are more likely a count of rows."""
        shortest = 4 if self.country in ONE_SERIES_OFFICES else 6
        return len(self.serial) >= shortest and self.serial[2:].isdigit()


def id_of(cell: object) -> str:
    """The first number in the cell, as spelled there, less what a spreadsheet did to it."""
    if isinstance(cell, str) and PLAIN.fullmatch(cell):
        return cell
    first = NEXT_NUMBER.split(next(iter(items_of(cell)), ""))[0]
    if is_missing(first):
        return ""
    if decorated := DECORATED.match(first):
        return decorated[1] or decorated[2]
    if SCIENTIFIC.fullmatch(first):
        number = Decimal(first.replace(",", "."))
        if len(number.as_tuple().digits) <= number.adjusted():
            raise CellError(
                f"{quoted(first)} is a number that a spreadsheet has rounded, so its last digits "
                "are lost. Export the file again, or format the column as text before saving"
            )
        return str(int(number))
    return whole[1] if (whole := WHOLE_FLOAT.fullmatch(first)) else first


def ids_of(cell: object) -> list[str]:
    """All the numbers in a cell. One that a spreadsheet rounded is left out."""
    items = (each for item in items_of(cell) for each in NEXT_NUMBER.split(item))
    numbers = (id_of(item) for item in items if not SCIENTIFIC.fullmatch(item))
    return [number for number in numbers if number]


def family_of(cell: object) -> str:
    family = ungrouped(id_of(cell))
    return "" if family in ("0", "-1") else family


def office_in(spelling: str) -> str | None:
    """The office that a number names."""
    if found := WITH_OFFICE.match(spelling.upper()):
        return found[1] if found[1] in OFFICES else None
    return "JP" if spelling[:2] in JAPANESE_KINDS else None


def parse_number(spelling: str) -> Number:
    if (japanese := JAPANESE_KINDS.get(spelling[:2])) and spelling[2:3].isdecimal():
        spelling = f"JP{spelling[2:]}{japanese}"
    found = PUBLICATION.fullmatch(
        spelling if PLAIN.fullmatch(spelling) else re.sub(r"[\W_]", "", fold(spelling)).upper()
    )
    if not found:
        return Number(fold(spelling))
    country, digits = found["country"] or "", found["digits"].lstrip("0")
    if country == "US" and len(digits) == 10:  # Espacenet drops a zero after the year
        digits = f"{digits[:4]}0{digits[4:]}"
    kind = "" if country in ONE_SERIES_OFFICES else found["kind"] or ""
    return Number(found["series"] + digits, country, kind)
