"""The columns of a taxonomy file whose headers are unknown, told by their values."""

import re
from collections.abc import Callable

from patsynth_core.errors import InputError
from patsynth_readers.evidence import Samples
from patsynth_readers.headers import Column, header_words
from patsynth_readers.phrases import listed
from patsynth_readers.table import Table
from patsynth_readers.values import fold

MOST_COLUMNS = 8
SYMBOL = re.compile(r"[A-HY](\d\d([A-Z]\s*(\d{1,4}(\s*/\s*\d{2,6})?)?)?)?")
CODE = re.compile(r"(?=.*\d|[A-Z]{1,5}$)[A-Za-z]{0,5}[\d._-]{0,12}[A-Za-z]?")
DOTS = re.compile(r"[.·•・･\s]+")
QUERY = re.compile(r"\b(AND|OR|NOT|NEAR/\d+)\b|\w\*|([^,;、]{1,30}[,;、]){2}[^,;、.。]{1,30}$")
ROW_COUNT = re.compile(r"(no|nr|s no|index|row|序号|番号|순번|unnamed \d+|)")
HEADER_WORD = re.compile(
    r"categor|kategor|catégor|class|klass|label|topic|them|thèm|tema|gr(ou|u)p|techn|tecn|field|feld"
    r"|area|área|bereich|gebiet|domain|segment|se[ck]t|cluster|branch|type|name|nom|term|code|symbol"
    r"|level|分类|分類|분류|类别|分支|技术|技術|기술|区分|구분|名|記号|主题|テーマ"
)


def find_columns_by_values(table: Table, complaint: str) -> bool:
    """Give a role to the columns that the header left unused, unless it named the labels.

    Returns whether the labels are symbols of the IPC or CPC.
    """
    if "label" in table.columns:
        return False
    if not table.sample:
        table.columns.setdefault("name", table.spare_columns()[:1])
        return False
    has_header, samples = bool(table.columns), Samples(table)

    def take(role: str, fits: Callable[[Column], object]) -> bool:
        if role not in table.columns:
            found = next((x for x in table.spare_columns() if samples[x] and fits(x)), None)
            table.columns |= {role: [found]} if found else {}
        return role in table.columns

    def is_key(column: Column) -> bool:
        return len(set(samples[column])) == len(table.sample)

    is_scheme = take(
        "label",
        lambda x: (
            is_key(x) and samples.mostly(x, SYMBOL.fullmatch) and max(map(len, samples[x])) > 2
        ),
    )
    if is_scheme:
        table.columns["dots"] = [x for x in table.spare_columns() if _has_dots(table, x)][:1]
        table.columns = {role: columns for role, columns in table.columns.items() if columns}
        take("name", lambda x: samples.mostly(x, _is_worded))
    elif "name" in table.columns:
        return False
    # The first column is the labels, however long they are, unless another plainly is.
    plain = [x for x in table.spare_columns() if is_key(x) and samples.mostly(x, _is_plain_name)]
    take("query", lambda x: (x.position or plain) and samples.mostly(x, QUERY.search, 0.5))
    take("description", lambda x: (x.position or plain) and samples.mostly(x, _is_sentence, 0.5))
    names = [x for x in table.spare_columns() if samples.mostly(x, _is_worded) and not is_scheme]
    codes = [x for x in table.spare_columns() if is_key(x) and samples.mostly(x, CODE.fullmatch)]
    names = [each for each in names if each not in codes] or names
    if len(table.header) > MOST_COLUMNS or not (names or is_scheme):
        raise InputError(
            f"{table.source}: none of {listed(table.header, 20)} is plainly the labels. "
            + complaint
        )
    if not is_scheme:
        table.columns["label"] = names[:1]
        keys = {fold(text) for column in (names[0], *codes) for text in samples[column]}
        take("parent", lambda x: not is_key(x) and all(fold(y) in keys for y in samples[x]))
        ids = [x for x in codes if x != names[0] and not ROW_COUNT.fullmatch(header_words(x.name))]
        if ids and is_key(names[0]):
            table.columns |= {"label": ids[:1], "name": names[:1]}
    if not has_header:
        _settle_first_row(table, samples, complaint)
    return is_scheme


def _settle_first_row(table: Table, samples: Samples, complaint: str) -> None:
    """Tell a header from a first label by the columns that hold codes or sentences."""
    names = [name for name in table.header if name]
    for column in (columns[0] for columns in table.columns.values()):
        for test in (re.compile(r".*\d").match, QUERY.search, _is_sentence):
            if not samples.mostly(column, test, 0.5):
                continue
            if test(column.name) and table.sheet.header is None:
                table.header_number -= 1
                table.header = [""] * len(table.header)
                del table.sample
                return
            if len(column.name.split()) < 3 and not re.search("[,;]", column.name):
                return
    if not any(HEADER_WORD.search(header_words(name)) for name in names):
        raise InputError(
            f"{table.place(table.header_number)}: {listed(names)} could be a "
            f"header or the first label. {complaint}"
        )


def _has_dots(table: Table, column: Column) -> bool:
    cells = [str(cell) for row in table.sample if (cell := column.cell(row))]
    return bool(cells) and all(map(DOTS.fullmatch, cells))


def _is_worded(text: str) -> bool:
    return re.search(r"[^\W\d]{2}", text) is not None


def _is_plain_name(text: str) -> bool:
    return _is_worded(text) and not (
        QUERY.search(text) or _is_sentence(text) or CODE.fullmatch(text)
    )


def _is_sentence(text: str) -> bool:
    return (
        len(text.split()) > 4
        or text[-1:] in (".", "。")
        or (len(text) > 15 and " " not in text and not text.isascii())
    )
