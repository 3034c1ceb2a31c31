"""A file's patents, each with the labels that stand for it, and the families that they form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import tee

import numpy as np

from patsynth.decisions.current import CurrentDecision
from patsynth.decisions.llm_answers import AnswerStore, StoredAnswer, by_family
from patsynth.patents.search import PatentSearch
from patsynth.patents.table import fullest_first
from patsynth.results.answered import open_store, with_answers
from patsynth.results.applicant_aliases import AliasSheet
from patsynth.results.census import Census
from patsynth.results.counts import CERTAIN
from patsynth.results.delivery import CORRECTED, NEW, STATUS, ComparedRow, Delivery
from patsynth.results.fair_sample import FairSample, load_fair_sample
from patsynth.results.families import Family, Member, YearBasis, applicants_of, origins_of
from patsynth.results.sample_errors import sample_errors
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorter import Sorter
from patsynth_core.arrays import Bools, Floats
from patsynth_core.errors import InputError
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.progress import note, progress
from patsynth_core.queries import parse_query
from patsynth_readers import RowStream
from patsynth_readers.pools import load_pool
from patsynth_train.reference import Reference


class Sorting:
    """One file, joined to the project's table and sorted.

    `documents` and `patents` have each row's document and its row in the table. `families` has
    the positions of each family's rows, and the first of them stands for it. Pass the sorted rows
    through `counted` before asking for the `census`. The query `where` narrows that, and `since`
    keeps the labels of an earlier delivery.
    """

    def __init__(
        self, rows: RowStream, sorter: Sorter, where: str = "", since: Delivery | None = None
    ) -> None:
        self.rows, self.sorter, self.where, self.since = rows, sorter, where, since
        # Whatever may be faulty is read before the slow work.
        self._query = parse_query(where) if where else None
        AliasSheet(sorter.project)
        file = load_pool(replace(rows.table))
        for warning in file.stream.warnings():
            note(f"Warning: {warning}")
        table, delivered = sorter.decisions.table, since.rows if since else {}
        self.documents = [each.document for each in file.records]
        self.patents = table.join(file.records)
        self.families: dict[int, list[int]] = {}
        for position, family in enumerate(table.family[self.patents].tolist()):
            self.families.setdefault(family, []).append(position)
        for positions in self.families.values():
            if len(positions) > 1:
                positions.sort(key=lambda each: fullest_first(self.documents[each]))
                positions.sort(key=lambda each: self.patents[each] not in delivered)
        self.names_families = any(each.document.family or each.relatives for each in file.records)
        self._stands_for = {rows[0]: number for number, rows in enumerate(self.families.values())}
        self._chances = np.zeros((len(self.families), len(sorter.taxonomy)), dtype=np.uint16)
        self._labels: dict[int, tuple[tuple[str, ...], Decider | None]] = {}
        self._row_labels: dict[int, tuple[str, ...]] = {}
        self._answers: dict[int, StoredAnswer] = {}
        self._changes: dict[int, str] = {}
        self.model_now: dict[int, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self._statuses, self._deciders = Counter[str](), Counter[Decider]()
        self._predicted = Counter[tuple[str, ...]]()

    def answered(
        self, rows: Iterable[SortedRow] | None = None, store: AnswerStore | None = None
    ) -> Iterator[SortedRow]:
        """Yield the `predicted` rows with what the LLM's stored answers say of them."""
        table, deciding = self.sorter.decisions.table, (store or open_store(self.sorter)).deciding()
        self._answers = answers = by_family(deciding, table)
        return with_answers(
            rows or self.predicted(),
            self.sorter,
            deciding,
            lambda row: answers.get(table.family[self.patents[row.position]]),
        )

    def predicted(self) -> Iterator[SortedRow]:
        """Yield each row with the model's prediction, and any decision of a person's."""
        model, params = self.sorter.model, self.sorter.params
        model.embed_ahead(self.documents, params.executor if params else ExecutorSettings())
        to_model, to_output = tee(self.rows)
        predictions = model.stream(row.document for row in to_model)
        with progress("Sorting", len(self.documents)) as advance:
            for position, (row, prediction) in enumerate(zip(to_output, predictions, strict=True)):
                advance(1)
                self._predicted[prediction.labels] += bool(prediction.scores)
                decision = self.sorter.decisions.of(self.patents[position])
                labels = self.sorter.taxonomy.with_ancestors(decision.labels) if decision else None
                yield SortedRow(position, row, prediction, labels)

    def counted(self, rows: Iterable[SortedRow]) -> Iterator[SortedRow]:
        """Count the rows, and hand them on with the labels that stand.

        A family counts under its latest decision, or else as the member that stands for it.
        """
        decisions = self.sorter.decisions
        for row in rows:
            patent = self.patents[row.position]
            family = int(decisions.table.family[patent])
            decision = decisions.families.get(family)
            if self.since:
                own, relative = decisions.of(patent), self.patents[self.families[family][0]]
                row = self._noted(self.since.compare(row, patent, relative, own))
            self._statuses[row.status] += 1
            self._deciders[row.decided_by] += 1
            self._row_labels[row.position] = row.labels
            if (number := self._stands_for.get(row.position)) is not None:
                self._labels[number] = row.labels, row.decided_by if row.prediction.scores else None
                if decision and not (self.since and decision == decisions.of(patent)):
                    labels = self.sorter.taxonomy.with_ancestors(decision.labels)
                    self._labels[number] = labels, Decider.PERSON
                self._chances[number] = self._chances_of(row, decision)
            yield row

    def _noted(self, row: ComparedRow) -> ComparedRow:
        self._changes[row.position] = row.change
        if row.model_now is not None:
            self.model_now[row.position] = row.labels, row.model_now
        return row

    def _chances_of(self, row: SortedRow, decision: CurrentDecision | None) -> Floats:
        """The classifier's, in parts of `CERTAIN`, also off topic, as in the fair sample."""
        taxonomy = self.sorter.taxonomy
        scores = self.sorter.model.scores_to_count(row.document) or row.prediction.scores
        chances = np.array([scores.get(label, 0) for label in taxonomy.ids]) * CERTAIN
        chances = chances.round().clip(int(bool(scores)), CERTAIN - 1)
        if decision:
            chances[[label not in decision.unasked for label in taxonomy.ids]] = 0
            chances[[taxonomy.column[x] for x in taxonomy.with_ancestors(decision.labels)]] = (
                CERTAIN
            )
        return np.asarray(chances)

    @property
    def llms(self) -> set[str]:
        """The models whose answers count for this file."""
        return {each.model for family, each in self._answers.items() if family in self.families}

    @cached_property
    def sample(self) -> FairSample:
        return load_fair_sample(self.sorter.folder)

    @cached_property
    def _unsorted(self) -> list[Family]:
        """The families without their labels. This adds to the project's sheet of aliases."""
        names = AliasSheet(self.sorter.project).join(x.applicants for x in self.documents)
        basis, families = YearBasis.of(self.documents), []
        has_origins = any(each.priority_countries for each in self.documents)
        for positions in self.families.values():
            members = [self.documents[each] for each in positions]
            by_id = {x.id: Member(x.id, x.office, x.legal_status or "unknown") for x in members}
            cited = (each.citations for each in members if each.citations is not None)
            families.append(
                Family(
                    row=positions[0],
                    members=tuple(by_id.values()),
                    year=basis.year(members),
                    applicants=applicants_of(members, names),
                    origins=origins_of(members) if has_origins else (),
                    citations=max(cited, default=None),
                    labels=(),
                    decided_by=None,
                )
            )
        return families

    @cached_property
    def _whole(self) -> Census:
        """The census before `where` narrows it."""
        families = [
            replace(family, labels=labels, decided_by=who, change=self._change_of(positions))
            for family, positions in zip(self._unsorted, self.families.values(), strict=True)
            for labels, who in [self._labels[self._stands_for[family.row]]]
        ]
        answers = {at: self._answers[x] for at, x in enumerate(self.families) if x in self._answers}
        chances, errors = sample_errors(self.sorter, self.sample, self._chances, answers)
        has_families = self.names_families or len(families) < len(set(self.patents))
        return Census(
            taxonomy=self.sorter.taxonomy,
            families=families,
            chances=self._chances,
            errors=np.full((len(self.sorter.taxonomy), 3), np.nan),
            sampled={},
            basis=YearBasis.of(self.documents),
            unit="families" if has_families else "patents",
        ).corrected(errors if families else {}, chances)

    def _change_of(self, positions: Sequence[int]) -> str:
        """A delivered family that gains a member has changed in status, and is not new."""
        changes = {self._changes.get(each, "") for each in positions}
        if len(changes) == 1:
            return changes.pop()
        return CORRECTED if CORRECTED in changes else STATUS if changes & {NEW, STATUS} else ""

    @cached_property
    def matches(self) -> Bools:
        return self.matching(self._row_labels)

    def matching(self, labels: Mapping[int, Sequence[str]]) -> Bools:
        """Mark the rows that `where` finds, by these labels and by their family's facts too."""
        if not self._query:
            return np.ones(len(self.documents), dtype=bool)
        documents = list(self.documents)
        for family, positions in zip(self._unsorted, self.families.values(), strict=True):
            for at in positions:
                names = (*documents[at].applicants, *family.applicants)
                documents[at] = replace(documents[at], year=family.year, applicants=names)

        def with_label(label: str) -> Bools:
            return np.array([label in labels[at] for at in range(len(documents))])

        marks = PatentSearch(documents).search(self._query, self.sorter.taxonomy, with_label)
        if not marks.any():
            raise InputError(f"--where finds none of the {len(documents):,} rows. Widen the query.")
        return marks

    @cached_property
    def census(self) -> Census:
        """The families that have a matching row, with their counts."""
        if self.matches.all():
            return self._whole
        rows = enumerate(self.families.values())
        return self._whole.narrowed([at for at, some in rows if self.matches[some].any()])

    def facts(self) -> list[str]:
        """What became of the rows."""
        fates = ", ".join(f"{count:,} {name}" for name, count in self._statuses.most_common())
        lines = [f"{len(self.documents):,} rows: {fates}"]
        if len(self.families) < len(self.documents):
            lines.append(f"They are {len(self.families):,} {self.census.unit}, each counted once.")
        if decided := self._deciders[Decider.PERSON]:
            lines.append(f"Decided by a person, and counted as such: {decided:,}")
        if asked := self._deciders[Decider.LLM]:
            lines.append(f"Model-labelled by the LLM: {asked:,}")
        if self.where:
            lines.append(
                f"Only the {len(self.census.families):,} {self.census.unit} "
                f"({self.matches.sum():,} rows) that match this are counted: {self.where}"
            )
        if self.since and (gone := len(self.since.rows.keys() - set(self.patents))):
            lines.append(f"Delivered earlier, and no longer in the file: {gone:,}")
        return lines

    def difference(self) -> str:
        """How the file differs from the patents that the accuracy was measured on, if it does."""
        model, given = self.sorter.model, Counter[str]()
        reference = self.sample.reference if len(self.sample.errors) else model.reference
        # A model whose labels were edited since was measured under their old names.
        if not (reference and reference.given.keys() <= set(model.labels)):
            return ""
        for labels, count in self._predicted.items():
            given.update(dict.fromkeys(labels, count))
        found = Reference(self._predicted.total(), given, self._predicted[()])
        if not (shift := reference.shift(found)):
            return ""
        what = f"the label {model.taxonomy.titles[shift.label]!r}" if shift.label else "no label"
        return (
            "This file differs from the patents that the accuracy was measured on, so that figure "
            f"and the estimates may not hold. {shift.found:.0%} of it gets {what}, against "
            f"{shift.expected:.0%} of those."
        )
