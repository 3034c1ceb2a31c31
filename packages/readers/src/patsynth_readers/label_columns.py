"""Where a table keeps its labels: in lists, in tick columns, or in a column of relevance."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from patsynth_core.documents import TEXT_FIELDS
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.answers import says
from patsynth_readers.evidence import Samples
from patsynth_readers.field_tests import CODE_SCHEME
from patsynth_readers.headers import Column, header_key, header_words
from patsynth_readers.labels import PATH_SEPARATOR, LabelMatcher
from patsynth_readers.phrases import quoted
from patsynth_readers.table import Table
from patsynth_readers.ticks import (
    MOST_MARKS,
    Ticks,
    count_marks,
    find_relevance,
    find_ticks,
    is_about_relevance,
    is_bookkeeping,
)
from patsynth_readers.values import CellError, labels_of

CLASS_WORD = re.compile(
    r"\b(categor\w+|labels?|topics?|clusters?|class(es|ification)?|segments?|themes?|\w*kategorien?)"
    r"( (id|no|nr|number|code|name))?$"
    r"|分类$|分類$|분류$|分支$"
)
NOT_THE_ANALYSTS = (
    r"\b(closest|us|uspc|ccl|dwpi|derwent|locarno|national|legal|status|kind|patent|document"
    r"|publication|search|citation|applicant|assignee|ecla|naics|nace|wipo)\b|国民|洛迦诺"
)
# A US class, a date, a long number or a score.
NO_CLASS = re.compile(r"[A-Z]?\d+[/-]\d|\d{5}|0\.\d*[1-9]")
LABEL_STUDIO = re.compile(r'\[?\{\s*"(choices|taxonomy)"')
PREDICTION = re.compile(r"\bpred(ict\w*)?\b|\b(guess\w*|suggest\w*|model|auto\w*)\b|预测")
# Such a column says whether a prediction or a label is right, and is no label itself.
CHECK = re.compile(
    r"^(y n|yes no)\b|\b((in)?correct|right|wrong|ok|check(ed)?|match(es)?|agree[sd]?|accurate"
    r"|verified|validat\w+|confirmed|true false)\b|正确"
)
MOST_CLASSES = 100
LONGEST_CLASS = 100


class LabelColumns(NamedTuple):
    """The columns that hold labels. `rivals` has the user's choices, if the file is ambiguous."""

    lists: Sequence[Column] = ()
    ticks: Sequence[Ticks] = ()
    relevance: Ticks | None = None
    rivals: Sequence[str] = ()


def find_label_columns(
    table: Table, wanted: str | None, rows: int | None, taxonomy: Taxonomy | None = None
) -> LabelColumns:
    """Find the columns of labels, or those `wanted`. Ticks are sought in the first `rows`."""
    lists = table.columns.get("labels", [])
    if wanted and table.has_column(wanted):
        return _named(table, lists, rows)
    if lists:
        # "Label 1" and "Label 2" belong together; "Tags" beside "Labels" is something else.
        stem = _stem(lists[0])
        kin = [each for each in lists if _stem(each) == stem]
        return LabelColumns(kin, relevance=_relevance_beside(table, rows))
    samples = Samples(table)
    marks = _marks(table, [x for x in table.spare_columns() if _may_be_marks(samples, x)], rows)
    if relevance := find_relevance(marks):
        del marks[relevance.column]
    ticks = find_ticks(marks)
    is_checked = bool(ticks) and all(CHECK.search(header_words(each.column.name)) for each in ticks)
    taken = {each.column for each in (*ticks, relevance) if each}
    classes = _class_columns(table, samples, taken, taxonomy, is_checked)
    if taxonomy and ticks and classes:
        matcher = LabelMatcher(taxonomy)
        classes = [] if any(matcher.likely(each.column.name) for each in ticks) else classes
    if ticks and not (classes and (is_checked or taxonomy)):
        rivals = [",".join(each.column.name for each in ticks), *(each.name for each in classes)]
        return LabelColumns((), _in_groups(table, ticks), relevance, rivals if classes else ())
    if len(classes) == 1:
        table.doubts.append(
            f"{table.source}: the labels were taken from {quoted(classes[0].name)}. If they are "
            "elsewhere, pass --column labels=HEADER."
        )
    return LabelColumns(classes[:1], (), relevance, [x.name for x in classes if classes[1:]])


