"""Publication numbers and their many spellings."""

import re
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from patsynth_readers.phrases import quoted
from patsynth_readers.values import CellError, fold, is_missing, items_of, ungrouped

LONGEST_LINK = 500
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
PLAIN = re.compile(r"[A-Z]{2}\d{4,14}(?:[A-Z]\d?)?|\d{1,20}", re.ASCII)
ONE_NUMBER = re.compile(r"(?:[A-Z]{2}[ -]?)?\d[\d/-]{0,19}(?:[ -]?[A-DF-Z]\d?)?")
LENS_ID = re.compile(r"\d{3}-\d{3}-\d{3}-\d{3}-\d\d[\dX]")
ESPACENET_LINK = re.compile(r"\bCC=([A-Z]{2})&.{0,60}?\bNR=(\w{4,20})(?:&KC=([A-Z]\d?))?")
NUMBER_IN_LINK = re.compile(
    r"(?<=[/=])([A-Z]{2})([_-]?[A-Z]{0,2}\d[\d_]{3,16}(?:-?[A-Z]\d?)?)(?![A-Za-z\d])"
)
BARE_NUMBER_IN_LINK = re.compile(r"(?i:uspto|patent).{0,200}?[/=](\d{7,13})(?:\.\w{3,4})?/?$")
CHECK_DIGIT = re.compile(r"(?<=\d{3})\.[\dX]$")
YEAR_AND_SERIAL = re.compile(
    r"(JP|KR|WO)\W?([HS]?)\W?(\d{1,2}|\d{4})[-/](\d{1,7})\W{0,2}([A-Z]\d?)?\W?"
)
KOREAN = re.compile(r"[12]0-?(?:19|20)\d\d-?\d{7}|[12]0-?\d{7}-?0000")
JAPANESE = re.compile(r"(特開|特表|特公|特許|実開|実登|実公)([平昭]?)第?([\d-]+)号?")
JAPANESE_KINDS = dict(
    zip(("特開", "特表", "特公", "特許", "実開", "実登", "実公"), "AABBUUY", strict=True)
)
JAPANESE_ERAS = {"平": "H", "昭": "S", "": ""}
YEAR_BEFORE_ERA = {"H": 1988, "S": 1925}
# Here a number names one invention, whatever its kind.
ONE_SERIES_OFFICES = {"US", "EP", "WO", "GB", "FR", "CA", "AU"}
# Here an application and its grant share a number, which a utility model may have too. Elsewhere,
# as in Japan and Korea, each kind is counted by itself.
SHARED_NUMBER_OFFICES = set("DE ES BR IT BE CH LU IE IL RO GR HK SG".split())  # noqa: SIM905
UTILITY_KINDS = {"U": "U", "Y": "U", "S": "S", "": ""}
# The codes of WIPO's standard ST.3, for the offices that publish patents or once did.
OFFICE_CODES = """
    AD AE AL AM AP AR AT AU AZ BA BD BE BG BH BN BO BR BW BX BY BZ CA CH CL CN CO CR CS CU CY CZ DD
    DE DK DO DZ EA EC EE EG EM EP ES ET FI FR GB GC GE GH GR GT HK HN HR HU IB ID IE IL IN IQ IR IS
    IT JM JO JP KE KG KH KP KR KW KZ LA LB LI LK LT LU LV MA MC MD ME MK MN MO MT MW MX MY NG NI NL
    NO NZ OA OM PA PE PH PK PL PT PY QA RO RS RU SA SE SG SI SK SM SU SV SY TH TJ TM TN TR TT TW TZ
    UA UG US UY UZ VE VN WO YU ZA ZM ZW"""
OFFICES = frozenset(OFFICE_CODES.split())
WITH_OFFICE = re.compile(
    r"([A-Z]{2})[ _-]?[A-Z]{0,2}[ -]?\d(?:[\d ,./-]{3}|\d{0,2}/?[A-Z]{3,5}/?\d)"
)


class Number(NamedTuple):
    """An id taken apart. One that is no publication number is all `serial`.

    `kind` is only as much of the kind code as tells two inventions with one serial apart.
    """

    serial: str
    country: str = ""
    kind: str = ""

    @property
    def is_publication(self) -> bool:
        """Whether it is long enough to name a patent. Short numbers more likely count rows."""
        shortest = 6
        if self.country in OFFICES:
            shortest = 3 if self.kind else 4 if self.country in ONE_SERIES_OFFICES else 5
            shortest += self.country in ("ID", "NO") and not self.kind
        return sum(map(str.isdigit, self.serial)) >= shortest


def id_of(cell: object) -> str:
    """The first number in the cell, as spelled there, less what a spreadsheet did to it."""
    if isinstance(cell, str) and ONE_NUMBER.fullmatch(cell):
        return cell
    if isinstance(cell, str) and (linked := number_in_link(cell)):
        return linked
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


