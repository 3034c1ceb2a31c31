"""Warnings about inputs that can be read but will give a poor classifier."""

from collections import Counter
from collections.abc import Iterator, Sequence

from patsynth_core.documents import Document
from patsynth_core.languages import NAMES
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.phrases import counted, listed

NOTABLE_SHARE = 0.1
LANGUAGE_SAMPLE = 200


def titles_only(source: str, documents: Sequence[Document]) -> Iterator[str]:
    count = sum(not (document.abstract or document.claim) for document in documents)
    if count > NOTABLE_SHARE * len(documents):
        yield (
            f"{source}: {count:,} of {counted(len(documents), 'patent')} have titles only, which "
            "say too little to sort well. Export the abstracts too, or name their column with "
            "--column abstract=HEADER."
        )


def unknown_languages(source: str, documents: Sequence[Document]) -> Iterator[str]:
    """Warn of languages that the default embedders were not trained on."""
    spread = documents[:: max(1, len(documents) // LANGUAGE_SAMPLE)]
    unknown = Counter(x for each in spread if (x := each.language) and x not in NAMES)
    if unknown.total() > NOTABLE_SHARE * len(spread):
        languages = ", ".join(language for language, _ in unknown.most_common(3))
        yield (
            f"{source}: about {unknown.total() / len(spread):.0%} of the patents are in a language "
            f"that the default embedders do not know ({languages}). Export their translations."
        )


def rare_labels(taxonomy: Taxonomy, documents: Sequence[Document]) -> Iterator[str]:
    counts = Counter(label for each in documents for label in taxonomy.with_ancestors(each.labels))
    for examples, wording in ((1, "only one example"), (0, "no example")):
        if rare := [label for label in taxonomy.ids if counts[label] == examples]:
            yield (
                f"{counted(len(rare), 'label')} with {wording} to learn from: {listed(rare)}. "
                "Label a few more patents for each, or fold them into broader labels."
            )


def no_counterexample(taxonomy: Taxonomy, documents: Sequence[Document]) -> Iterator[str]:
    if len(taxonomy) == 1 and documents and all(document.labels for document in documents):
        yield (
            f"Every labelled patent has the label {listed(taxonomy.ids)}, so nothing shows what "
            "lies outside it. Write no in the rows of such patents, or pass --negatives if the "
            "empty cells mean no."
        )


def contradictions(places: Sequence[str]) -> Iterator[str]:
    if places:
        yield (
            f"{places[0]}: this row says no, but another row of the file gives the same patent a "
            f"label, which was kept ({counted(len(places), 'such row')}). Make the rows agree."
        )
