"""Each quantity, material and direction of a statement, against what the paper has in its place."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from patsynth_draft.review.copies import COPIED
from patsynth_draft.review.findings import Finding
from patsynth_draft.review.matching import SIDE, Context, Match, best
from patsynth_draft.review.phrasing import PATENT_TERMS
from patsynth_draft.review.quantities import Quantity
from patsynth_draft.review.sources import Source
from patsynth_draft.review.statements import Statement
from patsynth_draft.review.tokens import Token

# The likeness from which a reworded passage is taken to speak of the same thing.
LEAST_LIKENESS = {"number": 0.35, "count": 0.5, "material": 0.55, "direction": 0.75}
# How much better a rival must match than the closest place where the paper agrees with the draft.
MARGIN = 0.2
FEWEST_TERMS_WITH_DIRECTION = 5
UNRELATED = 0.12
# A patent offers further materials, which adds to the paper without denying it.
ALTERNATIVES = re.compile(
    r"\b(alternative(ly)?|also|other|such as|e\.g|examples|suitable|instead|or|likewise)\b", re.I
)


def check_fact(
    context: Context, closest: Sequence[Source], mentions: Sequence[Source]
) -> Finding | None:
    """Check one token. `mentions` are sentences anywhere in the paper that may agree with it."""
    statement = context.statement
    token = statement.tokens[context.place]
    same = best(
        context.matches(dict.fromkeys([*closest, *mentions]), lambda other: _agrees(token, other))
    )
    if same and same.token.family != token.family and same.likeness < LEAST_LIKENESS["number"]:
        same = None
    rival = best(_rivals(context, closest, same))
    written, span = statement.written(token), (token.start, token.end)
    if rival and (rival.copied or not _only_adds(token, rival.token, statement.text)):
        reason = f"The draft has “{written}” where the paper has “{rival.written}”."
        return Finding("contradicts", reason, rival.source, span)
    if token.kind == "direction" or (isinstance(token, Quantity) and not token.firm):
        return None
    if same and (token.kind == "material" or same.likeness >= UNRELATED):
        return None
    if elsewhere := same or best(context.matches(mentions, lambda other: other.key == token.key)):
        reason = f"The paper gives “{written}” only for something else."
        return Finding("not_in_paper", reason, elsewhere.source, span)
    reason, term = f"“{written}” is not in the paper.", token.key * (token.kind == "material")
    return Finding("not_in_paper", reason, rival.source if rival else None, span, term)


def _agrees(token: Token, other: Token) -> bool:
    if isinstance(token, Quantity) and isinstance(other, Quantity):
        return token.agrees_with(other) and not _measure_differs(token, other)
    return token.key == other.key


def _measure_differs(token: Quantity, other: Quantity) -> bool:
    both = token.family and other.family and token.measure and other.measure
    return bool(both) and token.measure != other.measure


def _rivals(context: Context, closest: Sequence[Source], same: Match | None) -> Iterator[Match]:
    """Places where the paper says something else, and matches better than where it agrees."""
    statement = context.statement
    token = statement.tokens[context.place]
    for match in context.matches(
        closest, lambda each: each.kind == token.kind and each.key != token.key
    ):
        other = match.token
        if _agrees(token, other) or (token.kind == "direction" and other.family != token.family):
            continue
        if (match.copied and (not same or match.score > same.score + _doubt(context, match))) or (
            match.likeness >= _likeness_needed(token, other)
            and _same_subject(context, match)
            and (other.key not in statement.keys or token.kind == "direction")
            and not (same and _holds_against(same, match, statement))
        ):
            yield match


def _same_subject(context: Context, match: Match) -> bool:
    """Whether a material or a direction qualifies the same thing in the paper as in the draft."""
    if match.token.kind == "direction":
        return len(context.statement.places) >= FEWEST_TERMS_WITH_DIRECTION
    noun = context.statement.tokens[context.place + 1 : context.place + 2]
    if match.token.kind != "material" or not noun or noun[0].kind != "word":
        return True
    return noun[0].key in match.source.passage_terms or noun[0].key in PATENT_TERMS


def _holds_against(same: Match, rival: Match, statement: Statement) -> bool:
    """Whether the place where the paper agrees outweighs the place where it differs.

    Any place in the same sentence does, unless the draft has a direction more often than that.
    """
    ours, theirs = (each.keys.count(same.token.key) for each in (statement, same.source.statement))
    is_spent = same.token.kind == "direction" and ours > theirs
    return (same.source is rival.source and not is_spent) or same.score + MARGIN > rival.score


def _doubt(context: Context, copied: Match) -> float:
    """The lead that a copied place needs over an agreeing one: none in a copied sentence."""
    keys = context.statement.keys, copied.source.statement.keys
    whole = Levenshtein.normalized_similarity(*keys) >= COPIED
    return 0 if whole and copied.neighbours == 2 * SIDE else MARGIN


def _likeness_needed(token: Token, other: Token) -> float:
    """How alike the contexts must be for a contradiction. It is 2 where none is possible."""
    if not (isinstance(token, Quantity) and isinstance(other, Quantity)):
        return LEAST_LIKENESS[token.kind]
    if token.family and other.family and token.number == other.number:
        return LEAST_LIKENESS["number"]
    if token.family != other.family or _measure_differs(token, other):
        return 2
    if token.family:
        return LEAST_LIKENESS["number"]
    plain = token.firm and other.firm and (token.step < 1) == (other.step < 1)
    alike = token.measure == other.measure and (token.measure or plain)
    return LEAST_LIKENESS["count"] if alike else 2


def _only_adds(token: Token, other: Token, sentence: str) -> bool:
    """Whether both can be true: a range around the paper's value, or a value in its range."""
    if isinstance(token, Quantity) and isinstance(other, Quantity):
        return bool(token.bound) != bool(other.bound) and (
            token.allows(other) or other.allows(token)
        )
    return token.kind == "material" and bool(ALTERNATIVES.search(sentence))
