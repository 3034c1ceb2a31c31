"""Parts and other things that a statement names, and that the paper never does."""

import re
from collections.abc import Iterator

from patsynth_draft.review.findings import Finding
from patsynth_draft.review.names import is_part
from patsynth_draft.review.phrasing import ORDINARY_TERMS
from patsynth_draft.review.sources import Sources
from patsynth_draft.review.statements import Statement
from patsynth_draft.review.tokens import Token

# A word that qualifies, and a noun: "thermoelectric cooler", but not "slowly rotating".
COMPOUND = re.compile(r"[^\W\d]{3,}(?<!ly)(?<![^s]s)[ -][^\W\d]{3,}(?<!ly)(?<!ed)(?<!ing)")
BEFORE_A_NOUN = frozenset(("a", "an", "the", "by", "with", "of", "and", "or", "includ", "compris"))


def unknown_parts(statement: Statement, sources: Sources) -> Iterator[Finding]:
    """A known sort of part, or a compound of which the paper has neither word."""

    def is_unknown(token: Token) -> bool:
        ordinary = token.key in ORDINARY_TERMS and not is_part(statement.written(token), token.key)
        return token.kind == "word" and not ordinary and not sources.has(token.key)

    tokens = statement.tokens
    for place, token in enumerate(tokens):
        if not is_unknown(token):
            continue
        last = token
        following = tokens[place + 1 : place + 2]
        if (
            following
            and is_unknown(following[0])
            and place
            and tokens[place - 1].key in BEFORE_A_NOUN
        ):
            last = following[0]
        if not COMPOUND.fullmatch(statement.text, token.start, last.end):
            last = token
        if last is not token or is_part(statement.written(token), token.key):
            reason = f"“{statement.text[token.start : last.end]}” is not in the paper."
            yield Finding("not_in_paper", reason, None, (token.start, last.end), last.key)
