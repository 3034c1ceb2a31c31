"""The fields of a patent, each from the best of its columns in one row."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from patsynth_core.documents import YEARS, Document
from patsynth_core.errors import InputError
from patsynth_readers import aliases
from patsynth_readers.applicants import Semicolon, applicants_of, printed_list, semicolon_in
from patsynth_readers.claims import first_claim_of
from patsynth_readers.codes import Cut, codes_of, cut_of, digits_without_slash
from patsynth_readers.facts import count_of, countries_of, office_of, status_of
from patsynth_readers.field_tests import KIND
from patsynth_readers.headers import ENGLISH, OTHER_LANGUAGE, Column, header_words, is_among
from patsynth_readers.numbers import LENS_ID, family_of, id_of, ids_of, office_in
from patsynth_readers.phrases import quoted
from patsynth_readers.prose import Version, best_of, versions_of, without_markup
from patsynth_readers.table import Table
from patsynth_readers.values import CellError, remembering, text_of, ungrouped, year_of

T = TypeVar("T")
Cells = Sequence[object]

BARE_NUMBER = re.compile(r"(?:RE|PP|[DH])?\d[\d ,./-]{4,}(?:[A-Z]\d?)?")
NONE = (None, ())
FACT_PARSERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(("year", *YEARS, "date"), year_of),
    "legal_status": status_of,
    "priority_countries": countries_of,
    "citations": count_of,
}


class Identity(NamedTuple):
    """A row's id. Unless it is `certain`, another invention may have the same number."""

    id: str
    certain: bool = True


