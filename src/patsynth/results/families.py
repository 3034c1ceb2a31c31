"""A family's facts, from the rows that a file has of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from patsynth.results.sorted_rows import Decider
from patsynth_core.documents import Document

YEAR_KINDS = ("priority", "filing", "publication")
# A family has the first of these that one of its members has.
STATUSES = ("granted", "alive", "pending", "dead", "unknown")
# Patents are published 18 months after filing, and reach the databases later still.
INCOMPLETE_YEARS = 2


class Member(NamedTuple):
    id: str
    office: str | None
    status: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Family:
    """The rows of one family. The one at position `row` stands for it, and is the first member.

    `change` says how it differs from an earlier delivery.
    """

    row: int
    members: tuple[Member, ...]
    year: int | None
    applicants: tuple[str, ...]
    origins: tuple[str, ...]
    citations: int | None
    labels: tuple[str, ...]
    decided_by: Decider | None
    change: str = ""

    @property
    def offices(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.office for each in self.members if each.office))

    @property
    def status(self) -> str:
        return min((each.status for each in self.members), key=STATUSES.index)


@dataclass(frozen=True)
class YearBasis:
    """The one kind of year that a file is counted by, or "" if its column does not say which.

    `latest` is the last year of any kind in the file, and so about when it was exported.
    """

    kind: str
    latest: int

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "YearBasis":
        """The kind that the reader took each document's `year` from, unless the user named one."""
        today, kind = date.today().year, ""
        for name in reversed(YEAR_KINDS):
            years = [(x.year, year) for x in documents if (year := getattr(x, f"{name}_year"))]
            kind = name if years and all(one == other for one, other in years) else kind
        years_seen = {year for x in documents for year in (x.year, x.publication_year) if year}
        return cls(kind, max((year for year in years_seen if year <= today), default=today))

    @property
    def name(self) -> str:
        return f"earliest {self.kind} year" if self.kind else "year"

    def year(self, members: Sequence[Document]) -> int | None:
        """A family's earliest year of this kind. Its filings count as priorities too."""
        field = f"{self.kind}_year" if self.kind else "year"
        years = [getattr(each, field) for each in members]
        years += [each.filing_year for each in members if self.kind == "priority"]
        return min(filter(None, years), default=None)

    def is_incomplete(self, year: int) -> bool:
        """Whether more patents of this year will appear."""
        if self.kind in ("priority", "filing"):
            return year > self.latest - INCOMPLETE_YEARS
        return year >= date.today().year

    @property
    def last_settled(self) -> int:
        """The last year that is surely whole. An export may end in the middle of a year."""
        return self.latest - (1 if self.kind == "publication" else INCOMPLETE_YEARS)

    @property
    def note(self) -> str:
        lag = "patents are published some 18 months after filing"
        incomplete = f"Years from {self.last_settled + 1} are incomplete, since {lag}."
        return {
            "priority": "Years are those of the earliest priority, or of the filing where no "
            f"priority is given. {incomplete}",
            "filing": f"Years are those of the earliest filing. {incomplete}",
            "publication": f"Years are those of the earliest publication, and {lag}.",
            "": "The file does not say whether its years are of priority, filing or publication. "
            "Unless they are of publication, the last two are incomplete.",
        }[self.kind]


def origins_of(members: Sequence[Document]) -> tuple[str, ...]:
    """The priority countries of the earliest member. If none has any, its own office."""
    by_age = sorted(members, key=lambda each: each.filing_year or each.year or date.max.year)
    claimed = next((each.priority_countries for each in by_age if each.priority_countries), ())
    return claimed or tuple(filter(None, [by_age[0].office]))


def applicants_of(members: Sequence[Document], names: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names[name] for each in members for name in each.applicants))
