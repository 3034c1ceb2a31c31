"""Cutting chunks to their share of the words, by whole sentences."""

from collections.abc import Sequence
from itertools import accumulate

from patsynth_draft.bullets import subject_of
from patsynth_draft.text import terms
from patsynth_draft.writing.chunks import Chunk
from patsynth_draft.writing.cleaning import Prose

TOLERANCE = 0.03


class _Cut:
    """A chunk's text with only its `kept` most needed sentences."""

    def __init__(self, chunk: Chunk, prose: Prose) -> None:
        self._prose, self._order = prose, _by_need(prose, chunk.bullets)
        sizes = (len(prose[row][column].split()) for row, column in self._order)
        self._lengths, self._share = [0, *accumulate(sizes)], chunk.words
        choices = range(1, len(self._lengths))
        self.kept = min(choices, key=lambda n: abs(self._lengths[n] - self._share), default=0)

    @property
    def words(self) -> int:
        return self._lengths[self.kept]

    @property
    def fullness(self) -> float:
        return self.words / self._share

    def change(self, step: int) -> int:
        """The words that one sentence more or less would add. The last sentence never goes."""
        possible = 0 < self.kept + step < len(self._lengths)
        return self._lengths[self.kept + step] - self.words if possible else 0

    def prose(self) -> Prose:
        places = set(self._order[: self.kept])
        paragraphs = (
            [sentence for column, sentence in enumerate(paragraph) if (row, column) in places]
            for row, paragraph in enumerate(self._prose)
        )
        return list(filter(None, paragraphs))


def _by_need(prose: Prose, bullets: Sequence[str]) -> list[tuple[int, int]]:
    """The opening, then the sentence closest to each bullet, then the rest in their order."""
    found = {
        (row, column): terms(sentence)
        for row, paragraph in enumerate(prose)
        for column, sentence in enumerate(paragraph)
    }
    if not found:
        return []
    subjects = map(subject_of, bullets)
    closest = [max(found, key=lambda place: len(found[place] & wanted)) for wanted in subjects]
    return list(dict.fromkeys([(0, 0), *closest, *found]))


def trimmed(chunks: Sequence[Chunk], texts: Sequence[Prose]) -> list[Prose]:
    """Cut each chunk to its share. If the total then misses, the others make up for it."""
    cuts = [_Cut(chunk, prose) for chunk, prose in zip(chunks, texts, strict=True)]
    wanted = sum(chunk.words for chunk in chunks)
    while abs(missing := wanted - sum(cut.words for cut in cuts)) > TOLERANCE * wanted:
        step = 1 if missing > 0 else -1
        helpful = [cut for cut in cuts if abs(missing - cut.change(step)) < abs(missing)]
        if not helpful:
            break
        min(helpful, key=lambda cut: step * cut.fullness).kept += step
    return [cut.prose() for cut in cuts]
