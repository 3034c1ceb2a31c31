"""Applicants' names: one for each company or person, without the address."""

import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from itertools import chain, pairwise

from patsynth_readers.values import (
    LIST_SEPARATOR,
    is_missing,
    items_of,
    split_items,
    text_of,
    unprinted,
)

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
REMARK_ENDS = (")", "]", "al", "al.")
COUNTRY = re.compile(r"[A-Z]{2}")
UNSPACED_COMMA = re.compile(r"(?<=[\u3040-\u9fff\uac00-\ud7af\uff21-\uff5a]),(?=[^\s\x00-\x7f])")
OTHER_SEPARATOR = re.compile(r";;|[|\n]")
# A scraper takes the `&T` of `AT&T` for an HTML entity, and closes it.
CLOSED_ENTITY = re.compile(r"(&(?<=\w&)[A-Za-z]{1,5});(?!;) ?")
SURNAME = re.compile(r"(?i:(?:van|von|de[lnr]?|d[aiu]|dos|l[ae]|te[nr]|al|el) ){0,2}[^\s,&]+")
INITIAL = re.compile(r" [A-Z]\.$")
GIVEN_NAMES = re.compile(r"[^\W\d][^\W\dA-Z][\w-]*(?: [^\W\d][\w-]*\.?){0,2}")


class Semicolon(Enum):
    """What a semicolon means in a column of applicants."""

    SEPARATES = "it stands between applicants"
    IN_NAMES = "as in `AT&T; Mobility` and `SURNAME; FORENAME`"
    UNKNOWN = "the first rows do not show"


def printed_list(cell: object) -> str:
    return text_of(unprinted(cell))


def semicolon_in(cells: Sequence[str]) -> Semicolon:
    """Tell what semicolons mean in a column. They separate, unless they all fit inside names."""
    lists = [
        parts
        for cell in cells
        for entry in OTHER_SEPARATOR.split(CLOSED_ENTITY.sub(" ", cell[:LONGEST_NAME]))
        if len(parts := items_of(entry)) > 1
    ]
    persons = [x for x in lists if len(x) == 2 and _is_one_person(x[0], x[1], Semicolon.IN_NAMES)]
    if any(map(OTHER_SEPARATOR.search, cells)) and len(persons) >= len(lists) / 2:
        return Semicolon.IN_NAMES if lists else Semicolon.UNKNOWN
    alone = {cell for cell in cells if cell and ";" not in cell}
    later = (part for cell in cells if ";" in cell for part in items_of(cell)[1:])
    if len(persons) < len(lists) or not alone.isdisjoint(chain(later, *persons)):
        return Semicolon.SEPARATES
    # Where companies go without their legal form, two words may as well be two companies.
    has_forms = sum(map(_ends_in_form, alone)) >= len(alone) / 2 and len(alone) + len(persons) > 1
    has_initials = any(INITIAL.search(given) for _, given in persons)
    return Semicolon.IN_NAMES if persons and (has_forms or has_initials) else Semicolon.UNKNOWN


def applicants_of(
    cell: object, *, commas: bool = False, semicolon: Semicolon = Semicolon.UNKNOWN
) -> tuple[str, ...]:
    """The applicants in a cell. With `commas`, a comma separates them, as in Google Patents."""
    text = printed_list(cell)
    if "&" in text and semicolon is not Semicolon.SEPARATES:
        text = CLOSED_ENTITY.sub(lambda found: f"{found[1]} ", text)
    if not LIST_SEPARATOR.search(text):
        return tuple(dict.fromkeys(_names(" ".join(text[:LONGEST_NAME].split()), commas)))
    names: list[str] = []
    for entry in filter(None, OTHER_SEPARATOR.split(text)):
        first = len(names)
        for item in split_items(entry):
            for name in _names(item[:LONGEST_NAME], commas):
                if len(names) > first and _is_one_person(names[-1], name, semicolon):
                    names[-1] += f", {name}"
                else:
                    names.append(name)
    return tuple(dict.fromkeys(names))


def _is_one_person(surname: str, given: str, semicolon: Semicolon) -> bool:
    given = given.removesuffix(" et al.")
    if not SURNAME.fullmatch(surname) or _ends_in_form(given):
        return False
    if semicolon is Semicolon.IN_NAMES:
        return bool(GIVEN_NAMES.fullmatch(given.title() if surname.isupper() else given))
    return bool(GIVEN_NAMES.fullmatch(given) and INITIAL.search(given))


@lru_cache(maxsize=16_384)
def _names(item: str, commas: bool) -> tuple[str, ...]:
    names = []
    for each in [item] if item.isascii() else UNSPACED_COMMA.split(item):
        bare = REMARK.sub("", REMARK.sub("", each)) if each.endswith(REMARK_ENDS) else each
        parts = _without_address(_parts(bare))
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
    """Drop the address from `Name, Town, DE`. In `Olbrecht, Runa, DE`, `Runa` is no town."""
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
