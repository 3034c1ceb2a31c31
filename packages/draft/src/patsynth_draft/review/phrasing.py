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
    foregoing said respective plurality use thereto hereto thereafter therefrom herewith"""
)
LEGAL_TERMS = stem_set(
    """accompanying accomplish accord accordance actually advantage agency agreement apparatus
    apparent appended applicable application appreciate approach appropriate art attached award
    become behalf benefit best better block brief broad broadly change cited claim clarity clearly
    combination commonly conceived concept conclusion condition consider consistent construed
    contemplated context contract convey cover define denote departing description designate detail
    device diagram dictate distinguish drawing effect element employed enable encompass ended
    endorsement entirety equivalent essential examination exclusive exhaustive explain express
    expressed extent falling feature federal field filed finding first following form forth full
    fully funding give given government grant hereby hereinafter ideal identical identified
    illustrative implied incorporated indicate instance intended interpreted introduce irrevocable
    item known learn license light like limitation limited list made make manner many matter mean
    meaning merely method mode modification nature necessarily non nonexclusive nontransferable note
    number numeral numerous object obscure obvious offer omit open opinion order ordinary overall
    paid part patent performance person plural portion possible practice precise preclude principle
    priority provision provisional publication purpose read readily realize recite recognize
    reference reflect regard remaining replace require resort restrict right sake same scale
    schematic scope second see seen selected sense set similar simplicity singular skilled specific
    specification specify spirit state statement subject substantial substitution summary support
    system take teaching technical term terminology thorough true understand understood united
    unless unnecessarily variation view way whole word work world written"""
)
# Words of any technical prose. That a paper lacks one says nothing about a draft.
ORDINARY_TERMS = (
    PATENT_TERMS
    | LEGAL_TERMS
    | stem_set(
        """able achieve act adjacent affect against allow amount apply arrange assess associated
        attain available avoid beyond bring capable carry cause choose chosen close common complete
        consist constitute contain continue contrast contribute correspond create definition depend
        desired determine different direct ensure establish evaluate examine exhibit exist expect
        facilitate find fourth get important individual initial instead interest involve keep known
        large last later leave less lose lost main maintain mixed necessary need new obtain occur
        off out particular permit place previous prior produce promote proper put reach receive
        relative remove represent result serve show significant simple small subsequent successive
        sufficient tend third tried turn underlying useful usual utilize vary yield"""
    )
)
LEGAL_CUE = re.compile(
    r"\b(invention|embodiments?|disclos\w+|herein\w*|claim(s|ed)?|government|art|drawings?|scope"
    r"|applications?|rights?|advantages|terms?|singular|numerals?|specification|description"
    r"|U\.S\.C|figs?|figures?)\b",
    re.IGNORECASE,
)
INCORPORATION = re.compile(r"incorporated (\w+ )?by reference", re.IGNORECASE)
TERMS_PER_STRAY = 6


def is_phrasing(statement: Statement, in_paper: Callable[[str], bool]) -> bool:
    """Whether it is made of legal and patent words, and at most names what the paper is about."""
    if INCORPORATION.search(statement.text) and not re.search(r"\bsee\b", statement.text, re.I):
        return True
    terms = list(statement.places)
    own = [term for term in terms if term not in PATENT_TERMS and term not in LEGAL_TERMS]
    if not LEGAL_CUE.search(statement.text):
        return not set(terms) - PATENT_TERMS
    strays = sum(not in_paper(term) for term in own)
    return 2 * len(own) <= len(terms) and strays * TERMS_PER_STRAY <= len(terms)
