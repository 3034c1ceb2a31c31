"""The part of the paper that a chunk is shown."""

from collections import defaultdict
from collections.abc import Collection

from patsynth_draft.search import Bm25, passages_of
from patsynth_draft.sections import Paper
from patsynth_draft.text import pieces_within

SHORTEST_PASSAGE = 50
GAP = "..."
SPACE_AROUND_PASSAGE = len(f"\n\n{GAP}\n\n")


class PaperContext:
    def __init__(self, paper: Paper) -> None:
        self._paper, passages = paper, passages_of(paper)
        self._passages = [x for x in passages if len(x.text) > SHORTEST_PASSAGE] or passages
        self._index = Bm25([each.text for each in self._passages])

    def excerpt(self, query: str, characters: int, skip: int = 0) -> str:
        """The abstract, the headings and the best passages that fit, in the paper's order.

        The first two get a third and a sixth of the room at most. With `skip`, so many of the best
        passages go to the back of the queue, which gives a continuation something new to say.
        """
        paper = self._paper
        summary = pieces_within(f"{paper.title}\n{paper.abstract}".strip(), characters // 3)[0]
        headings = [section.heading for section in paper.sections]
        if len("\n\n".join(headings)) > characters // 6:
            headings = [""] * len(headings)
        room = characters - len("\n\n".join([summary, *filter(None, headings)]))
        ranking = self._index.ranking(query)
        skip %= len(ranking) or 1
        chosen: dict[int, str] = {}
        room -= SPACE_AROUND_PASSAGE
        for position in ranking[skip:] + ranking[:skip]:
            text = self._passages[position].text
            if not chosen:
                text = pieces_within(text, room - SPACE_AROUND_PASSAGE)[0]
            if len(text) + SPACE_AROUND_PASSAGE <= room:
                chosen[position] = text
                room -= len(text) + SPACE_AROUND_PASSAGE
        return "\n\n".join(filter(None, [summary, *self._in_order(headings, chosen)]))

    def _in_order(self, headings: Collection[str], chosen: dict[int, str]) -> list[str]:
        by_section = defaultdict[int, list[str]](list)
        for position, text in sorted(chosen.items()):
            after_gap = position and position - 1 not in chosen
            by_section[self._passages[position].section] += [GAP, text] if after_gap else [text]
        return [block for n, heading in enumerate(headings) for block in (heading, *by_section[n])]
