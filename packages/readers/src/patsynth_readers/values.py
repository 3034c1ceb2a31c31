"""A cell as text, a list or a year, however the service nested or spelled it."""

import ast
import datetime
import html.entities
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

from patsynth_readers.limits import LONG_CELL, MAX_CELL_CHARACTERS

T = TypeVar("T")

PLACEHOLDERS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "nan", "null", "none"}
PLACEHOLDERS |= {"---", "<na>", "\\n", "n.a.", "(null)", "undefined", "#value!", "#ref!", "#name?"}
PLACEHOLDERS |= {"#div/0!", "#num!", "#null!"}
# These could be labels, but no title, number or name.
MISSING = re.compile(
    r"[\W_]*(na|nat|nil|none|unknown|missing|empty|blank|untitled|tbd|k\.?a|no data|unavailable"
    r"|not? (available|applicable|found|provided|given|published)|nicht verfügbar|non disponible"
    r"|无|暂无|なし|없음|내용 ?없음|要約なし|暂无摘要|)[\W_]*",
    re.IGNORECASE,
)
# Where Lens, BigQuery and PatentsView keep the value in a nested record.
VALUE_KEYS = (
    *("text", "claims", "claim_text", "classifications", "symbol", "code"),
    *("cpc_subgroup_id", "cpc_group_id", "cpc_group", "cpc_subclass_id", "lens_id"),
    *("extracted_name", "assignee_organization", "organization"),
    *("name", "label", "value", "en", "EN", "id"),
)
GIVEN_NAME = re.compile(r"first_?name$|name_first$", re.IGNORECASE)
SURNAME = re.compile(r"last_?name$|name_last$", re.IGNORECASE)
INVISIBLE = re.compile("[\x00\u00ad\u200b\u200e\u200f\ufeff\ud800-\udfff]")
# Patent databases pass on Windows punctuation under the numbers of Latin-1's control characters.
CONTROL = re.compile("[\x80-\x9f]")
ENTITY = re.compile(r"&(?:amp;){0,2}(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")
GUARDED_FORMULAS = ("'=", "'+", "'@", "'-")
LIST_SEPARATOR = re.compile(r"[;|\n\N{FULLWIDTH SEMICOLON}]")
QUOTED_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?""", re.DOTALL)
YEAR = re.compile(r"(?<![\w.]\d)(?<![A-Za-z\d])((?:1[89]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
# Eight digits straight after a country are a number, as in `DE 19901203 A`.
NUMBER_LIKE_A_DATE = re.compile(r" (?<=\b[A-Z]{2} )\d{8}\b")
WHOLE_DATE = re.compile(
    r"(?=\d)(?<![\w/.-])(?:((?:1[89]|20)\d\d)(?:[-./年] ?\d\d?[-./月] ?\d\d?|[01]\d[0-3]\d)"
    r"|\d\d?[-./ ](?:\d\d?|[A-Za-z]{3})[-./ ]((?:1[89]|20)\d\d))(?!\d)"
)
PLAIN_DATE = re.compile(r"((?:1[89]|20)\d\d)(?:-\d\d-\d\d)?")
GROUPED = re.compile(r"\d{1,3}([,.'\s])\d{3}(\1\d{3})*")
EXCEL_DAY = re.compile(r"[1-6]\d{4}(\.\d+)?")
EXCEL_EPOCH = datetime.date(1899, 12, 30)


class CellError(Exception):
    """What is wrong with a cell and how to mend it. The table's reader adds the place."""


def remembering(parse: Callable[[object], T]) -> Callable[[object], T]:
    """Parse each short text once, for columns that repeat their values."""
    cached = lru_cache(maxsize=16_384)(parse)
    return lambda cell: cached(cell) if isinstance(cell, str) and len(cell) < 200 else parse(cell)


def fold(text: str) -> str:
    """The form in which labels and titles are compared: without case and spacing."""
    if text.isascii() and text.isprintable():
        return text.lower().replace(" ", "")
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def is_missing(text: str) -> bool:
    return len(text) < 30 and MISSING.fullmatch(text) is not None


def ungrouped(text: str) -> str:
    """A whole number without the separators that a spreadsheet puts between its thousands."""
    return re.sub(r"\D", "", text) if GROUPED.fullmatch(text) else text


def text_of(cell: object) -> str:
    if isinstance(cell, str):
        return cell and _cleaned(cell)
    return "" if cell is None else "\n".join(leaves(cell))


def items_of(cell: object) -> tuple[str, ...]:
    """The members of a list: a real one, one printed by Python or JSON, or one with separators."""
    return split_items(text_of(unprinted(cell)))


def split_items(text: str) -> tuple[str, ...]:
    items = (" ".join(part.split()) for part in LIST_SEPARATOR.split(text))
    return tuple({item: None for item in items if item.casefold() not in PLACEHOLDERS})


