"""The best of several replies to one prompt."""

from collections.abc import Sequence

from patsynth_core.words import split_words
from patsynth_gen.replies import Reply

AMPLE_WORDS = 100


def quality(reply: Reply) -> float:
    """Length, structure and lexical diversity, each from 0 to 1, added up."""
    if reply.fault:
        return -1.0
    words = split_words(reply.abstract.lower())[:AMPLE_WORDS]
    length = len(words) / AMPLE_WORDS
    structure = sum(map(bool, (reply.title, reply.abstract, reply.claim))) / 3
    diversity = len(set(words)) / max(1, len(words))
    return length + structure + diversity


def best_reply(replies: Sequence[Reply]) -> int:
    return max(range(len(replies)), key=lambda position: quality(replies[position]))
