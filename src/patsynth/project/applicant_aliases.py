"""The sheet in which the user names applicants. Neither git nor DVC restores it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from patsynth.project import Project, paths
from patsynth.project.sheets import write_csv
from patsynth_core.errors import InputError
from patsynth_core.files import replacing
from patsynth_core.progress import note
from patsynth_readers.applicants import applicant_key
from patsynth_readers.phrases import quoted
from patsynth_readers.table import Search, open_table
from patsynth_readers.values import fold, text_of

HEADER = ("spelling", "applicant")
NEEDS = "It needs the header spelling,applicant."
SEARCH = Search(aliases={name: name for name in HEADER}, needs=[HEADER], complaint=NEEDS)
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")


class Aliases:
    """The applicant that the user named for each spelling."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self._named = {fold(spelling): name for spelling, name in named.items()}
        self._shown = {fold(name): name for name in reversed(list(named.values()))}
        self._by_key: dict[str, set[str]] = {}
        for spelling in (*named, *named.values()):
            self._by_key.setdefault(applicant_key(spelling), set()).add(self._follow(spelling))

    def _follow(self, spelling: str) -> str:
        """An applicant that is itself listed as a spelling passes its patents on."""
        path = [fold(spelling)]
        while (after := fold(self._named.get(path[-1], path[-1]))) not in path:
            path.append(after)
        return self._shown[min(path[path.index(after) :])]

    def join(self, spellings: Counter[str]) -> dict[str, str]:
        """Each spelling's applicant: as the user named it, or else its commonest spelling."""
        commonest: dict[str, str] = {}
        joined = {}
        for spelling, _ in spellings.most_common():
            key = applicant_key(spelling)
            if fold(spelling) in self._named or fold(spelling) in self._shown:
                joined[spelling] = self._follow(spelling)
            elif len(named := self._by_key.get(key, set())) == 1:
                joined[spelling] = min(named)
            else:
                joined[spelling] = commonest.setdefault(key, spelling)
        return joined


def read_aliases(project: Project) -> Aliases:
    path = project / paths.ALIASES
    if not (path.exists() and path.stat().st_size):
        return Aliases({})
    table = open_table(str(path), SEARCH)
    if len(table.columns) < len(HEADER):
        raise InputError(f"{path}: {NEEDS}")
    named: dict[str, tuple[str, str]] = {}
    for number, cells in table.rows():
        texts = (text_of(table.columns[column][0].cell(cells)) for column in HEADER)
        spelling, name = (FORMULA_GUARD.sub("", " ".join(each.split())) for each in texts)
        if not (spelling and name):
            continue
        _, first = named.setdefault(fold(spelling), (spelling, name))
        if fold(first) != fold(name):
            raise InputError(
                f"{table.place(number)}: {quoted(spelling)} is given to both {quoted(first)} and "
                f"{quoted(name)}. Keep one of the two."
            )
    return Aliases(dict(named.values()))


def start_aliases(project: Project, joined: Iterable[tuple[str, str]]) -> None:
    """Give a project its sheet, with these spellings and their applicants. It is written once."""
    rows = {fold(spelling): (spelling, name) for spelling, name in joined}
    if (path := project / paths.ALIASES).exists() or not (rows and project.exists):
        return
    # The counts are right without it, so a read-only project is no fault.
    with suppress(OSError):
        with replacing(path) as draft:
            write_csv(draft, HEADER, sorted(rows.values(), key=lambda row: (fold(row[1]), row[0])))
        note(f"To join, part or rename applicants, edit {path}.")
