"""One document for each patent, however many rows and files mention it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from patsynth_core.documents import YEARS, Document
from patsynth_readers.answers import Says
from patsynth_readers.facts import STATUS_ORDER
from patsynth_readers.numbers import Number, parse_number
from patsynth_readers.records import Record
from patsynth_readers.values import fold

D = TypeVar("D", bound=Document)

# Bounds the work when a column that is no id at all gives thousands of rows one value.
MOST_NAMESAKES = 20
LONGEST_COMMON_TITLE = 100


@dataclass(slots=True)
class Patent:
    """One patent, merged from its rows.

    `owner` is the file that keeps it, and `position` its place in the index. `mentions` has each
    of its rows, with the row's file. `kinds` are those of its later numbers.
    """

    document: Document
    number: Number | None
    owner: int
    position: int
    mentions: list[tuple[int, Record]] = field(default_factory=list)
    answered: bool = False
    kinds: tuple[str, ...] = ()


class PatentIndex:
    """The patents of several files, each once. Files are added in order of precedence."""

    def __init__(self) -> None:
        self.patents: list[Patent] = []
        self.roles: list[str] = []
        self._by_serial: dict[str, list[Patent]] = {}
        self._by_cells: dict[int | None, Patent] = {}
        # Texts tell patents apart only where an id is missing, so they are indexed from then on.
        self._by_text: dict[int, list[Patent]] | None = None

    def add(self, records: Sequence[Record], role: str) -> list[int]:
        """Merge a file's rows in, and return the position of each one's patent.

        Labels are united only between files of one role.
        """
        file, above, positions = len(self.roles), None, []
        self.roles.append(role)
        for record in records:
            document = record.document
            number = parse_number(document.id) if record.has_id else None
            if number is None and not document.text:
                patent = above if above and _continues(above, record) else None
            else:
                patent = self._match(record, number, file)
            if patent is None:
                patent = Patent(document, None, file, len(self.patents))
                self.patents.append(patent)
            else:
                _absorb(patent, document, same_role=role == self.roles[patent.owner])
            if number and patent.number is None:
                patent.number = number
                if patent.mentions:
                    patent.document = replace(patent.document, id=document.id)
                self._by_serial.setdefault(number.serial, []).append(patent)
            elif number and number != patent.number and number.kind not in patent.kinds:
                patent.kinds += (number.kind,)
            if record.answered and not patent.answered and role == self.roles[patent.owner]:
                patent.owner, patent.answered = file, True
            patent.mentions.append((file, record))
            self._index_text(patent, document.text)
            if record.other_cells is not None and document.text:
                self._by_cells[record.other_cells] = patent
            above = patent
            positions.append(patent.position)
        return positions

    def find(self, record: Record) -> int | None:
        """The position of the patent that a row of another file would be merged with."""
        number = parse_number(record.document.id) if record.has_id else None
        found = self._match(record, number, len(self.roles))
        return found.position if found else None

    def _match(self, record: Record, number: Number | None, file: int) -> Patent | None:
        if self._by_text is None and not number:
            self._by_text = {}
            for patent in self.patents:
                for _, each in patent.mentions:
                    self._index_text(patent, each.document.text)
        namesakes = self._by_serial.get(number.serial, []) if number else []
        twins = self._by_text.get(hash(fold(record.document.text)), []) if self._by_text else []
        same_cells = self._by_cells.get(record.other_cells)
        if same_cells or not (namesakes or twins):
            return same_cells
        return _find(record, number, file, namesakes, twins)

    def _index_text(self, patent: Patent, text: str) -> None:
        if text and self._by_text is not None:
            twins = self._by_text.setdefault(hash(fold(text)), [])
            if len(twins) < MOST_NAMESAKES and not any(each is patent for each in twins):
                twins.append(patent)


def merge(files: Sequence[Sequence[Record]], roles: Sequence[str]) -> list[Patent]:
    """The patents of files that come in order of precedence."""
    index = PatentIndex()
    for records, role in zip(files, roles, strict=True):
        index.add(records, role)
    return index.patents


def _continues(above: Patent, record: Record) -> bool:
    """Whether a row only adds labels to the patent above it, as under merged cells."""
    is_answered_alike = record.says in (Says.NOTHING, above.mentions[-1][1].says)
    new = record.document
    is_own_row = new.family and new.family != above.document.family
    return (
        bool(new.labels) and is_answered_alike and not (is_own_row or _differ(above.document, new))
    )


def _find(
    record: Record,
    number: Number | None,
    file: int,
    namesakes: Sequence[Patent],
    twins: Sequence[Patent],
) -> Patent | None:
    # The latest comes first, and before it any with this very number.
    for patent in sorted(namesakes[: -MOST_NAMESAKES - 1 : -1], key=lambda x: x.number != number):
        if number and _is_same(patent, record, number, file):
            return patent
    alike = [twin for twin in twins if _is_twin(twin, record, number, file)]
    # Of several with one title, a file that is read again means the one in the same place.
    return min(alike, key=lambda twin: twin.document.id != record.document.id, default=None)


def _is_twin(twin: Patent, record: Record, number: Number | None, file: int) -> bool:
    """Whether a row is the patent that has its text. Two with different ids never are."""
    new, old = record.document, twin.document
    if number and twin.number:
        return False
    if new.abstract or new.claim:
        return not (new.family and old.family and new.family != old.family)
    if number or twin.number or _differ(old, new):
        return False
    # Within a file, rows with one short title are one patent only if their other cells agree.
    is_same_row = record.other_cells is None and new.id == old.id
    return is_same_row or file != twin.mentions[-1][0] or len(new.title) > LONGEST_COMMON_TITLE


def _differ(old: Document, new: Document) -> bool:
    pairs = [(getattr(old, name), getattr(new, name)) for name in ("family", "applicants", *YEARS)]
    # `year` may be the priority year in one file and the publication year in another.
    if old.year not in _years(new) and new.year not in _years(old):
        pairs.append((old.year, new.year))
    return any(first and second and first != second for first, second in pairs)


def _years(document: Document) -> list[int | None]:
    return [getattr(document, name) for name in YEARS]


def _is_same(patent: Patent, record: Record, number: Number, file: int) -> bool:
    """Whether a row is the patent that has its serial number. Where in doubt, the text decides."""
    known, kept, document = patent.number or number, patent.document, record.document
    first_file, first = patent.mentions[0]
    # Japan and Korea write the numbers of applications and of publications alike.
    by_application = [each.application == each.document.id for each in (first, record)]
    is_publication = number.is_publication or known.is_publication
    same_kind = len({known.kind, number.kind} - {""}) < 2 or number.kind in patent.kinds
    if known.country and number.country:
        if known.country != number.country:
            return False
        is_certain = record.certain_id and first.certain_id and len(set(by_application)) == 1
        if is_certain and is_publication and same_kind:
            return True
    if (file == first_file or any(by_application)) and _are_two_applications(first, record):
        return False
    if not (kept.text and document.text):
        return same_kind and (is_publication or file == patent.mentions[-1][0])
    pairs = [(kept.title, document.title), (kept.abstract, document.abstract)]
    agree = [_same_words(old, new) for old, new in pairs if old and new]
    if not agree:
        return is_publication or fold(kept.text) == fold(document.text)
    return any(agree) if is_publication else all(agree)


def _same_words(old: str, new: str) -> bool:
    return old == new or fold(old).replace('"', "") == fold(new).replace('"', "")


def _are_two_applications(old: Record, new: Record) -> bool:
    if old.application and new.application:
        return parse_number(old.application).serial != parse_number(new.application).serial
    return len({old.document.filing_year, new.document.filing_year} - {None}) > 1


def _absorb(patent: Patent, new: Document, *, same_role: bool) -> None:
    old = patent.document
    years = [
        min(filter(None, pair), default=None) for pair in zip(_years(old), _years(new), strict=True)
    ]
    # A year that a file gives apart from the three dates is the user's own, and stays.
    own_years = [
        each.year for each in (old, new) if each.year != next(filter(None, _years(each)), None)
    ]
    patent.document = Document(
        id=old.id,
        title=max(old.title, new.title, key=len),
        abstract=max(old.abstract, new.abstract, key=len),
        claim=max(old.claim, new.claim, key=len),
        labels=tuple(dict.fromkeys(old.labels + new.labels)) if same_role else old.labels,
        codes=tuple(dict.fromkeys(old.codes + new.codes)),
        family=old.family or new.family,
        year=next(filter(None, (*own_years, *years)), None),
        applicants=old.applicants or new.applicants,
        extra=max(old.extra, new.extra, key=len),
        priority_year=years[0],
        filing_year=years[1],
        publication_year=years[2],
        office=old.office or new.office,
        legal_status=max(old.legal_status, new.legal_status, key=STATUS_ORDER.index),
        priority_countries=tuple(dict.fromkeys(old.priority_countries + new.priority_countries)),
        citations=max({old.citations, new.citations} - {None}, key=lambda x: x or 0, default=None),
    )


def with_unique_ids(documents: Sequence[D]) -> Iterator[D]:
    """Make the ids unique: the second document with the id `7` becomes `7#2`."""
    taken = {document.id for document in documents}
    copies: dict[str, int] = {}
    for document in documents:
        if document.id not in copies:
            copies[document.id] = 1
            yield document
            continue
        unique = document.id
        while unique in taken:
            copies[document.id] += 1
            unique = f"{document.id}#{copies[document.id]}"
        taken.add(unique)
        yield replace(document, id=unique)
