"""How a model's context is shared out, and what happens when it proves smaller than assumed."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from itertools import islice

from patsynth_core.engine import Completion, Engine, Request
from patsynth_core.errors import GenerationError
from patsynth_draft.sections import Section

# A server does not lend its tokenizer, so tokens are estimated. Scientific English runs near 4.
CHARACTERS_PER_TOKEN = 3.8
TOKENS_PER_WORD = 1.4
USUAL_SHARE_OF_REPLY = 0.7
SMALLEST_CONTEXT = 256


@dataclass(frozen=True, slots=True)
class Budgets:
    """A quarter of the context for instructions and outline, and 3/8 each for paper and reply."""

    context_tokens: int

    @property
    def paper_characters(self) -> int:
        return int(self.most_reply_tokens * CHARACTERS_PER_TOKEN)

    @property
    def recap_characters(self) -> int:
        """The room for the earlier outline, and again for the text that a reply continues."""
        return int(self.context_tokens / 16 * CHARACTERS_PER_TOKEN)

    @property
    def most_reply_tokens(self) -> int:
        return self.context_tokens * 3 // 8

    @property
    def most_words(self) -> int:
        return int(self.most_reply_tokens * USUAL_SHARE_OF_REPLY / TOKENS_PER_WORD)

    def reply_tokens(self, words: int) -> int:
        return min(round(words * TOKENS_PER_WORD / USUAL_SHARE_OF_REPLY), self.most_reply_tokens)


Question = Callable[[Budgets], Request]
# Yields rounds of questions, is sent their replies, and returns the draft.
Drafting = Generator[list[Question], list[Completion], list[Section]]


def ask_within_context(
    engine: Engine, questions: Sequence[Question], context_tokens: int
) -> list[Completion]:
    """Ask all the questions. A prompt that is too long is built again for half the context."""
    answers: dict[int, Completion] = {}
    while waiting := [place for place in range(len(questions)) if place not in answers]:
        if context_tokens < SMALLEST_CONTEXT:
            raise GenerationError(
                "The model finds even the shortest prompt too long. Give it a context of 2,048 "
                "tokens or more, or shorten the outline's longest bullets."
            )
        requests = [questions[place](Budgets(context_tokens)) for place in waiting]
        for position, completion in engine.complete(requests):
            if completion.finish != "prompt_too_long":
                answers[waiting[position]] = completion
        context_tokens //= 2
    return [answers[place] for place in range(len(questions))]


def run_together(
    engine: Engine, draftings: Sequence[Drafting], context_tokens: int
) -> list[list[Section]]:
    """The drafts. Each round sends the questions of all of them, which keeps batches full."""
    asking = {place: next(drafting) for place, drafting in enumerate(draftings)}
    drafts: dict[int, list[Section]] = {}
    while asking:
        questions = [question for own in asking.values() for question in own]
        replies = iter(ask_within_context(engine, questions, context_tokens))
        for place, own in list(asking.items()):
            try:
                asking[place] = draftings[place].send(list(islice(replies, len(own))))
            except StopIteration as end:
                drafts[place] = end.value
                del asking[place]
    return [drafts[place] for place in range(len(draftings))]
