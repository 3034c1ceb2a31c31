"""Which patents to offer next, for the page, a review sheet and a simulation alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from patsynth.decisions.conflicts import AMENDED, conflicts
from patsynth.decisions.current import Decisions
from patsynth.suggest.stopping import best_first, skipped_rows
from patsynth.suggest.suggestions import Suggestions
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import is_fair
from patsynth_core.label_names import says_something
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.review import Candidates, doubt, pick, unseen_labels
from patsynth_train.settings import ScreeningSettings

# How a patent is picked on which two people differ.
CONFLICT = "conflict"


@dataclass(frozen=True, kw_only=True)
class ScoredPatents:
    """Undecided patents, one of each family, as a classifier sees them.

    `scores` has a column for each label of `taxonomy`, and `relevance` ranks them for screening.
    `lots` are their places in a random order. `embeddings` takes their positions.
    """

    taxonomy: Taxonomy
    scores: Floats
    relevance: Floats
    off_topic: Bools
    lots: Integers
    embeddings: Callable[[Integers], Floats]


class ReviewQueue:
    """Orders undecided patents: best first with a recall target, and else by what they teach."""

    def __init__(self, decisions: Decisions, screening: ScreeningSettings) -> None:
        self._decisions, self._screening = decisions, screening

    def unsettled(self, suggestions: Suggestions | None) -> Iterator[tuple[int, str]]:
        """Yield the rows that come before any new patent, each with how it is picked.

        These are the conflicts, the patents that were skipped while screening, and then those
        that were decided before a label was added, the likeliest to have it first.
        """
        decisions, table = self._decisions, self._decisions.table
        yield from ((row, CONFLICT) for row in conflicts(decisions) if table.can_be_reviewed[row])
        if self._screening.recall:
            yield from ((row, best_first(self._screening)) for row in skipped_rows(decisions))
        if suggestions and suggestions.taxonomy.ids == decisions.taxonomy.ids:
            column, place, chances = suggestions.taxonomy.column, suggestions.place, {}
            for each in decisions.judged().values():
                newer = [column[label] for label in each.unasked if label in column]
                if newer and place[each.row] >= 0:
                    chances[each.row] = suggestions.scores[place[each.row], newer].max()
            yield from ((row, AMENDED) for row in sorted(chances, key=lambda x: -chances[x]))

    def best_first(
        self, taxonomy: Taxonomy, relevance: Floats, lots: Integers, count: int, *, has_found: bool
    ) -> list[tuple[int, str]]:
        """The likeliest patents. They are random until a find or a label's name gives a lead."""
        sought = (taxonomy.labels[column] for column in self._screening.columns(taxonomy))
        ranks = -relevance if has_found or any(map(says_something, sought)) else lots
        order = np.argsort(ranks, kind="stable")[:count].tolist()
        return [(position, best_first(self._screening)) for position in order]

    def picks(
        self, patents: ScoredPatents, count: int, known: Floats, *, one_by_one: bool = False
    ) -> list[tuple[int, str]]:
        """The positions of the next `count` patents, each with how it was picked.

        `known` are the embeddings of the labelled patents. A caller that takes the picks
        `one_by_one`, and asks again after each, still gets its share of random ones.
        """
        decisions, taxonomy = self._decisions, patents.taxonomy
        if self._screening.recall:
            # A model that came without its project has learned what to look for.
            has_found = not decisions.history.entries or self._screening.is_relevant(
                +decisions.counts()
            )
            return self.best_first(
                taxonomy, patents.relevance, patents.lots, count, has_found=has_found
            )
        judged = decisions.judged()
        unfair = sum(not is_fair(decisions.picked(x)) for x in judged)
        given = [each.labels for each in judged.values()]
        leaves = taxonomy.leaf_columns
        candidates = Candidates(
            lots=patents.lots,
            doubts=doubt(patents.scores.astype(np.float32)),
            likeliest=leaves[patents.scores[:, leaves].argmax(axis=1)],
            sureness=patents.scores[:, leaves].max(axis=1),
            off_topic=patents.off_topic,
            embeddings=patents.embeddings,
        )
        return pick(
            candidates,
            count,
            known=known,
            fair=len(decisions.families) - unfair,
            unseen=unseen_labels(taxonomy, given) if decisions.history.entries else (),
            after=len(judged) if one_by_one else 0,
        )
