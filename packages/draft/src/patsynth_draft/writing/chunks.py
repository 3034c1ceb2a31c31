"""Chunks, planned from the outline alone. None crosses a heading, so no model has to write one."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from patsynth_draft.sections import Section, Sections, has_subsections, lineages, to_markdown


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    """Consecutive bullets of a section, from its `first`, and their share of the draft's words.

    `namesakes` counts the earlier sections that have the same `titles`.
    """

    section: int
    titles: tuple[str, ...]
    namesakes: int
    first: int
    bullets: tuple[str, ...]
    words: float

    @property
    def identity(self) -> object:
        """A key that stays the same when other sections, or other chunks' words, are edited."""
        return self.titles, self.namesakes, self.first, self.bullets

    @property
    def query(self) -> str:
        return "\n".join([*self.titles, *self.bullets])

    def divided(self, count: int) -> list["Chunk"]:
        """As many chunks as asked for, or one for each bullet, with none left empty."""
        size = len(self.bullets)
        if (count := min(count, size)) < 2:
            return [self]
        return [
            replace(
                self,
                first=self.first + start,
                bullets=self.bullets[start:end],
                words=self.words * (end - start) / size,
            )
            for start, end in pairwise(size * part // count for part in range(count + 1))
        ]


def weights(outline: Sections) -> list[int]:
    """Each section's number of bullets. One with neither bullets nor subsections counts as 1."""
    return [
        len(section.bullets) or int(not has_subsections(outline, position))
        for position, section in enumerate(outline)
    ]


def plan_chunks(outline: Sections, words: int, chunk_words: int) -> list[Chunk]:
    sizes, chunks = weights(outline), []
    seen: Counter[tuple[str, ...]] = Counter()
    words_per_bullet = words / sum(sizes)
    bullets_per_chunk = max(1, int(chunk_words / words_per_bullet))
    for position, (lineage, size) in enumerate(zip(lineages(outline), sizes, strict=True)):
        titles = tuple(each.title for each in lineage if each.title)
        whole = Chunk(
            section=position,
            titles=titles,
            namesakes=seen[titles],
            first=0,
            bullets=lineage[-1].bullets,
            words=size * words_per_bullet,
        )
        seen[titles] += 1
        chunks += whole.divided(math.ceil(size / bullets_per_chunk)) if size else []
    return chunks


def earlier_outline(outline: Sections, chunk: Chunk) -> str:
    own = outline[chunk.section]
    begun = [Section(own.level, own.title, bullets=own.bullets[: chunk.first])]
    earlier = [*outline[: chunk.section], *(begun if chunk.first else [])]
    return to_markdown(earlier).replace("\n\n", "\n").strip()


def shortened_outline(text: str, characters: int) -> str:
    """Shorten an outline by dropping its first bullets, and then its first headings."""
    lines, excess = dict(enumerate(text.splitlines())), len(text) - characters
    for number in sorted(lines, key=lambda number: lines[number].startswith("#")):
        if excess > 0:
            excess -= len(lines.pop(number)) + 1
    return "\n".join(lines.values())
