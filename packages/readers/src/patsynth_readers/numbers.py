"""Publication numbers and their many spellings."""

import re
from decimal import Decimal
from typing import NamedTuple

from patsynth_readers.phrases import quoted
from patsynth_readers.values import CellError, fold, items_of, ungrouped

SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d{1,2}|\d[.,]\d+[Ee]\d{1,2}")
WHOLE_FLOAT = re.compile(r"(\d+)\.0{1,2}")
NEXT_NUMBER = re.compile(r",\s?(?=[A-Z]{2}[ -]?\d{5})")
PUBLICATION = re.compile(
    r"(?P<country>(?!RE|PP)[A-Z]{2})?(?P<series>[A-Z]{0,2})(?P<digits>\d+)"
    r"(?:(?P<kind>[A-Z])\d?(?:\d{8})?)?"
)
# Elsewhere, as in Japan, China and Korea, one number can serve two inventions of different kinds.
ONE_SERIES_OFFICES = {"US", "EP", "WO", "GB", "FR", "CA", "AU"}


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
    first = NEXT_NUMBER.split(next(iter(items_of(cell)), ""))[0]
    if SCIENTIFIC.fullmatch(first):
        number = Decimal(first.replace(",", "."))
        if len(number.as_tuple().digits) <= number.adjusted():
            raise CellError(
                f"{quoted(first)} is a number that a spreadsheet has rounded, so its last digits "
                "are lost. Export the file again, or format the column as text before saving"
            )
        return str(int(number))
    return whole[1] if (whole := WHOLE_FLOAT.fullmatch(first)) else first


def family_of(cell: object) -> str:
    family = ungrouped(id_of(cell))
    return "" if family in ("0", "-1") else family


def parse_number(spelling: str) -> Number:
    found = PUBLICATION.fullmatch(re.sub(r"[\W_]", "", fold(spelling)).upper())
    if not found:
        return Number(fold(spelling))
    country, digits = found["country"] or "", found["digits"].lstrip("0")
    if country == "US" and len(digits) == 10:  # Espacenet drops a zero after the year
        digits = f"{digits[:4]}0{digits[4:]}"
    kind = "" if country in ONE_SERIES_OFFICES else found["kind"] or ""
    return Number(found["series"] + digits, country, kind)