class Fields:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._columns = table.columns
        words = set(map(header_words, table.header))
        # Derwent Innovation puts a title's translations into the same cell.
        self._titles_are_lists = any("dwpi" in name for name in words)
        self._applicants = {
            column: remembering(
                partial(
                    applicants_of,
                    commas=bool(words & {"inventor author", "result link"}),
                    # The USPTO's own search writes `Surname; Given name`.
                    semicolon=Semicolon.IN_NAMES
                    if words >= {"document id", "date published"}
                    else semicolon_in(self._sample(column, printed_list)),
                )
            )
            for column in table.columns.get("applicants", ())
        }
        self._codes = {
            column: partial(codes_of, cut=self._cut(column))
            for field in ("codes", "further codes")
            for column in table.columns.get(field, ())
        }
        self._prose = {
            field: [
                (each, _is_english(each.name), is_among(each.name, aliases.STAND_INS))
                for each in table.columns.get(field, ())
            ]
            for field in ("title", "abstract", "claim")
        }
        # "Active" means granted only at a service that has another word for pending, as Lens does.
        statuses = [self._sample(each, status_of) for each in table.columns.get("legal_status", ())]
        has_pending = "lens id" in words or any("pending" in each for each in statuses)
        self._statuses = {
            "active": "granted" if has_pending else "alive",
            None: "unknown" if statuses else None,
        }
        self._fact_columns = [
            (field, column, parse)
            for field, parse in FACT_PARSERS.items()
            for column in table.columns.get(field, ())
        ]
        self._claims = sorted(self._prose["claim"], key=lambda each: not each[1])
        ids = table.columns.get("id", [])
        applications = [each for each in ids if is_among(each.name, aliases.APPLICATION_NUMBERS)]
        self._application = next(iter(applications), None)
        keys = [each for each in ids if is_among(each.name, aliases.DATABASE_KEYS)]
        # These stand in where a row lacks the first column's number.
        self._further = {*applications, *keys}.difference(ids[:1])
        self._listed_as = [x for x in ids if x in ids[:1] or header_words(x.name) == "lens id"]
        kinds = {each.position: each for each in table.columns.get("kind", ())}
        self._without_office = {
            each: kinds.get(each.position + 1) or kinds.get(each.position - 1)
            for each in ids
            if "office" in table.columns and not table.sheet.one_office and each not in keys
        }

    def document(self, id: str, labels: tuple[str, ...], number: int, cells: Cells) -> Document:
        abstract = best_of(self._versions("abstract", number, cells))
        claims = (self.cell(each, first_claim_of, number, cells) for each, _, _ in self._claims)
        facts = self._facts(number, cells)
        year = next(filter(None, map(facts.get, ("year", *YEARS, "date"))), None)
        return Document(
            id=id,
            title=best_of(self._versions("title", number, cells), beside=abstract),
            abstract=abstract,
            claim=next(filter(None, claims), ""),
            labels=labels,
            codes=self._all_codes(number, cells),
            family=self.value("family", family_of, number, cells, only_first=True) or None,
            year=year,
            applicants=self._all_applicants(number, cells),
            extra=self._extra(number, cells) if "extra" in self._columns else "",
            priority_year=facts.get("priority_year"),
            filing_year=facts.get("filing_year"),
            publication_year=facts.get("publication_year"),
            office=office_in(id) or self.value("office", office_of, number, cells),
            legal_status=self._statuses.get(status := facts.get("legal_status"), status),
            priority_countries=facts.get("priority_countries", ()),
            citations=facts.get("citations"),
        )

    def identity(self, number: int, cells: Cells) -> Identity:
        """The row's first number. A bare one gets its office and kind from their own cells."""
        for column in self._columns.get("id", ()):
            if not (found := self.cell(column, id_of, number, cells)):
                continue
            if column in self._without_office and _is_bare(found):
                office = self.value("office", office_of, number, cells)
                if office and (beside := self._without_office[column]):
                    kind = self.cell(beside, text_of, number, cells)
                    if KIND.fullmatch(kind) and found[-1].isdigit() and found[-2].isdigit():
                        return Identity(
                            office + ungrouped(found) + kind, column not in self._further
                        )
                if office:
                    return Identity(office + ungrouped(found), certain=False)
            return Identity(found, certain=column not in self._further)
        return Identity("")

    def application(self, id: str, number: int, cells: Cells) -> str:
        if not self._application:
            return ""
        if self._application == self._columns["id"][0]:
            return id
        return "".join(self.cell(self._application, ids_of, number, cells)[:1])

    def relatives(self, number: int, cells: Cells) -> tuple[str, ...]:
        """The members of the row's family, and the numbers under which they would list the row."""
        own = self._listed_as
        if members := self._columns.get("members"):
            return tuple(
                found
                for each in (*own, *members)
                for found in self.cell(each, ids_of, number, cells)
            )
        # Derwent lists the whole family in the place of the number.
        if own and isinstance(cell := own[0].cell(cells), str) and len(cell) > 17:
            return tuple(found) if len(found := ids_of(cell)) > 1 else ()
        return ()

    def value(
        self,
        field: str,
        parse: Callable[[object], T],
        number: int,
        cells: Cells,
        *,
        only_first: bool = False,
    ) -> T | None:
        """A field, from the best of its columns that has anything in this row."""
        for column in self._columns.get(field, ()):
            if (parsed := self.cell(column, parse, number, cells)) or only_first:
                return parsed
        return None

    def cell(self, column: Column, parse: Callable[[object], T], number: int, cells: Cells) -> T:
        try:
            return parse(column.cell(cells) if column.path else cells[column.position])
        except CellError as error:
            place = f"{self.table.place(number)}, column {quoted(column.name)}"
            raise InputError(f"{place}: {error}.") from error

    def _sample(self, column: Column, parse: Callable[[object], T]) -> list[T]:
        number = self.table.header_number
        return [self.cell(column, parse, number, cells) for cells in self.table.sample]

    def _all_applicants(self, number: int, cells: Cells) -> tuple[str, ...]:
        for column, parse in self._applicants.items():
            if names := self.cell(column, parse, number, cells):
                return names
        return ()

    def _extra(self, number: int, cells: Cells) -> str:
        texts = (self.cell(each, text_of, number, cells) for each in self._columns["extra"])
        return "\n".join(map(without_markup, filter(None, texts)))

    def _facts(self, number: int, cells: Cells) -> dict[str, Any]:
        """Each fact that the row has, from the best of its columns."""
        facts: dict[str, Any] = {}
        for field, column, parse in self._fact_columns:
            if field not in facts and (fact := self.cell(column, parse, number, cells)) not in NONE:
                facts[field] = fact
        return facts

    def _versions(self, field: str, number: int, cells: Cells) -> list[Version]:
        found = []
        for column, english, stands_in in self._prose[field]:
            for version in self.cell(column, versions_of, number, cells):
                said = english if version.english is None else version.english
                is_list = field == "title" and self._titles_are_lists
                if said is version.english and not (is_list or stands_in):
                    found.append(version)
                    continue
                texts = version.text.split(" | ") if is_list else [version.text]
                found += [Version(text, said, stands_in) for text in texts]
        return found

    def _all_codes(self, number: int, cells: Cells) -> tuple[str, ...]:
        for column in self._columns.get("codes", ()):
            if codes := self.cell(column, self._codes[column], number, cells):
                for further in self._columns.get("further codes", ()):
                    if ("cpc" in further.name.lower()) == ("cpc" in column.name.lower()):
                        codes += self.cell(further, self._codes[further], number, cells)
                        codes = tuple(dict.fromkeys(codes))
                return codes
        return ()

    def _cut(self, column: Column) -> Cut:
        digits = [each for cell in self._sample(column, digits_without_slash) for each in cell]
        cut = cut_of(digits)
        unclear = next((each for each in digits if len(each) > 2 and each[0] != "0"), None)
        if cut is Cut.UNKNOWN and unclear and column == self.table.columns.get("codes", [None])[0]:
            doubt = (
                f"{self.table.source}: the codes under {quoted(column.name)} have no slash, and "
                f"{quoted(unclear)} could be cut in several places, so only subclasses were kept. "
                "For groups, export the codes with their slashes."
            )
            self.table.doubts += [doubt] * (doubt not in self.table.doubts)
        return cut


def _is_bare(number: str) -> bool:
    return bool(BARE_NUMBER.fullmatch(number)) and not LENS_ID.fullmatch(number)


def _is_english(header: str) -> bool | None:
    words = header_words(header)
    return True if ENGLISH.search(words) else False if OTHER_LANGUAGE.search(words) else None
