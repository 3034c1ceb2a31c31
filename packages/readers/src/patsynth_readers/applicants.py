"""Applicants' names: one for each company or person, without the address."""

import re
from functools import lru_cache
from itertools import pairwise

from patsynth_readers.values import is_missing, items_of

LONGEST_NAME = 1_000
FORMS = """
    inc incorporated corp corporation co company ltd limited llc llp lp plc pllc gmbh mbh ag kg
    kgaa se sa sas sarl spa srl sl sau bv nv ab as asa aps oy oyj kk pty pte pvt ltda ev vzw ulc
    cv jr sr ii iii dr ing prof"""
LEGAL_FORMS = frozenset(FORMS.split())
# A country, Derwent's code, Lens's date of transfer, or an address.
REMARK = re.compile(
    r"\s?(?:\[[A-Z]{2}(?:/[A-Z]{2})?\]|\((?:[A-Z]{2}|[A-Z]{4}-[\w-]+|[\d-]{8,10})\)|,? et al\.?"
    r"|\([^()]*(?:\.\.\.|…|, [A-Z]{2}|[가-힣][시도군구국] )[^()]*(?:\([^()]*\)[^()]*)?\))$"
)
COUNTRY = re.compile(r"[A-Z]{2}")
UNSPACED_COMMA = re.compile(r"(?<=[\u3040-\u9fff\uac00-\ud7af\uff21-\uff5a]),(?=[^\s\x00-\x7f])")
GIVEN_NAMES = re.compile(r"[^\W\d][^\W\dA-Z][\w-]*(?: [^\W\d][\w-]*\.?){0,2}")


def applicants_of(
    cell: object, *, commas: bool = False, semicolons: bool = False
) -> tuple[str, ...]:
    """With `commas`, a comma separates applicants, as in Google Patents.

    With `semicolons`, a person is written `Surname; Given name`, as by the USPTO.
    """
    names: list[str] = []
    for item in items_of(cell):
        for name in _names(item[:LONGEST_NAME], commas):
            if names and _is_one_person(names[-1], name, semicolons):
                names[-1] += f", {name}"
            else:
                names.append(name)
    return tuple(dict.fromkeys(names))


def _is_one_person(surname: str, given: str, expected: bool) -> bool:
    if " " in surname or not GIVEN_NAMES.fullmatch(given) or _ends_in_form(given):
        return False
    return expected or re.search(r" [A-Z]\.$", given) is not None


@lru_cache(maxsize=16_384)
def _names(item: str, commas: bool) -> tuple[str, ...]:
    names = []
    for each in UNSPACED_COMMA.split(item):
        parts = _without_address(_parts(REMARK.sub("", REMARK.sub("", each))))
        names += parts[:1]
        for left, right in pairwise(parts):
            if _are_two(left, right, commas):
                names.append(right.strip())
            else:
                names[-1] += f",{right}"
    return tuple(name.strip() for name in names if not is_missing(name))


def _parts(name: str) -> list[str]:
    """The name cut at its commas, but for those before a legal form."""
    parts: list[str] = []
    pieces = name.split(",")
    for at, piece in enumerate(pieces, start=1):
        is_sweden = piece.strip() == "SE" and at == len(pieces) > 2
        if parts and not is_sweden and all(map(_is_form, piece.split())):
            parts[-1] += f",{piece}".rstrip(", ")
        else:
            parts.append(piece)
    return parts


def _without_address(parts: list[str]) -> list[str]:
    """`Name, Town, DE` is a name. In `Olbrecht, Runa, DE` the second part is no town."""
    if len(parts) < 2 or not COUNTRY.fullmatch(parts[-1].strip()):
        return parts
    while len(parts) > 1 and COUNTRY.fullmatch(parts[-1].strip()):
        parts = parts[:-1]
    companies = [at for at, part in enumerate(parts) if _ends_in_form(part)]
    if companies:
        return parts[: companies[-1] + 1]
    if len(parts) > 2 or (len(parts) == 2 and " " in parts[0].strip()):
        parts = parts[:-1]
    return [parts[0], *(part for part in parts[1:] if not re.search(r"\d", part))]


def _are_two(left: str, right: str, commas: bool) -> bool:
    if right.strip()[:1].islower():
        return False
    if commas and not (len(left.split()) == 1 and GIVEN_NAMES.fullmatch(right.strip())):
        return True
    return _ends_in_form(left) and _ends_in_form(right)


def _ends_in_form(name: str) -> bool:
    return _is_form(name.replace(",", " ").rpartition(" ")[2])


def _is_form(word: str) -> bool:
    return re.sub(r"[./]", "", word).casefold() in LEGAL_FORMS
