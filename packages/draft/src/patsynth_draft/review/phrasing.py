"""The wording of any patent, which claims no fact and which no paper needs to supply."""

import re
from collections.abc import Callable

from patsynth_draft.review.statements import Statement
from patsynth_draft.review.tokens import stem_set

PATENT_TERMS = stem_set(
    """invention embodiment disclosure disclosed present herein thereof thereon therein wherein
    comprise include provide according aspect preferably preferred exemplary example fig figure
    described relates referring shown illustrated configured disposed addition particular
    particularly conventionally suitable optionally alternatively implementation certain various
    foregoing said respective plurality use"""
)
LEGAL_TERMS = stem_set(
    """accompanying advantage agency agreement appended applicable application appreciate apparent
    art award benefit block brief change claim combination conceived conclusion condition construed
    contemplated contract context convey cover define departing description detail diagram dictate
    drawing element employed encompass endorsement entirety equivalent expressed extent falling
    feature federal field filed finding following forth fully funding government grant identified
    illustrative implied incorporated indicate intended interpreted irrevocable item known license
    like limitation limited made make matter meaning merely method modification necessarily
    nonexclusive nontransferable number numeral object obscure offer opinion order ordinary paid
    patent performance person plural practice principle priority provision provisional publication
    purpose readily recognize reference reflect right scale schematic scope sense set singular
    skilled specific specification spirit state statement subject substitution summary support
    system teaching technical term terminology thorough understand understood united unless
    variation view way work world behalf accordance actually first second apparatus device form
    clearly commonly same hereby hereinafter cited accord approach many numerous possible"""
)
LEGAL_CUE = re.compile(
    r"\b(invention|embodiments?|disclos\w+|herein\w*|claim(s|ed)?|government|art|drawings?|scope"
    r"|applications?|rights?|advantages|terms?|singular|numerals?|specification|description"
    r"|U\.S\.C|figs?|figures?)\b",
    re.IGNORECASE,
)
TERMS_PER_STRAY = 6


def is_phrasing(statement: Statement, in_paper: Callable[[str], bool]) -> bool:
    """Whether it is made of legal and patent words, and at most names what the paper is about."""
    terms = list(statement.places)
    own = [term for term in terms if term not in PATENT_TERMS and term not in LEGAL_TERMS]
    if not LEGAL_CUE.search(statement.text):
        return not set(terms) - PATENT_TERMS
    strays = sum(not in_paper(term) for term in own)
    return 2 * len(own) <= len(terms) and strays * TERMS_PER_STRAY <= len(terms)
