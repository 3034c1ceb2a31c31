"""Searching patents with the whole query language, for the list and for `--where`."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.queries import Query, TextIndex
from patsynth_core.queries.index import WordPositions
from patsynth_core.queries.syntax import Term, terms_of
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.numbers import Number, parse_number

ALIVE = ("alive", "pending", "granted")


class PatentSearch(TextIndex):
    """Also searches numbers, applicants, offices, statuses, years and labels.

    A word without a field is looked for in the text, the id and the applicants. Keep one search
    for as long as the patents stay the same, and call `prepare` to build its indexes beforehand.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        self._labelled: dict[str, Bools] = {}

    def prepare(self) -> None:
        for name in ("positions", "_codes", "_names", "_numbers"):
            getattr(self, name)

    def search(
        self,
        query: Query,
        taxonomy: Taxonomy | None = None,
        with_label: Callable[[str], Bools] | None = None,
    ) -> Bools:
        """Mark the patents that match. `with_label` marks those that have a label, by its id."""
        for term in terms_of(query):
            if term.field == "label":
                if not (taxonomy and with_label):
                    raise InputError("There are no labels to search here: leave out label:.")
                self._labelled[term.text] = with_label(LabelMatcher(taxonomy).one(term.text))
        return self.find(query)

    @cached_property
    def _names(self) -> tuple[WordPositions, WordPositions]:
        """The words of each patent's applicants, and of its id."""
        # The stand-in word keeps a phrase from running on into the next applicant.
        applicants = WordPositions(" 0 ".join(each.applicants) for each in self.documents)
        return applicants, WordPositions(each.id for each in self.documents)

    @cached_property
    def _numbers(self) -> dict[str, list[tuple[Number, int]]]:
        by_serial: dict[str, list[tuple[Number, int]]] = {}
        for row, document in enumerate(self.documents):
            number = parse_number(document.id.partition("#")[0])
            by_serial.setdefault(number.serial, []).append((number, row))
        return by_serial

    def _find_term(self, term: Term) -> Bools:
        value = term.text.lower()
        match term.field:
            case "label":
                return self._labelled[term.text]
            case "applicant":
                return self._find_name(term, self._names[0])
            case "office":
                return self._where("office", [value.upper()])
            case "status":
                others = {"alive": ALIVE, "unknown": (value, None)}
                return self._where("legal_status", others.get(value, [value]))
            case "year":
                return self._where("year", set(term.years or ()))
        marks = super()._find_term(term)
        for names in () if term.field else self._names:
            marks |= self._find_name(term, names)
        return marks | self._find_number(term) if term.is_number else marks

    def _find_name(self, term: Term, names: WordPositions) -> Bools:
        return self._marks(names.text_at[names.find(term.words)])

    def _find_number(self, term: Term) -> Bools:
        wanted = parse_number(term.text)
        return self._marks(
            [
                row
                for number, row in self._numbers.get(wanted.serial, ())
                if len({number.country, wanted.country} - {""}) < 2
            ]
        )

    def _where(self, fact: str, values: Collection[object]) -> Bools:
        return np.array([getattr(each, fact) in values for each in self.documents], dtype=bool)
