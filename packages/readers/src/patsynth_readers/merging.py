"""One document for each patent, however many rows and files mention it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from patsynth_core.documents import Document
from patsynth_readers.numbers import Number, parse_number
from patsynth_readers.records import Record
from patsynth_readers.values import fold

D = TypeVar("D", bound=Document)

# Bounds the work when a column that is no id at all gives thousands of rows one value.
MOST_NAMESAKES = 20


@dataclass(slots=True)
class Patent:
    """`owner` is the file that keeps it. `mentions` has each of its rows, with the row's file."""

    document: Document
    number: Number | None
    owner: int
    mentions: list[tuple[int, Record]] = field(default_factory=list)
    answered: bool = False


def merge(files: Sequence[Iterable[Record]], roles: Sequence[str]) -> list[Patent]:
    """Files come in order of precedence. Labels are united only between files of one role."""
    patents: list[Patent] = []
    by_serial: dict[str, list[Patent]] = {}
    by_text: dict[int, Patent] = {}
    for file, records in enumerate(files):
        above = None
        for record in records:
            document = record.document
            number = parse_number(document.id) if record.has_id else None
            namesakes = by_serial.setdefault(number.serial, []) if number else []
            text_key = hash(fold(document.text))
            if number is None and not document.text and document.labels:
                # Cells merged down a sheet leave the further labels alone in their rows.
                patent = above
            else:
                patent = _find(document, number, file, namesakes, by_text.get(text_key))
            if patent is None:
                patent = Patent(document, number, file)
                patents.append(patent)
                namesakes.append(patent)
            else:
                if number and patent.number is None:
                    patent.number, patent.document = (
                        number,
                        replace(patent.document, id=document.id),
                    )
                    namesakes.append(patent)
                _absorb(patent, document, same_role=roles[file] == roles[patent.owner])
            if record.answered and not patent.answered and roles[file] == roles[patent.owner]:
                patent.owner, patent.answered = file, True
            patent.mentions.append((file, record))
            if document.text:
                by_text.setdefault(text_key, patent)
            above = patent
    return patents


def _find(
    document: Document,
    number: Number | None,
    file: int,
    namesakes: Sequence[Patent],
    twin: Patent | None,
) -> Patent | None:
    for patent in reversed(namesakes[-MOST_NAMESAKES:]):
        if number and _is_same(patent, document, number, file):
            return patent
    # Different patents share a text, so it decides only where one of the two has no id.
    if twin is None or (number and twin.number):
        return None
    is_title_only = not (document.abstract or document.claim)
    return None if is_title_only and (number or twin.number) else twin


def _is_same(patent: Patent, document: Document, number: Number, file: int) -> bool:
    known, kept = patent.number or number, patent.document
    if known.country and number.country:
        if known.country != number.country:
            return False
        if number.is_publication and len({known.kind, number.kind} - {""}) < 2:
            return True
    if not (kept.text and document.text):
        same_kind = len({known.kind, number.kind} - {""}) < 2
        return same_kind and (number.is_publication or file == patent.mentions[-1][0])
    pairs = [(kept.title, document.title), (kept.abstract, document.abstract)]
    agree = [fold(old) == fold(new) for old, new in pairs if old and new]
    if not agree:
        return number.is_publication or fold(kept.text) == fold(document.text)
    return any(agree) if number.is_publication else all(agree)


def _absorb(patent: Patent, new: Document, *, same_role: bool) -> None:
    old = patent.document
    patent.document = Document(
        id=old.id,
        title=max(old.title, new.title, key=len),
        abstract=max(old.abstract, new.abstract, key=len),
        claim=max(old.claim, new.claim, key=len),
        labels=tuple(dict.fromkeys(old.labels + new.labels)) if same_role else old.labels,
        codes=tuple(dict.fromkeys(old.codes + new.codes)),
        family=old.family or new.family,
        year=old.year or new.year,
        applicants=old.applicants or new.applicants,
        extra=max(old.extra, new.extra, key=len),
    )


def with_unique_ids(documents: Sequence[D]) -> Iterator[D]:
    """The second document with the id `7` becomes `7#2`."""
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
