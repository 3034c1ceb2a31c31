"""A file's patents, each with the labels that stand for it, and the families that they form."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import tee

import numpy as np

from patsynth.decisions.current import CurrentDecision
from patsynth.patents.table import fullest_first
from patsynth.project.applicant_aliases import read_aliases, start_aliases
from patsynth.results.census import CERTAIN, Census, Family
from patsynth.results.relabelled import Relabelled
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorter import Sorter
from patsynth_core.arrays import Floats
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.progress import note, progress
from patsynth_readers import RowStream
from patsynth_readers.pools import load_pool
from patsynth_train.reference import Reference

APPLICANTS_IN_ALIASES = 200
NO_ESTIMATES = (
    "This model gives no estimates, which takes a run with labelled patents. Only the numbers "
    "listed are shown, and they may be far from the true ones."
)
EDITED_LABELS = (
    "Labels that were added, merged or moved since the last `patsynth run` have no estimate."
)


class Sorting:
    """One file, joined to the project's table and sorted.

    `documents` and `patents` have each row's document and its row in the table. `families` has
    the positions of each family's rows, and the first of them stands for it. Pass each sorted row
    to `count` before asking for the `census`.
    """

    def __init__(self, rows: RowStream, sorter: Sorter) -> None:
        self.rows, self.sorter, self._aliases = rows, sorter, read_aliases(sorter.project)
        # Reading it all first also finds a faulty row before the slow work.
        file = load_pool(replace(rows.table))
        for warning in file.stream.warnings():
            note(f"Warning: {warning}")
        table = sorter.decisions.table
        self.documents = [each.document for each in file.records]
        self.patents = table.join(file.records)
        self.families: dict[int, list[int]] = {}
        for position, family in enumerate(table.family[self.patents].tolist()):
            self.families.setdefault(family, []).append(position)
        for positions in self.families.values():
            if len(positions) > 1:
                positions.sort(key=lambda each: fullest_first(self.documents[each]))
        is_named = any(each.document.family or each.relatives for each in file.records)
        self._has_families = is_named or len(self.families) < len(set(self.patents))
        self._stands_for = {rows[0]: number for number, rows in enumerate(self.families.values())}
        self._chances = np.zeros((len(self.families), len(sorter.taxonomy)), dtype=np.uint16)
        self._labels: dict[int, tuple[tuple[str, ...], Decider | None]] = {}
        self._statuses, self._deciders = Counter[str](), Counter[Decider]()
        self._predicted = Counter[tuple[str, ...]]()

    def predicted(self) -> Iterator[SortedRow]:
        """Yield each row with the model's prediction, and any decision of a person's."""
        model, params = self.sorter.model, self.sorter.params
        model.embed_ahead(self.documents, params.executor if params else ExecutorSettings())
        to_model, to_output = tee(self.rows)
        predictions = model.stream(row.document for row in to_model)
        with progress("Sorting", len(self.documents)) as advance:
            for position, (row, prediction) in enumerate(zip(to_output, predictions, strict=True)):
                advance(1)
                decision = self.sorter.decisions.of(self.patents[position])
                labels = self.sorter.taxonomy.with_ancestors(decision.labels) if decision else None
                yield SortedRow(position, row, prediction, labels)

    def count(self, row: SortedRow) -> SortedRow:
        """Count the row, and hand it on. A family counts under its latest decision, or else as
        the member that stands for it."""
        self._statuses[row.status] += 1
        self._deciders[row.decided_by] += 1
        if row.prediction.scores and row.predicted_by is Decider.CLASSIFIER:
            self._predicted[row.prediction.labels] += 1
        if (number := self._stands_for.get(row.position)) is not None:
            decisions = self.sorter.decisions
            decision = decisions.families.get(
                int(decisions.table.family[self.patents[row.position]])
            )
            self._chances[number] = self._chances_of(row, decision)
            if decision:
                labels = self.sorter.taxonomy.with_ancestors(decision.labels)
                self._labels[number] = labels, Decider.PERSON
            else:
                self._labels[number] = row.labels, row.decided_by if row.prediction.scores else None
        return row

    def _chances_of(self, row: SortedRow, decision: CurrentDecision | None) -> Floats:
        """In parts of `CERTAIN`. An LLM's answer has no probability, so it has the classifier's."""
        taxonomy = self.sorter.taxonomy
        scores = self.sorter.model.scores_to_count(row.document) or row.prediction.scores
        scores = {} if row.prediction.off_topic else scores
        chances = np.array([scores.get(label, 0) for label in taxonomy.ids]) * CERTAIN
        chances = chances.round().clip(max=CERTAIN - 1)
        if decision:
            chances[[label not in decision.unasked for label in taxonomy.ids]] = 0
            chances[[taxonomy.column[x] for x in taxonomy.with_ancestors(decision.labels)]] = (
                CERTAIN
            )
        return np.asarray(chances)

    @cached_property
    def census(self) -> Census:
        """The families with their counts. This starts the project's sheet of aliases."""
        names = self._aliases.join(Counter(x for each in self.documents for x in each.applicants))
        families = []
        for number, positions in enumerate(self.families.values()):
            members = [self.documents[each] for each in sorted(positions)]
            families.append(
                Family(
                    positions[0],
                    tuple(dict.fromkeys(self.documents[each].id for each in positions)),
                    min((each.year for each in members if each.year), default=None),
                    tuple(dict.fromkeys(names[x] for each in members for x in each.applicants)),
                    *self._labels[number],
                )
            )
        errors, caveat = _curve_errors(self.sorter)
        census = Census(
            taxonomy=self.sorter.taxonomy,
            families=families,
            chances=self._chances,
            errors=errors,
            has_families=self._has_families,
            caveat=caveat,
        )
        leading = set(list(census.applicants)[:APPLICANTS_IN_ALIASES])
        start_aliases(self.sorter.project, (each for each in names.items() if each[1] in leading))
        return census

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
        return lines

    def difference(self) -> str:
        """How the file differs from the patents that the accuracy was measured on, if it does."""
        model, given = self.sorter.model, Counter[str]()
        # A model whose labels were edited since was measured under their old names.
        if not (model.reference and model.reference.given.keys() == set(model.labels)):
            return ""
        for labels, count in self._predicted.items():
            given.update(dict.fromkeys(labels, count))
        found = Reference(self._predicted.total(), given, self._predicted[()])
        if not (shift := model.reference.shift(found)):
            return ""
        what = f"the label {model.taxonomy.titles[shift.label]!r}" if shift.label else "no label"
        return (
            "This file differs from the patents that the accuracy was measured on, so that figure "
            f"and the estimates may not hold. {shift.found:.0%} of it gets {what}, against "
            f"{shift.expected:.0%} of those."
        )


def _curve_errors(sorter: Sorter) -> tuple[Floats, str]:
    """The `curve_errors` of each of today's labels, and why some have none."""
    model, errors = sorter.model, np.full((len(sorter.taxonomy), 3), np.nan)
    if model.decision.errors is None:
        return errors, NO_ESTIMATES
    for column, label in enumerate(model.labels):
        trained = model.trained_as(label) if isinstance(model, Relabelled) else column
        if trained is not None:
            errors[sorter.taxonomy.column[label]] = model.decision.errors[trained]
    return errors, EDITED_LABELS if np.isnan(errors).any() else ""