def number_in_link(text: str) -> str:
    """The number, or else the Lens ID, that an address names. Empty if it is no such address."""
    if "://" not in text:
        return ""
    link = unquote(text[:LONGEST_LINK].strip())
    if found := ESPACENET_LINK.search(link):
        return found[1] + found[2] + ("" if re.search(r"\d[A-Z]", found[2]) else found[3] or "")
    numbers = (each[0] for each in NUMBER_IN_LINK.finditer(link) if each[1] in OFFICES)
    other = LENS_ID.search(link) or BARE_NUMBER_IN_LINK.search(link)
    return next(numbers, other[other.lastindex or 0] if other else "")


def ids_of(cell: object) -> list[str]:
    """All the numbers in a cell. One that a spreadsheet rounded is left out."""
    if isinstance(cell, str) and ONE_NUMBER.fullmatch(cell):
        return [cell]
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
    if KOREAN.fullmatch(spelling):
        return "KR"
    return "JP" if spelling[:2] in (*JAPANESE_KINDS, "特願", "実願", "再表") else None


def parse_number(spelling: str) -> Number:
    """The same `Number` for all the ways in which an office and the databases write one."""
    plain = spelling.replace(" ", "")
    if not PLAIN.fullmatch(plain):
        plain = fold(number_in_link(spelling) or spelling).upper()
        if lens_id := LENS_ID.search(plain):
            return Number(lens_id[0])
        plain = _without_punctuation(plain)
    if not (found := PUBLICATION.fullmatch(plain)):
        return Number(re.sub(r"[A-Z]\d?$", "", plain) if office_in(plain) else fold(spelling))
    country, series, kind = found["country"] or "", found["series"], found["kind"] or ""
    digits = found["digits"].lstrip("0")
    if country in ONE_SERIES_OFFICES:
        if country == "US" and len(digits) == 10:  # Espacenet drops a zero after the year
            digits = f"{digits[:4]}0{digits[4:]}"
        return Number(series + (_wipo(found["digits"]) if country == "WO" else digits), country)
    if country == "JP":
        return _japanese(series, found["digits"], kind)
    if country == "KR" or (not country and len(digits) == 13 and digits[:2] in ("10", "20")):
        return _korean(series + digits, country, kind)
    # China has given an application and its grant one number since its numbers have nine digits.
    if country in SHARED_NUMBER_OFFICES or (country == "CN" and len(digits) > 8):
        kind = UTILITY_KINDS.get(kind, "A")
    return Number(series + digits, country, kind)


def _without_punctuation(spelling: str) -> str:
    """Remove punctuation, and pad a serial that follows a year: `JP2020-123A`, `JP2020000123A`."""
    if found := JAPANESE.fullmatch(spelling):
        spelling = f"JP{JAPANESE_ERAS[found[2]]}{found[3]}{JAPANESE_KINDS[found[1]]}"
    found = YEAR_AND_SERIAL.fullmatch(spelling)
    if found and (found[1] != "KR" or len(found[3]) == 4):
        country, era, year, serial, kind = found.groups("")
        return f"{country}{era}{year:0>2}{serial.zfill(7 if country == 'KR' else 6)}{kind}"
    return re.sub(r"[\W_]", "", CHECK_DIGIT.sub("", spelling))


def _wipo(digits: str) -> str:
    """Write a WO number in full: `WO05012345` and `WO200512345` are `WO2005012345`."""
    if len(digits) in (7, 8):
        digits = ("19" if digits[:2] >= "78" else "20") + digits
    return f"{digits[:4]}{digits[4:]:0>6}" if len(digits) > 8 else digits


def _japanese(series: str, digits: str, kind: str) -> Number:
    """Parse a JP number. Years of a reign are converted: `JPH0512345A` is `JP1993012345A`."""
    if series in YEAR_BEFORE_ERA:
        series, digits = "", f"{YEAR_BEFORE_ERA[series] + int(digits[:2])}{digits[2:]:0>6}"
    elif kind == "A" and len(digits) in (8, 9) and digits[:2] in ("19", "20"):
        digits = f"{digits[:4]}{digits[4:]:0>6}"
    elif kind == "A" and len(digits) in (7, 8):
        year = int(digits[:-6])
        digits = f"{YEAR_BEFORE_ERA['H' if year < 13 else 'S'] + year}{digits[-6:]}"
    return Number(series + digits.lstrip("0"), "JP", kind)


def _korean(digits: str, country: str, kind: str) -> Number:
    """Parse a KR number. It may start with 10 (patent) or 20 (utility model), and end in 0000."""
    if len(digits) == 13:
        is_dated = digits[2:4] in ("19", "20") and kind not in ("B", "Y")
        if digits.endswith("0000") and not (is_dated and digits[6] == "0"):
            digits = digits[:9]
        elif is_dated:
            kind, digits = kind or ("A" if digits[0] == "1" else "U"), digits[2:]
    elif len(digits) == 9 and kind in ("A", "U") and digits[0] in "789":
        digits = f"19{digits}"
    return Number(digits, country, kind)
