"""How far screening has come, and whether reading may stop."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from patsynth.decisions.current import Decisions
from patsynth_core.documents import Picked
from patsynth_core.memo import stable_seed
from patsynth_eval.stopping import more_to_read
from patsynth_readers.phrases import counted
from patsynth_train.settings import ScreeningSettings

USUAL_RECALL = 0.95


def best_first(screening: ScreeningSettings) -> str:
    """The `picked` of a best-first offer. It differs by label, as the rankings do."""
    if screening.label is None:
        return Picked.BEST
    letters = (chr(ord("a") + int(digit)) for digit in str(stable_seed(screening.label)))
    return f"{Picked.BEST}_{''.join(letters)}"


@dataclass(frozen=True, kw_only=True)
class ScreeningProgress:
    """How many families were read best first, were found relevant, and are left.

    `more` must be read before stopping, if none of them is relevant. So must the `skipped` ones.
    `found_at` says after how many that were read each relevant one was found.
    """

    recall: float
    read: int
    found: int
    left: int
    skipped: int
    more: int
    found_at: tuple[int, ...] = field(default=(), repr=False)

    @property
    def may_stop(self) -> bool:
        return not (self.more or self.skipped)

    def sentence(self) -> str:
        so_far = f"{self.read:,} read best first, {self.found:,} relevant, {self.left:,} left."
        if not self.left:
            return f"{so_far} All are read."
        if self.may_stop:
            return (
                f"{so_far} You may stop: it is unlikely that you have found less than "
                f"{self.recall:.0%} of the relevant ones."
            )
        steps = [f"read at least {self.more:,} more"] if self.more else []
        if self.skipped:
            steps.append(f"decide the {counted(self.skipped, 'likely patent')} that you skipped")
        return f"{so_far} For a recall of {self.recall:.0%}, {' and '.join(steps)}."


def screening_progress(decisions: Decisions, screening: ScreeningSettings) -> ScreeningProgress:
    """Apply the stopping rule. Families decided otherwise since screening began count as unread."""
    screening.columns(decisions.taxonomy)  # It refuses a label that is gone.
    word, recall = best_first(screening), screening.recall or USUAL_RECALL
    history, open_rows = decisions.history, np.flatnonzero(decisions.is_open()).tolist()
    firsts = [
        (decisions.first_answer(family), screening.is_relevant(history.labels.closed(each.labels)))
        for family, each in decisions.judged().items()
    ]
    # A sheet's rows may have been sorted, so its relevant ones count as read last.
    read = sorted((x.time, x.entry, found) for x, found in firsts if x.decision.picked == word)
    began = min((entry for _, entry, _ in read), default=len(history.entries) + 1)
    unread = len(open_rows) + sum(x.entry >= began and x.decision.picked != word for x, _ in firsts)
    order, since = [found for *_, found in read], _last_arrival(decisions, open_rows)
    earliest = sum(entry < since for _, entry, _ in read)
    more = more_to_read(order, unread, recall, earliest=earliest) if open_rows else 0
    return ScreeningProgress(
        recall=recall,
        read=len(order),
        found=sum(order),
        left=len(open_rows),
        skipped=len(skipped_rows(decisions)),
        more=min(more, len(open_rows)),
        found_at=tuple(count for count, found in enumerate(order, start=1) if found),
    )


def skipped_rows(decisions: Decisions) -> list[int]:
    """A row for each family that was offered best first, was skipped, and is still undecided."""
    table, is_open = decisions.table, decisions.is_open()
    found = (table.find(patent) for _, patent in decisions.history.skipped)
    rows = dict.fromkeys(table.members(row)[0] for row in found if row is not None)
    return [row for row in rows if is_open[row]]


def _last_arrival(decisions: Decisions, rows: Sequence[int]) -> int:
    """The last entry of the log that may have brought one of these patents."""
    table, changed = decisions.table, decisions.history.changed
    arrived = {number: changed.get(file.path, 0) for number, file in table.files.items()}
    files = {tuple(file for file, _ in table.patents[row].mentions) for row in rows}
    return max(
        (min((arrived[x] for x in some if x in arrived), default=0) for some in files), default=0
    )
