"""Headers matched to the fields that their columns hold."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from patsynth_readers.aliases import PATENT_ALIASES

LONGEST_HEADER = 200
# Derwent's tags could as well be an analyst's labels, so they count only beside its title tag.
FIELD_TAGS = {"ab", "ip", "pd", "ae", "ad", "pi"}
REMARK = re.compile(r"(\s*[(\[][^()\[\]]*[)\]])\s*$")
ENGLISH = re.compile(r"\b(in )?(english|englisch|anglais|eng?)\b|英文|英語|영문")
OTHER_LANGUAGE = re.compile(
    r"\b(in )?(german|french|spanish|chinese|japanese|korean|de|fr|es|zh|ja|ko)$|中文|국문"
)
VERSION = re.compile(
    r"\b(original|orig|(machine )?translat(ed|ion))( language)?\b|翻译|原文|번역문|원문"
    r"|\b(clean(ed)?|raw|normali[sz]ed)\b"
)
# What a converter puts before each key when it flattens JSON.
WRAPPER = re.compile(r"^(patents?|results?|data|fields|_?source|meta(data)?)(__|[./])", re.I)


class Column(NamedTuple):
    """A column of a table. `path` holds the keys that lead into its cells, if those are nested."""

    position: int
    name: str
    path: tuple[str, ...] = ()

    def cell(self, cells: Sequence[object]) -> object:
        return _nested(cells[self.position], self.path) if self.path else cells[self.position]


def _nested(cell: object, path: Sequence[str]) -> object:
    if path and isinstance(cell, list):
        return [_nested(each, path) for each in cell if isinstance(each, dict)]
    if path:
        return _nested(cell.get(path[0]), path[1:]) if isinstance(cell, dict) else None
    return cell


def header_key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def header_words(name: str) -> str:
    """The header in lower case, with one space between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:LONGEST_HEADER])
    return re.sub(r"[\W_]+", " ", spaced.casefold()).strip()


def is_among(name: str, names: str) -> bool:
    """Whether the header is one of the aliases in `names`."""
    return not _spellings(name[:LONGEST_HEADER]).isdisjoint(_keys_in(names))


def named_columns(header: Sequence[str], wanted: str) -> list[Column]:
    """The columns that the user named: one header, a dotted path, or headers between commas."""
    for spell in (str.strip, header_key):
        if key := spell(wanted):
            for position, name in enumerate(header):
                if name and spell(name) == key:
                    return [Column(position, name)]
    if "," in wanted:
        found = [named_columns(header, each) for each in wanted.split(",")]
        return [column for each in found for column in each] if all(found) else []
    top, *path = wanted.split(".")
    return [Column(header.index(top), wanted, tuple(path))] if path and top in header else []


def find_columns(
    header: Sequence[str], aliases: Mapping[str, str], named: Mapping[str, str]
) -> dict[str, list[Column]]:
    """Each field's columns, best first. A field that is named as nothing has none."""
    header = [name[:LONGEST_HEADER] for name in header]
    chosen = {field: named_columns(header, wanted) for field, wanted in named.items()}
    taken = {column.position for each in chosen.values() for column in each if not column.path}
    by_key: dict[str, list[Column]] = {}
    for position, name in enumerate(header):
        if 0 < len(name) < LONGEST_HEADER and position not in taken:
            for key in _spellings(name):
                by_key.setdefault(key, []).append(Column(position, name))
    if "ti" not in by_key:
        by_key = {key: columns for key, columns in by_key.items() if key not in FIELD_TAGS}
    for field, names in aliases.items():
        is_there = not _keys_in(names).isdisjoint(by_key)
        if is_there and not chosen.get(field) and named.get(field) != "":
            chosen[field] = _ranked(names, by_key)
    if named.get("family") == "":
        chosen.pop("members", None)
    return {field: chosen[field] for field in aliases if chosen.get(field)}


@lru_cache(maxsize=4096)
def _spellings(name: str) -> frozenset[str]:
    """The aliases that a header may stand for, such as `title` for `Title (original)`."""
    name = unicodedata.normalize("NFKC", name)
    key, plain = header_key(name), WRAPPER.sub("", REMARK.sub("", name))
    spellings = {key, header_key(plain), header_key(REMARK.sub("", plain))}
    words = header_words(plain)
    bare = header_key(OTHER_LANGUAGE.sub("", VERSION.sub("", ENGLISH.sub("", words)).strip()))
    if bare in _keys("title", "abstract", "claim", "applicants"):
        spellings.add(bare)
    if (stem := key.rstrip("0123456789")) in _keys("labels"):
        spellings.add(stem)
    return frozenset(spellings)


def _ranked(names: str, by_key: Mapping[str, list[Column]]) -> list[Column]:
    found = (
        Column(column.position, ".".join((column.name, *path)), path)
        for key, path in _parsed(names)
        if key in by_key
        for column in sorted(by_key[key], key=lambda each: header_key(each.name) != key)
    )
    return list(dict.fromkeys(found))


@lru_cache
def _keys_in(names: str) -> frozenset[str]:
    return frozenset(key for key, _ in _parsed(names))


@lru_cache
def _keys(*fields: str) -> frozenset[str]:
    return frozenset(key for field in fields for key in _keys_in(PATENT_ALIASES[field]))


@lru_cache
def _parsed(names: str) -> list[tuple[str, tuple[str, ...]]]:
    paths = (name.strip().split(".") for name in names.split(","))
    return [(header_key(top), tuple(path)) for top, *path in paths]
