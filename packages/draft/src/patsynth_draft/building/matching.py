"""Pairs of a patent and the paper on the same invention."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import SequenceMatcher
from functools import cache

from patsynth_draft.building.people import AuthorIndex
from patsynth_draft.text import terms

DAYS_BEFORE, DAYS_AFTER = 365, 730
# For title and abstract, each over the smaller and the larger weight. Also the lead a winner needs.
LEAST_OVERLAPS = (0.15, 0.10, 0.15, 0.10)
LEADS_NEEDED = 3
SAME_TITLE, SAME_ABSTRACT, STUB_ABSTRACT = 0.8, 0.6, 80


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A patent or a paper. A patent's `date` is its filing, and `files` are open full texts."""

    id: str
    title: str
    abstract: str
    date: date
    people: tuple[str, ...]
    files: tuple[str, ...] = ()


Match = tuple[Record, Record]
Overlaps = Callable[[Record, Record], Sequence[float]]


def match_pairs(
    patents: Iterable[Record], papers: Sequence[Record]
) -> tuple[list[Match], dict[str, int]]:
    """The pairs, and how many patents were left after each filter. Patents are read once."""
    index, funnel = AuthorIndex(paper.people for paper in papers), Counter[str]()
    candidates: list[tuple[Record, list[Record]]] = []
    for patent in patents:
        by_people = [papers[position] for position in index.papers_by(patent.people)]
        timely = [p for p in by_people if -DAYS_BEFORE < (p.date - patent.date).days < DAYS_AFTER]
        funnel.update(patents=1, people=int(bool(by_people)), date=int(bool(timely)))
        if timely:
            candidates.append((patent, timely))
    overlaps = _weighted_overlaps({each for one, own in candidates for each in (one, *own)})
    winners = []
    for patent, own in candidates:
        scored = {paper: overlaps(patent, paper) for paper in _without_duplicates(own)}
        passed = [paper for paper in scored if _count_above(scored[paper]) == len(LEAST_OVERLAPS)]
        funnel["terms"] += bool(passed)
        winners += [(patent, paper) for paper in passed if _leads(paper, scored)]
    claims = Counter(paper.id for _, paper in winners)
    pairs = [(patent, paper) for patent, paper in winners if claims[paper.id] == 1]
    licensed = [(patent, paper) for patent, paper in pairs if paper.files]
    later = {"one_paper": len(winners), "one_patent": len(pairs), "licence": len(licensed)}
    return licensed, {**funnel, **later}


def _weighted_overlaps(documents: set[Record]) -> Overlaps:
    terms_of = cache(terms)
    found = Counter(t for each in documents for t in terms_of(each.title) | terms_of(each.abstract))
    weights = {term: math.log((1 + len(documents)) / (1 + n)) + 1 for term, n in found.items()}

    def shares(one: str, other: str) -> tuple[float, float]:
        first, second = terms_of(one), terms_of(other)
        shared, *own = (
            math.fsum(map(weights.__getitem__, s)) for s in (first & second, first, second)
        )
        return (shared / min(own), shared / max(own)) if shared else (0.0, 0.0)

    return lambda a, b: (*shares(a.title, b.title), *shares(a.abstract, b.abstract))


def _count_above(values: Iterable[float]) -> int:
    return sum(value >= least for value, least in zip(values, LEAST_OVERLAPS, strict=True))


def _leads(paper: Record, scored: dict[Record, Sequence[float]]) -> bool:
    """Whether a paper clearly leads every other candidate, even those that did not pass."""
    return all(
        _count_above(a - b for a, b in zip(scored[paper], theirs, strict=True)) >= LEADS_NEEDED
        for other, theirs in scored.items()
        if other != paper
    )


def _without_duplicates(papers: Sequence[Record]) -> list[Record]:
    """Merge a preprint with its article. The longer abstract stays, with the files of both."""
    kept: list[Record] = []
    for paper in sorted(papers, key=lambda each: -len(each.abstract)):
        for position, longer in enumerate(kept):
            if _alike(longer.title, paper.title, SAME_TITLE) and (
                len(paper.abstract) <= STUB_ABSTRACT
                or _alike(longer.abstract, paper.abstract, SAME_ABSTRACT)
            ):
                kept[position] = replace(longer, files=longer.files + paper.files)
                break
        else:
            kept.append(paper)
    return kept


def _alike(one: str, other: str, least: float) -> bool:
    matcher = SequenceMatcher(None, one.lower(), other.lower(), autojunk=False)
    return matcher.quick_ratio() >= least and matcher.ratio() >= least