def _may_be_marks(samples: Samples, column: Column) -> bool:
    """Whether the first rows allow a column of ticks. If none does, the file is read only once."""
    first = samples[column]
    if is_about_relevance(column.name) or find_relevance({column: Counter(first)}):
        return True
    return not is_bookkeeping(column.name) and (len(first) < MOST_MARKS or any(map(says, first)))


def _named(table: Table, columns: Sequence[Column], rows: int | None) -> LabelColumns:
    marks = _marks(table, columns, rows)
    if relevance := find_relevance(marks):
        del marks[relevance.column]
        columns = [column for column in columns if column != relevance.column]
    if found := {each.column: each for each in find_ticks(marks, named=True)}:
        ticks = [found.get(column, Ticks(column)) for column in columns]
        return LabelColumns(ticks=_in_groups(table, ticks), relevance=relevance)
    return LabelColumns(columns, relevance=relevance or _relevance_beside(table, rows))


def _relevance_beside(table: Table, rows: int | None) -> Ticks | None:
    """Find a column of relevance beside the labels, if its header or first rows suggest one."""
    spare = table.spare_columns()
    early = find_relevance(count_marks(spare, table.sample))
    likely = [
        each for each in spare if is_about_relevance(each.name) or (early and each == early.column)
    ]
    return find_relevance(_marks(table, likely, rows))


def _class_columns(
    table: Table, samples: Samples, taken: set[Column], taxonomy: Taxonomy | None, is_checked: bool
) -> list[Column]:
    """The columns that could hold the labels, where no header is known to mean them.

    A header such as `Technology category` allows one. In a sheet that `is_checked` any header does.
    The labels of the taxonomy, or those in a column of predictions, decide between several.
    """
    words = {each: header_words(each.name) for each in table.spare_columns() if each not in taken}
    predictions = [each for each in words if PREDICTION.search(words[each])]
    predicted = {label for each in predictions for label in _classes(samples, each)}
    allowed = {
        column: bool(CLASS_WORD.search(header) or any(map(LABEL_STUDIO.match, samples[column])))
        for column, header in words.items()
        if column not in predictions and not re.search(f"{NOT_THE_ANALYSTS}|{CODE_SCHEME}", header)
    }
    classes = {each: _classes(samples, each) for each in allowed if allowed[each] or is_checked}
    found = [
        column
        for column, counts in classes.items()
        if counts
        and (allowed[column] or (_are_classes(counts) and not is_bookkeeping(column.name)))
    ]
    if taxonomy:
        matcher = LabelMatcher(taxonomy)
        predicted = {x for each in found for x in classes[each] if not matcher.match([x])[1]}
    known = [
        each for each in found if len(predicted & classes[each].keys()) > len(classes[each]) / 2
    ]
    found = known or [each for each in found if allowed[each]] or found
    # Classes beside their numbers are one choice.
    named = [each for each in found if not all(x.replace(".", "").isdigit() for x in classes[each])]
    return named or found


def _classes(samples: Samples, column: Column) -> Counter[str]:
    """How often the first rows name each class. Empty for codes, scores and answers."""
    try:
        counts = Counter(label for text in samples[column] for label in labels_of(text))
    except CellError:
        return Counter()
    others = sum(times for label, times in counts.items() if NO_CLASS.match(label))
    return counts if others < counts.total() / 2 and not all(map(says, counts)) else Counter()


def _are_classes(counts: Counter[str]) -> bool:
    """Whether these are a few short names that repeat."""
    are_names = all(len(each) < LONGEST_CLASS and not each.isdigit() for each in counts)
    return are_names and 1 < len(counts) <= min(MOST_CLASSES, counts.total() - 1)


def _in_groups(table: Table, ticks: Sequence[Ticks]) -> list[Ticks]:
    """Name each tick column by the path of its headings, less any heading over all of them."""
    groups = [table.groups.get(each.column.position, ()) for each in ticks]
    while all(groups) and len({path[0] for path in groups}) == 1:
        groups = [path[1:] for path in groups]
    return [
        each._replace(label=PATH_SEPARATOR.join((*path, " ".join(each.column.name.split()))))
        for each, path in zip(ticks, groups, strict=True)
    ]


def _marks(table: Table, columns: Sequence[Column], most: int | None) -> dict[Column, Counter[str]]:
    texts = [column.position for name in TEXT_FIELDS for column in table.columns.get(name, ())]
    rows = (
        cells
        for _, cells in islice(table.rows(), most)
        if not texts or any(cells[position] for position in texts)
    )
    return count_marks(columns, rows)


def _stem(column: Column) -> str:
    return header_key(column.name).rstrip("0123456789")
