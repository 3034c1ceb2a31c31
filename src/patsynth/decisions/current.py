"""What the log says now of each patent and family in the table."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby

from patsynth.decisions.history import History, LoggedDecision
from patsynth.decisions.log import Labels
from patsynth.patents.table import HELD_OUT, PatentTable
from patsynth_core.arrays import Bools
from patsynth_core.documents import Picked
from patsynth_core.taxonomy import Taxonomy


@dataclass(frozen=True, slots=True)
class CurrentDecision:
    """A decision that stands, in today's labels.

    `row` is the patent that was judged. `logged` is None for the labels of a validation or test
    file. It has neither yes nor no for the labels in `unasked`.
    """

    row: int
    labels: Labels
    unasked: Labels
    logged: LoggedDecision | None


class Decisions:
    """People's decisions on the patents of a table. Call `refresh` after the log or table grew.

    `answers` has all that was logged for each row, oldest first, and `own` the decision that
    stands for each row that was judged itself. A patent that was decided and that no file has
    any more is added to the table.
    """

    def __init__(self, table: PatentTable, history: History) -> None:
        self.table, self.history = table, history
        self.answers: dict[int, list[LoggedDecision]] = {}
        self.own: dict[int, CurrentDecision] = {}
        self.taxonomy = Taxonomy([])
        self._rows: dict[int, int] = {}
        self._former_ids: dict[str, int] = {}
        self._held_out: dict[int, CurrentDecision] = {}
        self._families: tuple[int, dict[int, CurrentDecision]] | None = None
        self._revision = self._entries = self._taken = -1
        self.refresh()

    def refresh(self) -> None:
        """Take in the entries that the history gained."""
        history = self.history
        if self._entries == len(history.entries):
            return
        if self._revision != history.revision:
            self.answers, self.own, self._taken = {}, {}, 0
        new = history.decisions[self._taken :]
        for _, batch in groupby(new, lambda each: (each.entry, each.decision.source)):
            self._place([each for each in batch if each.position not in self._rows])
        for each in new:
            self.answers.setdefault(self._rows[each.position], []).append(each)
        for row in dict.fromkeys(self._rows[each.position] for each in new):
            self._settle(row)
        if self._revision != history.revision:
            self._held_out = self._file_decisions()
        self._revision, self._entries = history.revision, len(history.entries)
        self._taken, self._families = len(history.decisions), None
        self._update_taxonomy()

    def _place(self, batch: Sequence[LoggedDecision]) -> None:
        """Find each decision's row. A patent that the table lacks, or has no text of, is added."""
        missing = []
        for each in batch:
            patent = each.decision.patent
            row = self.table.find(patent)
            row = self._read_otherwise(each) if row is None else row
            if row is None or (patent.document.text and not self.table.patents[row].document.text):
                missing.append(each)
            else:
                self._rows[each.position] = row
        if missing:
            # A patent may have several answers in one import, which are one row.
            patents = list(dict.fromkeys(each.decision.patent for each in missing))
            rows = dict(zip(patents, self.table.join([x.record for x in patents]), strict=True))
            self._rows |= {each.position: rows[each.decision.patent] for each in missing}

    def _read_otherwise(self, logged: LoggedDecision) -> int | None:
        """Find a patent by its text, if another reader or setting now gives it another number.

        That is safe in a file that is unchanged since the decision, and where there was no number.
        """
        patent, file = logged.decision.patent, logged.file
        if file and (latest := self.history.files.get(file.key)) and latest.digest == file.digest:
            rows = [
                row
                for row in self.table.find_by_text(patent)
                if any((x.path, x.tab) == file.key for x in self.table.files_of(row))
            ]
        else:
            rows = [] if patent.has_id else self.table.find_by_text(patent)
        if not patent.has_id:
            return rows[0] if len(rows) == 1 else None
        if len(rows) == 1:
            self._former_ids[patent.document.id] = rows[0]
        return self._former_ids.get(patent.document.id)

    def _settle(self, row: int) -> None:
        answers = self.answers[row] = sorted(self.answers[row], key=lambda each: each.order)
        latest = next((each for each in reversed(answers) if each.decision.stands), None)
        if latest and (labels := self.history.labels_of(latest)) is not None:
            self.own[row] = CurrentDecision(row, labels, self.history.unasked_in(latest), latest)
        else:
            self.own.pop(row, None)

    def _file_decisions(self) -> dict[int, CurrentDecision]:
        """The labels of the validation and test files, which are silent on unused newer labels."""
        history, decisions = self.history, {}
        for row, patent in enumerate(self.table.patents):
            if (role := self.table.role(row)) not in HELD_OUT:
                break
            file = history.sole.get(role)
            labels = history.labels.follow(patent.document.labels)
            unasked = history.labels.unasked(
                labels, history.arrived.get(role, len(history.entries))
            )
            if unasked and file:
                used = history.labels.closed(history.labels.follow(file.labels))
                unasked = tuple(each for each in unasked if each not in used)
            decisions[row] = CurrentDecision(row, labels, unasked, None)
        return decisions

    def _update_taxonomy(self) -> None:
        """Drop the labels that a sheet implied and that nothing uses now, such as misspellings."""
        labels = self.history.labels
        wanted = labels.by_id.keys() - labels.implied
        if labels.implied:
            wanted |= {x for each in self.own.values() for x in each.labels}
            wanted = labels.closed(wanted | self.history.held_out_labels())
        today = tuple(label for label in labels.by_id.values() if label.id in wanted)
        if today != self.taxonomy.labels:
            self.taxonomy = Taxonomy(today)

    def copy(self) -> "Decisions":
        """Return a copy that another thread can read."""
        twin = copy(self)
        twin.history, twin.own = self.history.copy(), dict(self.own)
        twin.answers = {row: list(answers) for row, answers in self.answers.items()}
        return twin

    @property
    def families(self) -> dict[int, CurrentDecision]:
        """The decision that each judged family counts under: its latest.

        Among those of one import, a label goes before none, and then the first row.
        """
        if not self._families or self._families[0] != self.table.version:
            family = self.table.family
            ranked = sorted(self.own.values(), key=_precedence)
            latest = {int(family[each.row]): each for each in ranked}
            for each in reversed(self._held_out.values()):
                if self.table.patents[each.row].answered:
                    latest[int(family[each.row])] = each
            self._families = self.table.version, latest
        return self._families[1]

    def of(self, row: int) -> CurrentDecision | None:
        """The decision on a patent: its own, or else its family's."""
        if row in self._held_out and self.table.patents[row].answered:
            return self._held_out[row]
        return self.own.get(row) or self.families.get(int(self.table.family[row]))

    def in_file(self, row: int) -> CurrentDecision | None:
        """What the validation or test file says of a patent. An empty cell there is no label."""
        return self._held_out.get(row)

    def judged(self) -> dict[int, CurrentDecision]:
        """The decisions of the `families`, less those of the validation and test files."""
        held_out = self.table.held_out
        return {family: each for family, each in self.families.items() if not held_out[family]}

    def decided_rows(self) -> dict[int, CurrentDecision]:
        """The decision on each member of the judged families."""
        return {
            row: self.own.get(row, latest)
            for family, latest in self.judged().items()
            for row in self.table.members(family)
        }

    def first_answer(self, row: int) -> LoggedDecision:
        """The earliest decision on a judged family."""
        return min(self._family_answers(row), key=lambda each: each.position)

    def picked(self, row: int) -> str:
        """How a judged family was first picked, or "random" if any random sample had it."""
        is_drawn = any(x.decision.picked == Picked.RANDOM for x in self._family_answers(row))
        return Picked.RANDOM if is_drawn else self.first_answer(row).decision.picked

    def _family_answers(self, row: int) -> list[LoggedDecision]:
        return [x for member in self.table.members(row) for x in self.answers.get(member, ())]

    def is_open(self) -> Bools:
        """Mark the undecided families that can be offered, each by the row that stands for it."""
        table = self.table
        is_taken = table.held_out.copy()
        is_taken[list(self.families)] = True
        return table.stands_for_family & table.has_text & ~is_taken[table.family]

    def counts(self) -> Counter[str]:
        """How many families people gave each label, or one below it."""
        counts: Counter[str] = Counter()
        for labels, count in Counter(each.labels for each in self.judged().values()).items():
            counts.update(dict.fromkeys(self.history.labels.closed(labels), count))
        return counts

    def unasked_counts(self) -> Counter[str]:
        """How many judged families were not asked about each label."""
        return Counter(label for each in self.judged().values() for label in each.unasked)


def _precedence(decision: CurrentDecision) -> tuple[str, int, bool, int]:
    logged = decision.logged
    assert logged
    return logged.time, logged.entry, bool(decision.labels), -logged.position
