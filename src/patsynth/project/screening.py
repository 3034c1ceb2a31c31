"""How far screening has come, by the decisions that were taken best first."""

from collections.abc import Iterable
from dataclasses import dataclass

from patsynth import project
from patsynth.project.decisions.history import History, Standing
from patsynth.project.params import editing
from patsynth_core.documents import Document, Picked
from patsynth_core.memo import stable_seed
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.stopping import SIGNIFICANCE, more_to_read, p_value
from patsynth_train.settings import ScreeningSettings

USUAL_RECALL = 0.95


def best_first(screening: ScreeningSettings) -> str:
    """The log's word for such a pick. The likeliest for one label say nothing of another."""
    if screening.label is None:
        return Picked.BEST
    letters = (chr(ord("a") + int(digit)) for digit in str(stable_seed(screening.label)))
    return f"{Picked.BEST}_{''.join(letters)}"


def screen_for(label: str) -> None:
    """Name `label` in params.yaml as the one to find."""
    with editing(project.PARAMS) as params:
        params["screening"]["label"] = label


def family_of(document: Document) -> str:
    return document.family or document.text


@dataclass(frozen=True, kw_only=True)
class Screened:
    """In families. `more` must be read before stopping, if none of them is relevant."""

    recall: float
    read: int
    found: int
    left: int
    may_stop: bool
    more: int

    def sentence(self) -> str:
        so_far = f"{self.read:,} read best first, {self.found:,} relevant, {self.left:,} left."
        if not self.left:
            return f"{so_far} All are read."
        if self.may_stop:
            return (
                f"{so_far} You may stop: it is unlikely that you have found less than "
                f"{self.recall:.0%} of the relevant ones."
            )
        return f"{so_far} For a recall of {self.recall:.0%}, read at least {self.more:,} more."


def screened(
    history: History, taxonomy: Taxonomy, screening: ScreeningSettings, left: int, pool_since: int
) -> Screened:
    """`left` families are undecided, the last of which came with the log's entry `pool_since`.

    Decisions that were taken otherwise since screening began count as unread.
    """
    screening.columns(taxonomy)  # It refuses a label that is gone, which no patent would have.
    word, recall = best_first(screening), screening.recall or USUAL_RECALL
    families: dict[str, list[Standing]] = {}
    for each in history.standing:
        families.setdefault(family_of(each.patent.document), []).append(each)

    def is_relevant(members: Iterable[Standing]) -> bool:
        return any(screening.is_relevant(history.labels.closed(x.labels or ())) for x in members)

    firsts = [(history.decisions[x[0].first], is_relevant(x)) for x in families.values()]
    # A sheet's rows may have been sorted, so its relevant ones count as read last.
    read = sorted((x.entry, found) for x, found in firsts if x.decision.picked == word)
    began = read[0][0] if read else history.entries + 1
    unread = left + sum(x.entry >= began and x.decision.picked != word for x, _ in firsts)
    order, earliest = [found for _, found in read], sum(entry < pool_since for entry, _ in read)
    may_stop = not left or p_value(order, unread, recall, earliest=earliest) < SIGNIFICANCE
    more = 0 if may_stop else min(left, more_to_read(order, unread, recall, earliest=earliest))
    return Screened(
        recall=recall, read=len(order), found=sum(order), left=left, may_stop=may_stop, more=more
    )
