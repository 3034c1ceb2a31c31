"""A cell as text, a list or a year, however the service nested or spelled it."""

import ast
import datetime
import json
import math
import re
import unicodedata
from collections.abc import Iterator

from patsynth_readers.limits import LONG_CELL, MAX_CELL_CHARACTERS

PLACEHOLDERS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "nan", "null", "none"}
NO_ABSTRACT = re.compile(r"(no abstract (found|available)|abstract not available)\b", re.I)
# Where Lens and BigQuery keep the value in a nested record.
VALUE_KEYS = (
    *("text", "claims", "claim_text", "classifications", "symbol", "code"),
    *("extracted_name", "name", "label", "value", "en", "id"),
)
INVISIBLE = re.compile("[\x00\u00ad\u200b\u200e\u200f\ufeff\ud800-\udfff]|_x000D_")
# Patent databases pass on Windows punctuation under the numbers of Latin-1's control characters.
CONTROL = re.compile("[\x80-\x9f]")
FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")
LIST_SEPARATOR = re.compile(r"[;|\n\N{FULLWIDTH SEMICOLON}]")
QUOTED_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
CLAIMS_PREAMBLE = re.compile(r"(what is claimed( is)?|(we|i) claim|claims)\s*[:\n]\s*", re.I)
SECOND_CLAIM = re.compile(
    r"(?:(?<=[.。])(?<!(?i:fig)\.)\s{0,9}(?<!\d\.)|\n|\|\s?)2\s?[.)、]\s?[^\W\d]"
    r"|\n(?:The|An?) [^\n]{0,150}\bclaim 1\b"
)
APPLICANT_REMARK = re.compile(r"\s?(\[[A-Z]{2}\]|\([A-Z]{4}-[\w-]+\))$")
YEAR = re.compile(r"(?<![\w.]\d)(?<![A-Za-z\d])((?:1[89]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
GROUPED = re.compile(r"\d{1,3}([,.'\s])\d{3}(\1\d{3})*")
EXCEL_DAY = re.compile(r"[1-6]\d{4}(\.\d+)?")
EXCEL_EPOCH = datetime.date(1899, 12, 30)


class CellError(Exception):
    """What is wrong with a cell and how to mend it. The table's reader adds the place."""


def fold(text: str) -> str:
    """The form in which labels and titles are compared: without case and spacing."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def ungrouped(text: str) -> str:
    """A whole number without the separators that a spreadsheet puts between its thousands."""
    return re.sub(r"\D", "", text) if GROUPED.fullmatch(text) else text


def text_of(cell: object) -> str:
    return "\n".join(_leaves(cell))


def abstract_of(cell: object) -> str:
    text = text_of(cell)
    return "" if NO_ABSTRACT.match(text) else text


def first_claim_of(cell: object) -> str:
    text = text_of(cell)
    if preamble := CLAIMS_PREAMBLE.match(text):
        text = text[preamble.end() :]
    second = SECOND_CLAIM.search(text)
    # Some services give the number of claims under this header.
    return "" if text.isdigit() else text[: second.start() if second else None].strip()


def items_of(cell: object) -> tuple[str, ...]:
    """The members of a list: a real one, one printed by Python or JSON, or one with separators."""
    parts = (part for leaf in _leaves(_unprinted(cell)) for part in LIST_SEPARATOR.split(leaf))
    items = (" ".join(part.split()) for part in parts)
    return tuple(dict.fromkeys(item for item in items if item.casefold() not in PLACEHOLDERS))


def labels_of(cell: object) -> tuple[str, ...]:
    cell = _unprinted(cell)
    if isinstance(cell, dict) and all(isinstance(each, int) for each in cell.values()):
        cell = [label for label, holds in cell.items() if holds]
    if isinstance(cell, list) and len(cell) > 2 and all(each in (0, 1) for each in cell):
        raise CellError("a list of 0 and 1 does not say which labels are meant. List their names")
    # Elsewhere "none" stands for an empty cell. Here it is an answer.
    return items_of(cell) or (("none",) if fold(str(cell)[:9]) == "none" and cell else ())


def applicants_of(cell: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(APPLICANT_REMARK.sub("", name) for name in items_of(cell)))


def year_of(cell: object) -> int | None:
    """None where the year has two digits, since 01/02/03 can be read in three ways."""
    text = ungrouped(text_of(cell))
    if EXCEL_DAY.fullmatch(text):
        return (EXCEL_EPOCH + datetime.timedelta(days=float(text))).year
    found = YEAR.search(text)
    return int(found[1]) if found else None


def _unprinted(cell: object) -> object:
    if not (isinstance(cell, str) and re.fullmatch(r"\s*\[.*\]\s*", cell, re.S)):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        inner = cell.strip()[1:-1]
    if "]" in inner and not QUOTED_ITEM.match(inner):
        return cell
    try:
        # Item by item, because NumPy prints no commas and Python would join the strings.
        return [ast.literal_eval(item) for item in QUOTED_ITEM.findall(inner)] or inner
    except (ValueError, SyntaxError):
        return inner


def _leaves(cell: object) -> Iterator[str]:
    if isinstance(cell, list | tuple):
        languages = [_language(each) for each in cell]
        wanted = "en" if "en" in languages else next(iter(languages), "")
        for each, language in zip(cell, languages, strict=True):
            if language in (wanted, ""):
                yield from _leaves(each)
    elif isinstance(cell, dict):
        yield from _leaves(next((cell[key] for key in VALUE_KEYS if cell.get(key)), None))
    elif isinstance(cell, float):
        if math.isfinite(cell):
            yield str(int(cell) if cell.is_integer() else cell)
    elif cell is not None and (text := _cleaned(cell)).casefold() not in PLACEHOLDERS:
        yield text


def _language(value: object) -> str:
    if not isinstance(value, dict):
        return ""
    return str(value.get("lang") or value.get("language") or "").lower()


def _cleaned(cell: object) -> str:
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    if len(text) > MAX_CELL_CHARACTERS:
        raise CellError(LONG_CELL)
    text = INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\N{NO-BREAK SPACE}", " ")
    text = CONTROL.sub(lambda found: found[0].encode("latin-1").decode("cp1252", "ignore"), text)
    return FORMULA_GUARD.sub("", unicodedata.normalize("NFC", text).strip())
