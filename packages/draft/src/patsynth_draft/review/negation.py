"""Whether a statement denies what the paper says, or says what the paper denies."""

import re
from collections.abc import Iterator, Sequence

from patsynth_draft.review.findings import Finding
from patsynth_draft.review.matching import Context, Match, best
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.review.statements import Statement

LEAST_LIKENESS, MARGIN = 0.5, 0.1
# Words that can stand in for a negation, as "uncovered" does for "not covered".
IMPLICIT = re.compile(
    r"\b(un(?!der|i[tfqvo]|til)\w{4,}|non-?\w{3,}|in(?:dependent|sensitive|soluble|active|tact)\w*"
    r"|impossible|absen\w+|free|negligible|avoid\w*|prevent\w*|eliminat\w+|instead|rather than)\b",
    re.IGNORECASE,
)


def reversed_terms(
    statement: Statement, closest: Sequence[Source], sources: Sources
) -> Iterator[Finding]:
    """Terms that one side negates and the other does not, where the paper matches best."""
    ours = statement.denied
    compared = [statement, *(each.statement for each in closest)]
    disputed = {each.keys[place] for each in compared for place in each.denied}
    for place, token in enumerate(statement.tokens):
        if token.key not in disputed or not (rival := _rival(statement, place, closest, sources)):
            continue
        theirs = rival.source.statement
        denying, affirming = (statement, theirs) if place in ours else (theirs, statement)
        if _negations(affirming) >= _negations(denying):
            continue
        if _negations(affirming) and not rival.copied:
            continue
        if place in ours:
            span = (statement.tokens[ours[place]].start, token.end)
            reason = f"The draft says “{statement.text[slice(*span)]}”, which negates the paper."
        else:
            span, negation = (token.start, token.end), theirs.tokens[theirs.denied[rival.place]]
            words = theirs.text[negation.start : rival.token.end]
            reason = f"The paper says “{words}”, and the draft drops the negation."
        yield Finding("contradicts", reason, rival.source, span)


def unfounded_denial(
    statement: Statement, closest: Sequence[Source], sources: Sources
) -> Finding | None:
    """Fault a negation, unless a close passage has its term and denies something too."""
    if not statement.denied:
        return None
    place, negation = next(iter(statement.denied.items()))
    term = statement.keys[place]
    denying = [each.statement for each in closest[:2] if _negations(each.statement)]
    # The text is searched too, since "uncovered" has "cover".
    if sources.denies(term) or any(term in e.places or term in e.text.lower() for e in denying):
        return None
    span = (statement.tokens[negation].start, statement.tokens[place].end)
    reason = f"The draft says “{statement.text[slice(*span)]}”, which the paper does not."
    return Finding("not_in_paper", reason, closest[0] if closest else None, span)


def _rival(
    statement: Statement, place: int, closest: Sequence[Source], sources: Sources
) -> Match | None:
    key, denied = statement.keys[place], place in statement.denied
    sides: dict[bool, list[Match]] = {True: [], False: []}
    for match in Context(statement, place, sources).matches(closest, lambda each: each.key == key):
        sides[match.place in match.source.statement.denied].append(match)
    same, rival = best(sides[denied]), best(sides[not denied])
    if not rival or rival.likeness < LEAST_LIKENESS:
        return None
    return None if same and same.score + MARGIN >= rival.score else rival


def _negations(statement: Statement) -> int:
    explicit = sum(token.kind == "negation" for token in statement.tokens)
    return explicit + len(IMPLICIT.findall(statement.text))
