"""The request for a chunk."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from operator import attrgetter

from patsynth_core.engine import Request
from patsynth_core.memo import Memo, content_key, stable_seed
from patsynth_draft.sections import Paper, Sections
from patsynth_draft.settings import WriterSettings
from patsynth_draft.templates import render
from patsynth_draft.text import pieces_within
from patsynth_draft.writing.budgets import Budgets, Question
from patsynth_draft.writing.chunks import Chunk, earlier_outline, shortened_outline
from patsynth_draft.writing.cleaning import Prose, text_of, words_in
from patsynth_draft.writing.context import PaperContext

FEWEST_WORDS_ASKED = 40
SURROUNDINGS = "chunk_surroundings_1"
# Left to begin a reply themselves, small models talk about the request or copy it.
OPENINGS = {
    "field": "The present invention relates to",
    "background": "Conventionally,",
    "summary": "The present invention provides",
}
USUAL_OPENINGS = ("In one embodiment,", "In some embodiments,", "According to the invention,")
FURTHER_OPENINGS = ("In addition,", "Furthermore,", "For example,", "In particular,")


def opening(title: str, seed: int) -> str:
    named = (words for part, words in OPENINGS.items() if part in title.lower().split()[:3])
    return next(named, USUAL_OPENINGS[seed % len(USUAL_OPENINGS)])


def attorney_request(
    prompt: str, start: str, max_tokens: int, settings: WriterSettings, seed: int
) -> Request:
    return Request(
        system=render("attorney.j2"),
        prompt=prompt,
        reply_start=start if settings.openings else "",
        max_tokens=max_tokens,
        temperature=settings.temperature,
        seed=seed,
    )


class Surroundings:
    """What a chunk's prompt owes to the rest of the outline, kept as it was the first time.

    An edit to one bullet would otherwise change every later prompt, and adding one would change
    every share of the words. `scope` is whatever should make all chunks start afresh.
    """

    def __init__(self, memo: Memo, paper: Paper, scope: object) -> None:
        self._memo, self._scope = memo, content_key(asdict(paper), scope)

    def first_seen(self, chunk: Chunk, earlier: str) -> tuple[str, float]:
        key = content_key(self._scope, chunk.identity)
        if (stored := self._memo.get(SURROUNDINGS, key)) is None:
            stored = json.dumps([earlier, chunk.words]).encode()
            self._memo.put(SURROUNDINGS, [(key, stored)])
        earlier, words = json.loads(stored)
        return earlier, words


@dataclass(frozen=True)
class Prompter:
    """Builds the chunks' requests. `query` gives the words to search the paper by."""

    paper: Paper
    outline: Sections
    settings: WriterSettings
    surroundings: Surroundings | None = None
    claim: str = ""
    query: Callable[[Chunk], str] = attrgetter("query")

    @cached_property
    def _context(self) -> PaperContext:
        return PaperContext(self.paper)

    def question(self, chunk: Chunk, written: Prose, attempt: int) -> Question:
        """The question that begins a chunk, or continues it after what is `written`."""
        room = Budgets(self.settings.context_tokens).recap_characters
        earlier, share = shortened_outline(earlier_outline(self.outline, chunk), room), chunk.words
        if self.surroundings:
            earlier, share = self.surroundings.first_seen(chunk, earlier)
        words = max(FEWEST_WORDS_ASKED, int(round(share - words_in(written), -1)))
        return partial(self._request, chunk, earlier, text_of(written), words, attempt)

    def _request(
        self, chunk: Chunk, earlier: str, written: str, words: int, attempt: int, budgets: Budgets
    ) -> Request:
        words, room = min(words, budgets.most_words), budgets.recap_characters
        prompt = render(
            "chunk.j2",
            paper=self._context.excerpt(self.query(chunk), budgets.paper_characters, skip=attempt),
            claim=pieces_within(self.claim, room)[0],
            earlier=shortened_outline(earlier, room),
            written=written if len(written) <= room else written[-room:].partition(" ")[2],
            titles=chunk.titles,
            bullets=chunk.bullets,
            words=words,
        )
        seed = stable_seed(self.settings.seed, chunk.identity, attempt)
        start = opening("".join(chunk.titles[-1:]), seed)
        if written or chunk.first:
            start = FURTHER_OPENINGS[seed % len(FURTHER_OPENINGS)]
        return attorney_request(prompt, start, budgets.reply_tokens(words), self.settings, seed)
