"""A taxonomy of two levels, proposed from the patents themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from patsynth.project.sheets import SHEET_WRITERS
from patsynth.topics import clusters
from patsynth.topics.phrases import KeyPhrases, distinct, name_from, title_of
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.errors import InputError
from patsynth_readers.labels import label_key
from patsynth_readers.phrases import counted

COLUMNS = ("label", "parent", "description", "query", "patents", "examples")
FEWEST_FAMILIES, MOST_FAMILIES = 10, 4000
TYPICAL, EXAMPLES, PHRASES_IN_NOTE, TITLES_FOR_NOISE = 8, 3, 6, 40
NOISE = "Probable noise"


@dataclass(frozen=True, kw_only=True)
class ProposedTopic:
    """A cluster of patents. `parent` is the place of the broader topic in the proposal.

    `members` are the ids of the patents that were clustered, and `patents` is scaled up to all.
    """

    name: str
    description: str
    query: str
    parent: int | None
    patents: int
    members: Sequence[str]
    phrases: Sequence[str]
    typical: Sequence[Document]
    is_noise: bool


def propose_topics(
    patents: Sequence[Document], embed: Embed, leaves: int | None
) -> list[ProposedTopic]:
    """Return each parent followed by its leaves. One patent of each family is clustered."""
    patents = [each for each in patents if each.text]
    families = [each.family or each.id for each in patents]
    _, firsts, sizes = np.unique(families, return_index=True, return_counts=True)
    drawn = np.sort(np.random.default_rng(0).permutation(len(firsts))[:MOST_FAMILIES])
    sample, sizes = [patents[row] for row in firsts[drawn]], sizes[drawn]
    different = len({each.text for each in sample})
    if different < (needed := max(FEWEST_FAMILIES, 2 * (leaves or 0))):
        raise InputError(
            f"{'So many topics need' if needed > FEWEST_FAMILIES else 'Topics need'} at least "
            f"{needed:,} different patents with text, and there are {different:,}."
        )
    embeddings = embed([each.text for each in sample])
    space = clusters.cluster_space(sample, embeddings)
    leaf_of = clusters.leaf_clusters(space, leaves or clusters.usual_count(different))
    parent_of = clusters.parent_clusters(clusters.centres_of(space, leaf_of))
    is_noise = _noise(sample, embeddings, leaf_of, embed)
    phrases = KeyPhrases(sample, embeddings, embed)
    groups = [each == at for each in (leaf_of, parent_of[leaf_of]) for at in np.unique(each)]
    embed([phrase for members in groups for phrase in phrases.candidates(members)])
    sizes = sizes * len(patents) / sizes.sum()

    def topic(members: Bools, parent: int | None) -> ProposedTopic:
        """Describe a cluster. A parent has no query, since its leaves' queries find its patents."""
        scores, rows = phrases.ranked(members), np.flatnonzero(members)
        key_phrases = distinct(scores)[:PHRASES_IN_NOTE]
        central = rows[np.argsort(-space[rows] @ space[rows].mean(axis=0))]
        by_title = {title_of(sample[row]).casefold(): sample[row] for row in central}
        return ProposedTopic(
            name=name_from(scores),
            description=f"Patents on {', '.join(key_phrases)}." if key_phrases else "",
            query="" if parent is None else phrases.query(scores, members),
            parent=parent,
            patents=round(sizes[rows].sum()),
            members=[sample[row].id for row in rows.tolist()],
            phrases=key_phrases,
            typical=list(by_title.values())[:TYPICAL],
            is_noise=bool(is_noise[leaf_of[rows]].all()),
        )

    topics: list[ProposedTopic] = []
    for parent in dict.fromkeys(parent_of.tolist()):
        below = [topic(leaf_of == x, len(topics)) for x in np.flatnonzero(parent_of == parent)]
        above, total = topic(parent_of[leaf_of] == parent, None), sum(x.patents for x in below)
        topics += [replace(above, name=_parent_name(below), patents=total), *below]
    return with_distinct_names(topics)


def _noise(
    patents: Sequence[Document], embeddings: Floats, leaf_of: Integers, embed: Embed
) -> Bools:
    """Mark the clusters that are noise, by their titles: abstracts all have the search's words."""
    if 2 * sum(bool(each.abstract) for each in patents) < len(patents):
        return clusters.far_from_the_rest(embeddings, leaf_of)
    members = (np.flatnonzero(leaf_of == leaf) for leaf in np.unique(leaf_of))
    rows = np.concatenate([own[:: -(-len(own) // TITLES_FOR_NOISE)] for own in members])
    return clusters.far_from_the_rest(embed([title_of(patents[x]) for x in rows]), leaf_of[rows])


def _parent_name(leaves: Sequence[ProposedTopic]) -> str:
    """Name a parent after its largest leaves, since a broad cluster has no phrase of its own."""
    first = list(dict.fromkeys(each.phrases[0] for each in leaves if each.phrases))
    return f"{' and '.join(first[:2]) or 'other'}{' etc' * (len(first) != 2)}".capitalize()


def with_distinct_names(topics: Sequence[ProposedTopic]) -> list[ProposedTopic]:
    """Make the names unique, by adding another key phrase or else a number."""
    taken, named = set[str](), []
    for topic in topics:
        others = (f"{topic.name} ({x})" for x in topic.phrases if x not in topic.name.lower())
        numbered = (f"{topic.name} {number}" for number in count(2))
        name = next(
            each
            for names in ([topic.name], others, numbered)
            for each in names
            if label_key(each) not in taken
        )
        taken.add(label_key(name))
        named.append(replace(topic, name=name))
    return named


def write_topics(path: Path, topics: Sequence[ProposedTopic]) -> None:
    """Write a taxonomy file, with each topic's size and typical patents in further columns."""
    rows = [
        (
            each.name,
            "" if each.parent is None else topics[each.parent].name,
            f"{NOISE}. {each.description}".strip() if each.is_noise else each.description,
            each.query,
            each.patents,
            [f"{patent.id}: {title_of(patent)}" for patent in each.typical[:EXAMPLES]],
        )
        for each in topics
    ]
    SHEET_WRITERS[path.suffix.lower()](path, COLUMNS, rows)


def topic_lines(topics: Sequence[ProposedTopic]) -> Iterator[str]:
    for each in topics:
        indent = "" if each.parent is None else "  "
        noise = f"  ({NOISE.lower()}: far from the rest)" if each.is_noise else ""
        yield f"{each.patents:>7,}  {indent}{each.name}{noise}"
    leaves = [each for each in topics if each.parent is not None]
    if (clustered := sum(len(each.members) for each in leaves)) == MOST_FAMILIES:
        yield f"The sizes are estimated from {counted(clustered, 'random patent')}."
