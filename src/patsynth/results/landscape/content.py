"""The counts, the patents and the map, as the page's script reads them."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from patsynth.results.census import Census
from patsynth.results.counts import CERTAIN, Count
from patsynth.results.families import STATUSES, Family
from patsynth.results.sorted_rows import Decider
from patsynth.suggest.evidence import WordEvidence
from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.progress import note
from patsynth_core.taxonomy import Label
from patsynth_train.review import lot

Json = dict[str, Any]

MOST_ABSTRACTS, MOST_ON_MAP, FEWEST_ON_MAP = 20_000, 2500, 10
MOST_APPLICANTS, MOST_LABELS = 200, 300
MOST_REGIONS, REGION_WORDS = 12, 2
LONGEST_TITLE, LONGEST_ABSTRACT = 300, 1500
# A patent that lacks a label is shown as a possible one from this score on.
POSSIBLE, MOST_POSSIBLE = 0.1, 3


def content(census: Census, documents: Sequence[Document], embed: Embed) -> Json:
    """Gather what the page shows. `documents` are by row.

    Labels and applicants are named by their positions.
    """
    taxonomy, totals = census.taxonomy, census.totals
    broken_down = census.leading(totals)[:MOST_LABELS]
    number_of = {name: number for number, name in enumerate(census.applicants)}
    with_abstracts = len(census.families) <= MOST_ABSTRACTS

    def counts(found: dict[str, Count]) -> Json:
        return {str(taxonomy.column[x]): n.figures for x, n in found.items() if n.size or n.listed}

    def patent(position: int, family: Family) -> list[object]:
        document = documents[family.row]
        return [
            family.members,
            (document.title or document.text)[:LONGEST_TITLE],
            family.year,
            [number_of[name] for name in family.applicants],
            [taxonomy.column[label] for label in family.labels],
            _possible(census, position),
            {Decider.PERSON: 1, Decider.LLM: 2}.get(family.decided_by or Decider.CLASSIFIER, 0),
            document.abstract[:LONGEST_ABSTRACT] if with_abstracts else "",
            family.origins,
            family.citations,
            family.change,
        ]

    return {
        "unit": census.unit,
        "estimated": census.has_estimates,
        "sampled": bool(census.sampled),
        "basis": census.basis.name,
        "statuses": STATUSES,
        "labels": [
            {
                "name": census.names[each.id],
                "title": census.title(each.id),
                "parent": taxonomy.column.get(each.parent or ""),
                "count": totals[each.id].figures,
            }
            for each in taxonomy
        ],
        "outline": [[taxonomy.column[label], depth] for label, depth in census.outline()],
        "brokenDown": [taxonomy.column[label] for label in broken_down],
        "years": [
            {
                "year": year,
                "incomplete": census.basis.is_incomplete(year),
                "counts": counts(census.count(members, broken_down)),
            }
            for year, members in census.years.items()
        ],
        "applicantNames": list(number_of),
        "applicants": [
            {"counts": counts(census.of_applicant(name, broken_down))}
            for name in list(census.applicants)[:MOST_APPLICANTS]
        ],
        "patents": [patent(*each) for each in enumerate(census.families)],
        **_map(census, documents, embed),
    }


def left_out(census: Census) -> list[str]:
    """Sentences that say what the page leaves out because the file is large."""
    count, unit, lines = len(census.families), census.unit, []
    if count > MOST_ABSTRACTS:
        lines.append(f"Abstracts are left out, since there are over {MOST_ABSTRACTS:,} {unit}.")
    if count > MOST_ON_MAP:
        lines.append(f"The map shows a random {MOST_ON_MAP:,} of the {count:,} {unit}.")
    if len(census.applicants) > MOST_APPLICANTS:
        lines.append(f"Only the {MOST_APPLICANTS} leading applicants have estimates.")
    if len(census.taxonomy) > MOST_LABELS:
        lines.append(f"Only the {MOST_LABELS} largest labels are charted.")
    return lines


def _possible(census: Census, position: int) -> list[int]:
    family, chances = census.families[position], census.chances[position]
    columns = np.flatnonzero(chances >= POSSIBLE * CERTAIN)
    likeliest = columns[np.argsort(chances[columns], kind="stable")][::-1].tolist()
    return [x for x in likeliest if census.taxonomy.ids[x] not in family.labels][:MOST_POSSIBLE]


def _map(census: Census, documents: Sequence[Document], embed: Embed) -> Json:
    """Each shown family's position among the patents and its place, and the regions' names."""
    shown = [at for at, each in enumerate(census.families) if documents[each.row].text]
    shown = sorted(shown, key=lambda at: lot(documents[census.families[at].row]))[:MOST_ON_MAP]
    if len(shown) < FEWEST_ON_MAP:
        return {"map": [], "regions": []}
    note("Drawing the map.")
    places = _places(embed([documents[census.families[at].row].text for at in shown]))
    titles = [(x := documents[census.families[at].row]).title or x.text for at in shown]
    return {
        "map": [[at, *place] for at, place in zip(shown, places.round(2).tolist(), strict=True)],
        "regions": list(_regions(places, titles)),
    }


def _regions(places: Floats, titles: Sequence[str]) -> Iterator[list[object]]:
    """The centre of each region, with the words that are most typical of its titles."""
    from sklearn.cluster import KMeans

    count = min(MOST_REGIONS, len(np.unique(places, axis=0)) // FEWEST_ON_MAP)
    if count < 2:
        return
    regions = KMeans(count, n_init=3, random_state=0).fit(places)
    documents = [Document(id="", title=title[:LONGEST_TITLE]) for title in titles]
    evidence = WordEvidence(documents)
    for number, centre in enumerate(regions.cluster_centers_.tolist()):
        own = list(compress(documents, regions.labels_ == number))
        whole = Document(id="", title="\n".join(each.title for each in own))
        if words := evidence.words_for(whole, Label("", ""), own)[:REGION_WORDS]:
            yield [*centre, ", ".join(words)]


def _places(embeddings: Floats) -> Floats:
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(embeddings) - 1) / 3)
    # Equal texts would leave a start from principal components with nothing to scale by.
    start = "pca" if np.ptp(embeddings, axis=0).any() else "random"
    layout = TSNE(perplexity=perplexity, max_iter=500, init=start, random_state=0)
    return np.asarray(layout.fit_transform(embeddings), dtype=float)
