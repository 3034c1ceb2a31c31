"""Which patents are one family."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from patsynth_core.documents import Document
from patsynth_readers.merging import Patent
from patsynth_readers.numbers import Number, parse_number
from patsynth_readers.values import fold

SHORTEST_SERIAL = 5
PUNCTUATION = re.compile(r"\W")
# A shorter abstract may be a stock phrase, such as "Published without an abstract".
SHORTEST_ABSTRACT = 50


def group_families(patents: Sequence[Patent]) -> list[int]:
    """For each patent, the position of the first member of its family.

    Patents are one family if they have one family id, list each other or a common relative, are
    publications of one application, or have equal abstracts and no differing family ids. A title
    alone joins nothing.
    """
    return first_linked(len(patents), _linked(patents))


def first_linked(count: int, links: Iterable[Sequence[int]]) -> list[int]:
    """For each of `count` positions, the lowest one that a chain of `links` joins it to.

    SciPy has this too, but importing it would add a sixth to a short `predict`.
    """
    first = list(range(count))

    def root(position: int) -> int:
        while first[position] != position:
            first[position] = first[first[position]]
            position = first[position]
        return position

    for members in links:
        if len(members) > 1:
            lowest = min(roots := set(map(root, members)))
            for each in roots:
                first[each] = lowest
    return list(map(root, range(count)))


def _linked(patents: Sequence[Patent]) -> Iterator[list[int]]:
    by_key: defaultdict[object, list[int]] = defaultdict(list)
    by_abstract: defaultdict[int, list[int]] = defaultdict(list)
    for position, patent in enumerate(patents):
        document = patent.document
        for key in filter(None, (document.family, *_relatives(patent), *_applications(patent))):
            by_key[key].append(position)
        if document.abstract:
            is_short = len(document.abstract) < SHORTEST_ABSTRACT
            text = document.text if is_short else document.abstract
            by_abstract[hash(fold(text))].append(position)
    for position, patent in enumerate(patents):
        if patent.number in by_key:
            by_key[patent.number].append(position)
    yield from by_key.values()
    for members in by_abstract.values():
        if len(members) > 1 and len({patents[x].document.family for x in members} - {None}) > 1:
            members = [each for each in members if not patents[each].document.family]
        yield members


def _applications(patent: Patent) -> Iterator[tuple[str, str]]:
    for _, record in patent.mentions:
        if len(record.application) > SHORTEST_SERIAL:
            office = record.document.office or ""
            yield office, PUNCTUATION.sub("", record.application).removeprefix(office)


def _relatives(patent: Patent) -> list[Number]:
    return [
        number
        for _, record in patent.mentions
        for each in record.relatives
        if len((number := parse_number(each)).serial) >= SHORTEST_SERIAL
    ]


def with_family_names(patents: Sequence[Patent], families: Sequence[int]) -> list[Document]:
    """The patents' documents, with one `family` for all members of each.

    That is an id which one of them has, or else the lowest number that they list.
    """
    documents = [patent.document for patent in patents]
    groups: dict[int, list[int]] = {}
    for position, first in enumerate(families):
        if position != first:
            groups.setdefault(first, [first]).append(position)
    for members in groups.values():
        ids = {documents[each].family or "" for each in members} - {""}
        listed = (number for each in members for number in _relatives(patents[each]))
        name = min(ids or (f"{x.country}{x.serial}{x.kind}" for x in listed), default=None)
        for each in members:
            if documents[each].family != name:
                documents[each] = replace(documents[each], family=name)
    return documents
