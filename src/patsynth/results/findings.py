"""What a landscape finds and how it was counted, in sentences for the workbook, page and slides.

A trend or a lead is stated only if it is beyond chance, and a label's only if its intervals for
the two periods do not overlap.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.special import bdtr

from patsynth.results.census import Census
from patsynth.results.counts import TAIL, Count
from patsynth.results.sorting import Sorting
from patsynth_core.arrays import Integers
from patsynth_core.storage import load_json

PERIOD, NAMED, FEWEST_OF_NEWCOMER = 5, 3, 3


def findings(sorting: Sorting) -> list[str]:
    census = sorting.census
    lines = [*_size(census), *(_changes(census) if sorting.since else ()), *_trend(census)]
    return [*lines, *_leaders(census), *_newcomers(census), *_places(census)]


def _and(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def _differ(one: int, other: int) -> bool:
    """Whether two counts are too far apart to come from one rate, by the exact binomial test."""
    return bool(one != other and bdtr(min(one, other), one + other, 0.5) < TAIL)


def _figure(count: Count) -> str:
    return f"about {count.estimate:,}" if count.interval else f"{count.listed:,} listed"


def _size(census: Census) -> Iterator[str]:
    listed, whole = census.listed(census.everyone), census.sampled.get(None)
    yield f"Of {len(census.families):,} {census.unit}, {listed:,} are listed under a label." + (
        f" Allowing for the classifier's errors, about {whole.estimate:,} belong under one "
        f"({whole.interval})."
        if whole
        else ""
    )
    totals, labels = census.totals, census.leading(census.totals)
    roots = [each for each in labels if not census.taxonomy[each].parent]
    labels = roots if len(roots) > 1 else [each for each in labels if each not in roots]
    if len(labels) < 2:
        return
    names = [f"{census.taxonomy.titles[x]} ({_figure(totals[x])})" for x in labels[:NAMED]]
    lowest = totals[labels[0]].low or 0
    if all(lowest > (totals[each].high or totals[each].listed) for each in labels[1:]):
        yield f"The largest label is {names[0]}, ahead of {_and(names[1:])}."
    else:
        yield f"Among the largest labels are {_and(names)}."


def _periods(census: Census) -> tuple[range, range] | None:
    """The latest whole years, and as many before them."""
    if not census.years:
        return None
    end = min(census.basis.last_settled, max(census.years)) + 1
    length = min(PERIOD, (end - min(census.years)) // 2)
    return (range(end - 2 * length, end - length), range(end - length, end)) if length > 0 else None


def _span(years: range) -> str:
    return f"{years[0]} to {years[-1]}" if len(years) > 1 else str(years[0])


def _within(census: Census, years: range) -> Integers:
    return np.array([at for year in years for at in census.years.get(year, ())], dtype=int)


def _trend(census: Census) -> Iterator[str]:
    if not (periods := _periods(census)):
        return
    members, (earlier, later) = [_within(census, x) for x in periods], map(_span, periods)
    before, after = map(census.listed, members)
    verb = (
        "shows no clear change"
        if not _differ(before, after)
        else "grew"
        if after > before
        else "shrank"
    )
    yield (
        f"By {census.basis.name}, the field {verb}: {after:,} {census.unit} are listed for "
        f"{later}, against {before:,} for {earlier}."
    )
    old, new = map(census.count, members)
    estimated = [x for x in census.taxonomy.leaves if old[x].interval and len(census.taxonomy) > 1]
    for name, small, large in (("Growing", old, new), ("Shrinking", new, old)):
        clear = [
            label
            for label in estimated
            if (small[label].high or 0) < (large[label].low or 0)
            and _differ(small[label].size, large[label].size)
        ]
        clear.sort(key=lambda label: (small[label].size + 1) / large[label].size)
        if clear:
            figures = (
                f"{census.names[x]} (from about {old[x].size:,} to {new[x].size:,})"
                for x in clear[:NAMED]
            )
            yield f"{name} between those periods: {_and(figures)}."


def _top(census: Census, groups: dict[str, Integers]) -> dict[str, int]:
    counts = {name: census.listed(groups[name]) for name in list(groups)[:NAMED]}
    return {name: count for name, count in counts.items() if count}


def _with_counts(counts: dict[str, int]) -> list[str]:
    return [f"{name} ({count:,})" for name, count in counts.items()]


def _leaders(census: Census) -> Iterator[str]:
    if len(top := _top(census, census.applicants)) < 2:
        return
    names, (first, second, *_) = _with_counts(top), top.values()
    if _differ(first, second):
        yield f"The leading applicant is {names[0]}, ahead of {_and(names[1:])}."
    else:
        yield f"The applicants with the most listed {census.unit} are {_and(names)}."


def _newcomers(census: Census) -> Iterator[str]:
    if not (periods := _periods(census)):
        return
    start = periods[1][-NAMED:][0]
    groups = {
        name: members
        for name, members in census.applicants.items()
        if census.listed(members) >= FEWEST_OF_NEWCOMER
        and all((census.families[each].year or 0) >= start for each in members)
    }
    if groups:
        names = _and(_with_counts(_top(census, groups)))
        yield f"Newcomers, with nothing here from before {start}: {names}."


def _places(census: Census) -> Iterator[str]:
    if len(top := _top(census, census.origins)) > 1:
        yield f"The commonest countries of origin are {_and(_with_counts(top))}."
    if census.statuses and (listed := census.listed(census.everyone)):
        counts = {name: census.listed(members) for name, members in census.statuses.items()}
        dead, unknown = counts.get("dead", 0), counts.get("unknown", 0)
        yield (
            f"Of the listed {census.unit}, {listed - dead - unknown:,} are in force or pending, "
            f"and {dead:,} are dead." + f" The status of {unknown:,} is not known." * bool(unknown)
        )


def _changes(census: Census) -> Iterator[str]:
    new, corrected, status = census.changes(lambda _: ["all"]).get("all", [0, 0, 0])
    yield (
        f"Since the last delivery, {new:,} {census.unit} are new, {corrected:,} were corrected and "
        f"{status:,} changed in status. All others keep their labels."
    )


def counting_notes(sorting: Sorting) -> list[str]:
    """How to read the counts, and what the file lacks. Nothing here speaks of a command."""
    census, unit = sorting.census, sorting.census.unit
    lines = [
        f"Listed is how many {unit} were given a label. "
        + (
            "The estimate is how many truly have it: the sum of the classifier's probabilities, "
            f"corrected by its errors on a fair sample of {len(sorting.sample.errors):,} patents."
            if census.has_estimates
            else "No fair sample shows how far off that is, so there is no estimate."
        )
    ]
    if census.has_estimates and (llms := sorting.llms):
        lines.append(
            "The language model's answers count too, as far as they were right on that sample."
            if llms == {sorting.sample.llm}
            else "The language model was not tested on that sample, so its answers change the "
            "estimates for parts of the file, and not the totals."
        )
    if census.has_estimates:
        parts = "by year or applicant" if census.sampled else "for this part of the file"
        lines.append(f"Intervals {parts} are the model's own, and the sample does not test them.")
        if np.isnan(census.errors).any():
            lines.append("Labels that were added, merged or moved lately have no estimate.")
    if not sorting.names_families:
        lines.append(
            "The file names no families, so they could only be inferred, from numbers and equal "
            "abstracts. An invention that was filed in several countries may count more than once."
        )
    lines += [census.basis.note] * bool(census.years)
    for fact, has_any, lacking in (
        (
            f"{census.basis.kind} year".strip(),
            census.years,
            sum(not x.year for x in census.families),
        ),
        ("applicant", census.applicants, sum(not x.applicants for x in census.families)),
    ):
        if has_any and lacking:
            lines.append(
                f"{unit.capitalize()} with no {fact}, left out of those counts: {lacking:,}."
            )
    return lines


def method(sorting: Sorting) -> list[str]:
    """How the patents were sorted and counted, and how accurately."""
    lines = [*sorting.facts(), *counting_notes(sorting), *_how_sorted(sorting.sorter.folder)]
    alone = " That is without the language model's answers." * bool(
        sorting.llms and sorting.sample.accuracy
    )
    return list(filter(None, [*lines, sorting.sample.sentence() + alone, sorting.difference()]))


def _how_sorted(folder: Path) -> Iterator[str]:
    about = load_json(folder / "model.json")["about"]
    basis = f"{count:,} labelled patents and " if (count := about["training_patents"]) else ""
    helped = ", with training data from a language model" if about.get("uses_llm") else ""
    yield (
        "A classifier sorted all that no person or language model decided. "
        f"It learned from {basis}the labels' names{helped}."
    )