@remembering
def labels_of(cell: object) -> tuple[str, ...]:
    if isinstance(cell, str) and cell.lstrip()[:1] == "{" and cell.rstrip()[-1] == "}":
        cell = (
            next(iter(found), cell) if isinstance(found := unprinted(f"[{cell}]"), list) else cell
        )
    cell = _chosen(unprinted(cell))
    if isinstance(cell, dict) and all(isinstance(each, int) for each in cell.values()):
        cell = [label for label, holds in cell.items() if holds]
    if isinstance(cell, list) and len(cell) > 2 and all(each in (0, 1) for each in cell):
        raise CellError("a list of 0 and 1 does not say which labels are meant. List their names")
    # Elsewhere "none" stands for an empty cell. Here it is an answer.
    return items_of(cell) or (
        ("none",) if cell and fold(str(cell)[:20]).strip("[']") == "none" else ()
    )


def _chosen(cell: object) -> object:
    """The labels in Label Studio's `{"choices": [...]}`, or in its paths under `taxonomy`."""
    if isinstance(cell, list):
        return [_chosen(each) if isinstance(each, dict) else each for each in cell]
    if isinstance(cell, dict) and isinstance(paths := cell.get("taxonomy"), list):
        return [" > ".join(leaves(path)) for path in paths]
    if isinstance(cell, dict):
        return next((cell[x] for x in ("choices", "labels") if isinstance(cell.get(x), list)), cell)
    return cell


@remembering
def year_of(cell: object) -> int | None:
    """The year of the cell's earliest date.

    None where the year has two digits, since 01/02/03 can be read in three ways.
    """
    if isinstance(cell, datetime.date):
        return cell.year if 1800 <= cell.year < 2100 else None
    if isinstance(cell, str) and (plain := PLAIN_DATE.fullmatch(cell)):
        return int(plain[1])
    text = ungrouped(text_of(cell))
    if EXCEL_DAY.fullmatch(text):
        return (EXCEL_EPOCH + datetime.timedelta(days=float(text))).year
    text = NUMBER_LIKE_A_DATE.sub("", text)
    if dates := WHOLE_DATE.findall(text):
        return min(int(first or last) for first, last in dates)
    found = YEAR.search(text)
    return int(found[1]) if found else None


def unprinted(cell: object) -> object:
    """The list that Python, NumPy or JSON printed into this cell, or else the cell."""
    if not (isinstance(cell, str) and cell.lstrip()[:1] == "[" and cell.rstrip()[-1] == "]"):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        inner = cell.strip()[1:-1]
    if "]" in inner and inner[0] not in "'\"{":
        return cell
    try:
        with warnings.catch_warnings(action="ignore"):  # about backslashes
            if inner.startswith("{"):
                return ast.literal_eval("[" + re.sub(r"(?<=})\s+(?={)", ",", inner) + "]")
            # Item by item, because NumPy prints no commas and Python would join the strings.
            return [_unquoted(item) for item in QUOTED_ITEM.findall(inner)] or inner
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return inner


def _unquoted(item: str) -> object:
    is_plain = len(item) > 1 and item[0] == item[-1] and "\\" not in item
    return item[1:-1] if is_plain else ast.literal_eval(item)


def leaves(cell: object) -> Iterator[str]:
    """The texts in a nested cell. Of several languages, English or else the first."""
    if isinstance(cell, list | tuple):
        languages = [language_of(each) for each in cell]
        wanted = "en" if "en" in languages else next(iter(languages), "")
        for each, language in zip(cell, languages, strict=True):
            if language in (wanted, ""):
                yield from leaves(each)
    elif isinstance(cell, dict):
        yield from leaves(next((cell[key] for key in VALUE_KEYS if cell.get(key)), _person(cell)))
    elif isinstance(cell, float):
        if math.isfinite(cell):
            yield str(int(cell) if cell.is_integer() else cell)
    elif cell is not None and (
        text := _cleaned(cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell))
    ):
        yield text


def language_of(value: object) -> str:
    if not isinstance(value, dict):
        return ""
    return str(value.get("lang") or value.get("language") or "").lower()


def _person(record: Mapping[object, object]) -> str:
    parts = (
        value
        for part in (GIVEN_NAME, SURNAME)
        for key, value in record.items()
        if part.search(str(key))
    )
    return " ".join(str(part) for part in parts if part)


def _cleaned(text: str) -> str:
    if len(text) > MAX_CELL_CHARACTERS:
        raise CellError(LONG_CELL)
    if "&" in text:
        text = ENTITY.sub(_character, text)
    if not text.isascii():
        text = INVISIBLE.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
        text = CONTROL.sub(lambda sign: sign[0].encode("latin-1").decode("cp1252", "ignore"), text)
        text = unicodedata.normalize("NFC", text)
    # Looking for one character is much quicker than looking for several.
    text = text.replace("_x000D_", "") if "_" in text else text
    text = (text.replace("\r\n", "\n") if "\r" in text else text).replace("\0", "").strip()
    text = text[1:] if text.startswith(GUARDED_FORMULAS) else text
    return "" if len(text) < 10 and text.casefold() in PLACEHOLDERS else text


def _character(entity: re.Match[str]) -> str:
    """Decode an entity. `&notes;` stays, though a browser would find `&not` in it."""
    known = entity[1][0] == "#" or f"{entity[1]};" in html.entities.html5
    return html.unescape(f"&{entity[1]};") if known else entity[0]
