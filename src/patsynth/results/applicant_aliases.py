"""The sheet in which the user names applicants. Neither git nor DVC restores it."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from patsynth.project import Project, paths
from patsynth.project.sheets import write_csv
from patsynth.results.applicant_names import join_spellings, propose_groups
from patsynth_core.errors import InputError
from patsynth_core.files import replacing
from patsynth_core.progress import note
from patsynth_readers.answers import Says, says
from patsynth_readers.phrases import counted, listed, quoted
from patsynth_readers.table import Search, open_table
from patsynth_readers.values import fold, text_of

HEADER = ("spelling", "applicant", "rows", "proposed", "accept")
SPELLING, APPLICANT, ROWS, PROPOSED, ACCEPT = HEADER
NEEDS = "It needs the header spelling,applicant."
SEARCH = Search(aliases={name: name for name in HEADER}, needs=[HEADER[:2]], complaint=NEEDS)
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")


class AliasSheet:
    """Reads the sheet of aliases, and adds new spellings to it without losing what was typed."""

    def __init__(self, project: Project) -> None:
        self._path, self._can_grow = project / paths.ALIASES, project.exists
        self._header, self._rows = list(HEADER), list[list[str]]()
        self._at = {name: at for at, name in enumerate(HEADER)}
        self._named: dict[str, tuple[str, str]] = {}
        if self._path.exists() and self._path.stat().st_size:
            self._read()
        self._shown = {fold(name): name for _, name in reversed(self._named.values())}

    def _read(self) -> None:
        table = open_table(str(self._path), SEARCH)
        if not {SPELLING, APPLICANT} <= table.columns.keys():
            raise InputError(f"{self._path}: {NEEDS}")
        # Writing it again would lose the lines above its header.
        self._can_grow &= table.header_number == 1
        self._header = [*table.header, *(x for x in HEADER if x not in table.columns)]
        self._at = {
            name: table.columns[name][0].position
            if name in table.columns
            else self._header.index(name)
            for name in HEADER
        }
        for number, cells in table.rows():
            row = [FORMULA_GUARD.sub("", "" if x is None else str(x)) for x in cells]
            self._rows.append(row := row + [""] * (len(self._header) - len(row)))
            spelling, name, _, proposed, answer = (self._cell(row, each) for each in HEADER)
            if answer and says(answer) not in (Says.YES, Says.NO):
                raise InputError(
                    f"{table.place(number)}: {quoted(answer)} is no answer. Type yes or no under "
                    f"{ACCEPT!r}, or a name under {APPLICANT!r}."
                )
            name = proposed if proposed and says(answer) is Says.YES else name
            if not (spelling and name):
                continue
            _, first = self._named.setdefault(fold(spelling), (spelling, name))
            if fold(first) != fold(name):
                raise InputError(
                    f"{table.place(number)}: {quoted(spelling)} is given to both {quoted(first)} "
                    f"and {quoted(name)}. Keep one of the two."
                )

    def _cell(self, row: list[str], column: str) -> str:
        return " ".join(text_of(row[self._at[column]]).split())

    def _follow(self, spelling: str) -> str:
        """The name that a spelling ends at. If A is given to B and B to C, that of A is C."""
        path = [fold(spelling)]
        while path[-1] in self._named and (after := fold(self._named[path[-1]][1])) not in path:
            path.append(after)
        loop = path[path.index(after) :] if path[-1] in self._named else path[-1:]
        return self._shown[min(loop)]

    def join(self, cells: Iterable[tuple[str, ...]]) -> dict[str, str]:
        """Name the applicant of each spelling in these cells, and list new spellings in the sheet.

        That is the name which the user gave, or else the applicant's commonest spelling.
        """
        together = Counter(cells)
        counts = Counter(each for names in together.elements() for each in names)
        known = [each for pair in self._named.values() for each in pair]
        same = join_spellings(list(dict.fromkeys([*(x for x, _ in counts.most_common()), *known])))
        named: dict[str, set[str]] = {}
        for each in known:
            named.setdefault(same[each], set()).add(self._follow(each))
        joined = {}
        for spelling in counts:
            if fold(spelling) in self._named or fold(spelling) in self._shown:
                joined[spelling] = self._follow(spelling)
            else:
                given = named.get(same[spelling], set())
                joined[spelling] = min(given) if len(given) == 1 else same[spelling]
        if counts:
            self._report_unmatched({same[each] for each in counts}, same)
        if counts and self._can_grow:
            self._grow(joined, counts, propose_groups(joined, together))
        return joined

    def _report_unmatched(self, found: set[str], same: dict[str, str]) -> None:
        """Warn of typed rows that match no applicant. One with a count once matched an export."""
        typed = (self._cell(x, SPELLING) for x in self._rows if not self._cell(x, ROWS))
        renamed = (x for x in typed if x in same and fold(x) not in self._shown)
        if unmatched := [each for each in renamed if same[each] not in found]:
            note(f"Warning: in {self._path}, no applicant of this file is {listed(unmatched, 5)}.")

    def _grow(self, joined: dict[str, str], counts: Counter[str], groups: dict[str, str]) -> None:
        rows, sizes = [list(each) for each in self._rows], Counter[str]()
        row_of = {fold(self._cell(row, SPELLING)): row for row in reversed(rows)}
        for spelling, name in joined.items():
            sizes[groups.get(name, name)] += counts[spelling]

        def place(spelling: str) -> tuple[int, str, int]:
            group = groups.get(joined[spelling], joined[spelling])
            return -sizes[group], group, -counts[spelling]

        by_row, open_proposals = Counter[str](), 0
        for spelling in sorted(joined, key=place):
            if not (row := row_of.get(key := fold(spelling))):
                rows.append(row := row_of.setdefault(key, [""] * len(self._header)))
                row[self._at[SPELLING]], row[self._at[APPLICANT]] = spelling, joined[spelling]
            by_row[key] += counts[spelling]
            row[self._at[ROWS]] = str(by_row[key])
            if not self._cell(row, ACCEPT):
                row[self._at[PROPOSED]] = groups.get(joined[spelling], "")
                open_proposals += joined[spelling] in groups
        # The counts are right without it, so a read-only project or an open sheet is no fault.
        if rows != self._rows:
            with suppress(OSError), replacing(self._path) as draft:
                write_csv(draft, self._header, rows, to_edit=True)
        if open_proposals:
            note(
                f"{self._path} proposes a group for {counted(open_proposals, 'spelling')} of "
                f"applicants. Type yes or no under {ACCEPT!r} there, and sort again."
            )
        elif not self._rows:
            note(f"To join, part or rename applicants, edit {self._path}.")
