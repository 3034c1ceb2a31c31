"""Counts per label, by year and by applicant."""

from collections import Counter, defaultdict

from rich import box
from rich.console import Console
from rich.table import Table

from patsynth.sorting.sorted_rows import Decider, SortedRow
from patsynth_core.taxonomy import Taxonomy

LATEST_YEARS, TOP_APPLICANTS, TOP_LABELS = 15, 10, 3
LOG_WIDTH = 110


class Breakdown:
    """Labelled patents per year or per applicant, with the labels of each."""

    def __init__(self) -> None:
        self.patents: Counter[str] = Counter()
        self.labels: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, key: str, labels: tuple[str, ...]) -> None:
        self.patents[key] += 1
        self.labels[key].update(labels)


class Landscape:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._statuses: Counter[str] = Counter()
        self._labels: Counter[str] = Counter()
        self._deciders: Counter[Decider] = Counter()
        self._years, self._applicants = Breakdown(), Breakdown()
        self._spelling: dict[str, str] = {}

    def add(self, row: SortedRow) -> SortedRow:
        """Count the row, and hand it on."""
        document = row.document
        self._statuses[row.status] += 1
        self._deciders[row.decided_by] += 1
        self._labels.update(row.labels)
        if specific := self._taxonomy.most_specific(row.labels):
            if document.year:
                self._years.add(str(document.year), specific)
            names = {
                self._spelling.setdefault(each.casefold(), each) for each in document.applicants
            }
            for name in names:
                self._applicants.add(name, specific)
        return row

    def show(self, *, stderr: bool) -> None:
        console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
        if not console.is_terminal:
            console.width = LOG_WIDTH
        fates = ", ".join(f"{count:,} {name}" for name, count in self._statuses.most_common())
        console.print(f"{self._statuses.total():,} rows: {fates}")
        if decided := self._deciders[Decider.PERSON]:
            console.print(f"Decided by a person, and counted as such: {decided:,}")
        if asked := self._deciders[Decider.LLM]:
            console.print(f"Model-labelled by the LLM: {asked:,}")
        if self._labels:
            console.print(self._label_table())
        years = sorted(self._years.patents)[-LATEST_YEARS:]
        applicants = [name for name, _ in self._applicants.patents.most_common(TOP_APPLICANTS)]
        if years:
            console.print(self._table("Year", self._years, years))
        if applicants:
            console.print(self._table("Applicant", self._applicants, applicants))

    def _label_table(self) -> Table:
        table = _empty_table("Label", "Share of rows")
        for label, count in self._labels.most_common():
            name = self._taxonomy[label].name
            share = f"{count / self._statuses.total():.1%}"
            table.add_row(_line(name if name == label else f"{label} {name}"), f"{count:,}", share)
        return table

    def _table(self, heading: str, breakdown: Breakdown, keys: list[str]) -> Table:
        table = _empty_table(heading, "Most common labels")
        for key in keys:
            top = breakdown.labels[key].most_common(TOP_LABELS)
            labels = "; ".join(f"{self._taxonomy[label].name} ({count:,})" for label, count in top)
            table.add_row(_line(key), f"{breakdown.patents[key]:,}", _line(labels))
        if others := len(breakdown.patents) - len(keys):
            table.add_row(f"{others:,} more")
        return table


def _empty_table(first: str, last: str) -> Table:
    table = Table(first, "Patents", last, box=box.SIMPLE_HEAD)
    table.columns[1].justify = "right"
    return table


def _line(text: str) -> str:
    return "".join(filter(str.isprintable, text))
