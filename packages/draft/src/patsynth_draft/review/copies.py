"""What was changed in a sentence that otherwise follows the paper word for word."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from patsynth_draft.review.findings import Finding
from patsynth_draft.review.names import is_part, is_proper_name
from patsynth_draft.review.phrasing import PATENT_TERMS
from patsynth_draft.review.sources import Source
from patsynth_draft.review.statements import Statement
from patsynth_draft.review.tokens import Token

COPIED, LONGEST_NAME = 0.7, 3

Stretch = Sequence[Token]


def changes_to_copy(statement: Statement, closest: Sequence[Source]) -> Iterator[Finding]:
    likeness = {
        each: Levenshtein.normalized_similarity(statement.keys, each.statement.keys)
        for each in closest
    }
    if not likeness or likeness[source := max(likeness, key=likeness.__getitem__)] < COPIED:
        return
    changes = list(_changes(statement, source.statement))
    for ours, theirs in changes:
        if finding := _replaced_name(statement, ours, source, theirs):
            yield finding
    # Two changed negations, as in "neither ... nor" for "not", may well cancel.
    negations = [both for both in changes if any(t.key == "not" for each in both for t in each)]
    if len(negations) == 1 and (finding := _switched_negation(statement, source, *negations[0])):
        yield finding


def _changes(one: Statement, other: Statement) -> Iterator[tuple[Stretch, Stretch]]:
    """The stretches in which two sentences differ."""
    here = there = 0
    for block in Levenshtein.editops(one.keys, other.keys).as_matching_blocks():
        if block.a > here or block.b > there:
            yield one.tokens[here : block.a], other.tokens[there : block.b]
        here, there = block.a + block.size, block.b + block.size


def _switched_negation(
    statement: Statement, source: Source, ours: Stretch, theirs: Stretch
) -> Finding | None:
    denials = [each for each in (*ours, *theirs) if each.kind != "function" or each.key == "not"]
    if len(denials) != 1:
        return None
    (token,) = denials
    if any(each is token for each in ours):
        reason = f"The draft adds “{statement.written(token)}” to the paper's sentence."
        return Finding("contradicts", reason, source, (token.start, token.end))
    reason = f"The draft drops “{source.statement.written(token)}” from the paper's sentence."
    return Finding("contradicts", reason, source)


def _replaced_name(
    statement: Statement, ours: Stretch, source: Source, theirs: Stretch
) -> Finding | None:
    """Fault a name that replaces a word of the paper. One of the same sort is a contradiction."""
    other = source.statement
    new = {_sort_of_name(statement, each) for each in ours if each.key not in other.keys} - {""}
    lost = [t for t in theirs if t.kind in ("word", "material") and t.key not in statement.keys]
    if not (new and lost) or max(len(ours), len(theirs)) > LONGEST_NAME:
        return None
    span = (ours[0].start, ours[-1].end)
    said, true = statement.text[slice(*span)], other.text[theirs[0].start : theirs[-1].end]
    alike = any(_sort_of_name(other, each) in new for each in lost)
    reason = f"The draft has “{said}” where the paper has “{true}”."
    return Finding("contradicts" if alike else "not_in_paper", reason, source, span)


def _sort_of_name(statement: Statement, token: Token) -> str:
    word = statement.written(token)
    if token.kind == "material":
        return "material"
    if token.kind != "word" or token.key in PATENT_TERMS:
        return ""
    return "part" if is_part(word, token.key) else "name" if is_proper_name(word) else ""
