"""Writing all chunks at once, then bringing the draft to its length whatever the model does."""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

from patsynth_core.engine import Completion
from patsynth_draft.bullets import missed_bullets
from patsynth_draft.sections import Section, Sections, count_words
from patsynth_draft.writing.budgets import Budgets, Drafting, Question
from patsynth_draft.writing.chunks import Chunk, plan_chunks, weights
from patsynth_draft.writing.cleaning import Prose, prose_of, text_of, without_repeats, words_in
from patsynth_draft.writing.prompts import FEWEST_WORDS_ASKED, Prompter
from patsynth_draft.writing.trimming import TOLERANCE, trimmed

CHARACTERS_PER_WORD = 6.5
FEWEST_WORDS_PER_SECTION = 20
# Below this share of its words, a chunk is divided or continued.
FULL_ENOUGH = 0.7
# A chunk is given up after so many replies in a row that hardly lengthen it.
MOST_STALLS, LEAST_PROGRESS_WORDS = 3, 5


def usual_words(outline: Sections, characters_per_bullet: int) -> int:
    characters = characters_per_bullet * sum(weights(outline))
    return count_words(outline) + round(characters / CHARACTERS_PER_WORD)


def fewest_words(outline: Sections) -> int:
    return count_words(outline) + FEWEST_WORDS_PER_SECTION * sum(map(bool, weights(outline)))


@dataclass(eq=False)
class _Part:
    """`replies` is all that the model wrote for a chunk, and `prose` is that without repeats."""

    chunk: Chunk
    replies: Prose = field(default_factory=list)
    prose: Prose = field(default_factory=list)
    attempts: int = 0
    stalls: int = 0
    overran: bool = False

    @property
    def fullness(self) -> float:
        return words_in(self.prose) / self.chunk.words


class Writer:
    def __init__(self, prompter: Prompter) -> None:
        self._prompter = prompter
        self._outline, self._settings = prompter.outline, prompter.settings

    def in_one_pass(self, words: int) -> Drafting:
        """Ask once for each chunk, as large as the context allows, and accept any length."""
        parts = self._planned(words, Budgets(self._settings.context_tokens).most_words)
        yield from self._extend(parts, parts)
        return self._joined(parts, [part.prose for part in parts])

    def to_length(self, words: int) -> Drafting:
        """Write a draft of so many `words`, headings included."""
        parts = self._planned(words, self._settings.largest_chunk_words)
        yield from self._extend(parts, parts)
        parts = [piece for part in parts for piece in _resized(part)]
        yield from self._extend([part for part in parts if not part.attempts], parts)
        while short := _to_continue(parts):
            yield from self._extend(short, parts)
        texts = trimmed([part.chunk for part in parts], [part.prose for part in parts])
        return self._joined(parts, texts)

    def _planned(self, words: int, chunk_words: int) -> list[_Part]:
        body = max(words, fewest_words(self._outline)) - count_words(self._outline)
        return [_Part(chunk) for chunk in plan_chunks(self._outline, body, chunk_words)]

    def _extend(
        self, some: Sequence[_Part], parts: Sequence[_Part]
    ) -> Generator[list[Question], list[Completion], None]:
        replies = yield [self._prompter.question(p.chunk, p.replies, p.attempts) for p in some]
        before = [words_in(part.prose) for part in some]
        for part, reply in zip(some, replies, strict=True):
            new = prose_of(reply, [*part.chunk.titles, *part.chunk.bullets])
            (part.replies,) = without_repeats([part.replies + new])
            part.overran, part.attempts = reply.finish == "length", part.attempts + 1
        for part, prose in zip(parts, without_repeats(p.replies for p in parts), strict=True):
            part.prose = prose
        for part, had in zip(some, before, strict=True):
            stalled = words_in(part.prose) - had < LEAST_PROGRESS_WORDS
            part.stalls = part.stalls + 1 if stalled else 0

    def _joined(self, parts: Sequence[_Part], texts: Sequence[Prose]) -> list[Section]:
        paragraphs: defaultdict[int, list[str]] = defaultdict(list)
        for part, prose in zip(parts, texts, strict=True):
            paragraphs[part.chunk.section] += map(" ".join, prose)
        return [
            Section(section.level, section.title, tuple(paragraphs[position]))
            for position, section in enumerate(self._outline)
        ]


def _resized(part: _Part) -> list[_Part]:
    """Divide a chunk whose reply came out short, or was cut off before its last bullets.

    A model writes to its own usual length, so a short reply shows the size that suits it.
    """
    chunk, written = part.chunk, words_in(part.replies)
    unfinished = part.overran and missed_bullets(chunk.bullets, text_of(part.replies))
    if not unfinished and written >= FULL_ENOUGH * chunk.words:
        return [part]
    size = max(FEWEST_WORDS_ASKED, 0 if unfinished else written)
    pieces = chunk.divided(math.ceil(chunk.words / size))
    return [part] if len(pieces) == 1 else [_Part(piece) for piece in pieces]


def _to_continue(parts: Sequence[_Part]) -> list[_Part]:
    """Chunks far below their share, and as many more of the emptiest as the total needs."""
    wanted = sum(part.chunk.words for part in parts)
    missing = (1 - TOLERANCE) * wanted - sum(words_in(part.prose) for part in parts)
    chosen = []
    for part in sorted(parts, key=lambda part: part.fullness):
        if part.stalls < MOST_STALLS and (missing > 0 or part.fullness < FULL_ENOUGH):
            chosen.append(part)
            missing -= max(FEWEST_WORDS_ASKED, part.chunk.words - words_in(part.prose))
    return chosen
