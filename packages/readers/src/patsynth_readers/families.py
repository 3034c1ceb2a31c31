"""Families that a service gives as lists of members, and not as an id."""

from collections.abc import Sequence
from dataclasses import replace

from patsynth_readers.merging import Patent
from patsynth_readers.numbers import parse_number


def join_families(patents: Sequence[Patent]) -> None:
    """Give one family to the patents that list each other or a common relative.

    It is named by an id that one of them has, or else by its lowest number. A patent with no
    relative among those read needs none.
    """
    if not any(record.relatives for patent in patents for _, record in patent.mentions):
        return
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = leaders[above]
            key = above
        return key

    keys = [_keys(patent) for patent in patents]
    for own in keys:
        tops = set(map(leader, own))
        leaders.update(dict.fromkeys(tops, min(tops, default="")))
    families: dict[str, list[Patent]] = {}
    for patent, own in zip(patents, keys, strict=True):
        if own:
            families.setdefault(leader(own[0]), []).append(patent)
    for name, members in families.items():
        for patent in members if len(members) > 1 else ():
            patent.document = replace(patent.document, family=name.lstrip())


def _keys(patent: Patent) -> list[str]:
    """An id of a family starts with a space, so that it sorts first and is no patent's number."""
    numbers = [parse_number(each) for _, record in patent.mentions for each in record.relatives]
    numbers += [patent.number] if patent.number else []
    family = patent.document.family
    return [f" {family}"] * bool(family) + [
        f"{number.country}{number.serial}{number.kind}"
        for number in numbers
        if len(number.serial) > 4
    ]
