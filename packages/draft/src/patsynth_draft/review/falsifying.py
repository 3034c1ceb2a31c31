"""False sentences made from a paper's own, with which to try a judge."""

import random
import re
from collections.abc import Iterator
from itertools import combinations, zip_longest

from patsynth_draft.review.checker import Checker
from patsynth_draft.review.quantities import Quantity
from patsynth_draft.review.statements import Statement

LENGTHS = range(7, 46)
MOST_CANDIDATES = 500
OPPOSITES = {
    one: other
    for pair in (
        *("higher lower", "larger smaller", "more less", "before after", "faster slower"),
        *("increases decreases", "increased decreased", "maximum minimum", "better worse"),
    )
    for one, other in (pair.split(), pair.split()[::-1])
}
AUXILIARY = re.compile(r"\b(?:is|are|was|were)\b(?! (?:no|also)t?\b)")
NOUN = re.compile(r"(?<=\b[Tt]he )[A-Za-z]{3,}(?=[,.]| (?:is|are|was|were|has|to|by|on|in|of)\b)")
# Things that these words join can change places and leave the sentence true.
SYMMETRIC = re.compile(r"\b(?:and|or|between|same|similar|equal|with|as|is the|are the)\b")


def trial_sentences(checker: Checker, most: int) -> list[tuple[str, str]]:
    """Pairs of a true and a false sentence. The kinds of falsehood take turns."""
    usable = {
        each.statement.text: each.statement
        for each in checker.sources.all
        if len(each.statement.tokens) in LENGTHS and each.statement.text.endswith(".")
    }
    statements = random.Random(0).sample([*usable.values()], min(len(usable), MOST_CANDIDATES))
    kinds = (
        [text for each in statements if (text := next(change(each), "")) and text not in usable]
        for change in (_swapped, _negated, _reversed, _renumbered)
    )
    false = (text for turn in zip_longest(*kinds) for text in turn if text)
    return list(zip((each.text for each in statements[:most]), false, strict=False))


def _swapped(statement: Statement) -> Iterator[str]:
    """Yield the sentence with two things swapped, so that it keeps all of the paper's words."""
    text = statement.text
    for one, other in combinations(NOUN.finditer(text), 2):
        between = text[one.end() : other.start()]
        if one[0] != other[0] and len(between.split()) > 2 and not SYMMETRIC.search(between):
            yield text[: one.start()] + other[0] + between + one[0] + text[other.end() :]


def _negated(statement: Statement) -> Iterator[str]:
    if not statement.denied and (verb := AUXILIARY.search(statement.text)):
        yield f"{statement.text[: verb.end()]} not{statement.text[verb.end() :]}"


def _reversed(statement: Statement) -> Iterator[str]:
    for token in statement.tokens:
        opposite = OPPOSITES.get(statement.written(token))
        if opposite and opposite not in statement.text:
            yield statement.text[: token.start] + opposite + statement.text[token.end :]


def _renumbered(statement: Statement) -> Iterator[str]:
    """Yield the sentence with another number. A bound stays: "below 5 V" is also below 15 V."""
    for token in statement.tokens:
        exact = isinstance(token, Quantity) and token.family and not token.bound
        if exact and statement.text[token.start].isdigit():
            yield f"{statement.text[: token.start]}1{statement.text[token.start :]}"
