"""What a sheet has in common with the sheets that were added before it."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from patsynth.project.decisions.history import History, Logged, Standing
from patsynth.project.decisions.log import PAGE, Sheet
from patsynth.project.decisions.reading import Said, SheetReading
from patsynth_core.documents import Picked

# So many emptied cells are believed of a file that answers as many, and of one that has the earlier
# one's name and adds nothing.
ODD, FEW = 2, 10

Pairs = Sequence[tuple[Said, Standing | None]]


def _name(sheet: Sheet | None) -> str | None:
    return Path(sheet.added_as or sheet.path).stem if sheet else None


def revising(pairs: Pairs, reading: SheetReading, sheet: Sheet) -> Callable[[Standing], bool]:
    """Whether the sheet is a later version of the one that made a decision.

    It then answers nearly all patents that they share, as no fresh export or colleague's copy does.
    """
    rows = Counter((each.latest.decision.source, said.is_blank) for said, each in pairs if each)
    adds = any(not (each or said.is_blank) for said, each in pairs)

    def revises(standing: Standing) -> bool:
        decision, name = standing.latest.decision, _name(standing.latest.sheet)
        if decision.source == PAGE or (reading.is_own and decision.picked == Picked.SUPPLIED):
            return False
        emptied, answered = rows[decision.source, True], rows[decision.source, False]
        if name == _name(sheet) and not adds and emptied <= (FEW if answered else ODD):
            return True
        return emptied <= max(min(ODD, answered), answered / 3)

    return revises


def outdated_rows(history: History, pairs: Pairs, reading: SheetReading, sheet: Sheet) -> set[int]:
    """Those that say what they said when the sheet was last added, and were corrected elsewhere."""
    outdated, unchanged = set(), 0
    for said, standing in pairs:
        if said.is_blank and not said.is_cleared:
            continue
        if not (found := standing or history.find_even_withdrawn(said.patent)):
            continue
        if history.is_same(said.labels, found.labels):
            unchanged += 1
            continue
        decisions = [history.decisions[each] for each in found.positions]
        own = [each for each in decisions if _name(each.sheet) == _name(sheet)]
        if not (own or reading.is_sorted) and _is_correction(found.latest):
            own = [each for each in decisions if not _is_correction(each)]
        if own and history.is_same(said.labels, history.today(own[-1])):
            outdated.add(said.row)
    # A short file that repeats little else was typed afresh, and means each of its rows.
    return outdated if reading.is_own or unchanged >= len(outdated) else set()


def _is_correction(logged: Logged) -> bool:
    """Whether it was made where the decision before it was shown."""
    return not logged.sheet or logged.sheet.role == "sorted"
