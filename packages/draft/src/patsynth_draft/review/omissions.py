"""The paper's results that a draft leaves out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from patsynth_draft.review.phrasing import PATENT_TERMS
from patsynth_draft.review.quantities import Quantity
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.review.statements import Statement
from patsynth_draft.review.tokens import stem_set

NO_RESULTS = re.compile(
    r"introduction|background|related work|prior|literature|\bmethod|materials|set-?up", re.I
)
OUTCOME = re.compile(
    r"\b((in|de)creas|reduc|improv|enhanc|achiev|reach|yield|exhibit|suppress|outperform|exceed"
    r"|sav(e|ing)|rose|rises|fell|drop|measured|observed|obtained|found|showed|than\b|lasts?\b)",
    re.IGNORECASE,
)
FINDING = re.compile(
    r"\b(results?|we|data|experiments?) (\w+ ){0,2}(show|demonstrat|indicat|reveal|confirm|find"
    r"|found|observ)\w* (\w+ ){0,2}that\b",
    re.IGNORECASE,
)
REPORTING = PATENT_TERMS | stem_set("result show demonstrate indicate reveal confirm found observe")
LEAST_COVERAGE = 0.5


@dataclass(frozen=True, slots=True)
class Omission:
    """A result that the draft leaves out, with its `quantities` that the draft gives nowhere."""

    source: Source
    quantities: tuple[str, ...]


def omitted_results(paper: Sources, draft: Sources) -> Iterator[Omission]:
    """Yield the results whose quantities the draft lacks, or whose words if they have none."""
    given: defaultdict[object, list[Quantity]] = defaultdict(list)
    for quantity in {q.key: q for each in draft.all for q in _quantities(each.statement)}.values():
        for handle in (quantity.key, quantity.number, quantity.flattened):
            given[handle].append(quantity)
    listed: set[str] = set()
    for source in filter(_is_result, paper.all):
        statement = source.statement
        quantities = _quantities(statement)
        missing = [
            each
            for each in quantities
            if each.key not in listed
            and not any(own.agrees_with(each) for own in given[each.key] + given[each.number])
        ]
        terms = [term for term in statement.places if term not in REPORTING]
        if missing or (not quantities and draft.support(terms)[0] < LEAST_COVERAGE):
            listed.update(each.key for each in missing)
            yield Omission(source, tuple(map(statement.written, missing)))


def _quantities(statement: Statement) -> list[Quantity]:
    """The quantities with a unit or decimals. Any other number may be a year or a citation."""
    found = (each for each in statement.tokens if isinstance(each, Quantity))
    return [each for each in found if each.family or each.step < 1]


def _is_result(source: Source) -> bool:
    titles, text = " ".join(source.titles), source.statement.text
    if NO_RESULTS.search(titles) and "result" not in titles.lower():
        return False
    if text.startswith(("To ", "In order to ")):
        return False
    reports = "result" in source.title.lower() or OUTCOME.search(text)
    return bool(FINDING.search(text) or (reports and _quantities(source.statement)))
