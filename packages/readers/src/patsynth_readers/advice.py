"""Warnings about inputs that can be read but will give a poor classifier."""

from collections import Counter
from collections.abc import Iterator, Sequence

from patsynth_core.documents import Document
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.phrases import counted, listed

NOTABLE_SHARE = 0.1
LANGUAGE_SAMPLE = 200
# The language of a few Latin words cannot be told: "Pizza pan" comes out as Italian.
SHORTEST_TELLING_TEXT = 60
# Words that other languages lack, and a share of a text that a title in English does not give it.
ENGLISH_WORDS = frozenset({"the", "and", "with", "from", "that", "which", "includes", "comprises"})
ENGLISH_SHARE = 0.04


def titles_only(source: str, documents: Sequence[Document]) -> Iterator[str]:
    count = sum(not (document.abstract or document.claim) for document in documents)
    if count > NOTABLE_SHARE * len(documents):
        yield (
            f"{source}: {count:,} of {counted(len(documents), 'patent')} have titles only, which "
            "say too little to sort well. Export the abstracts too, or name their column with "
            "--column abstract=HEADER."
        )


def not_english(source: str, documents: Sequence[Document]) -> Iterator[str]:
    spread = documents[:: max(1, len(documents) // LANGUAGE_SAMPLE)]
    texts = [document.text[:1000].lower() for document in spread]
    telling = [text for text in texts if len(text) >= SHORTEST_TELLING_TEXT or not text.isascii()]
    doubtful = [text for text in telling if not _is_plainly_english(text)]
    if len(doubtful) <= NOTABLE_SHARE * len(texts):
        return
    import py3langid  # Its model takes a second to load.

    foreign = Counter(py3langid.classify(text)[0] for text in doubtful)
    del foreign["en"]
    if foreign.total() > NOTABLE_SHARE * len(texts):
        languages = ", ".join(language for language, _ in foreign.most_common(3))
        yield (
            f"{source}: about {foreign.total() / len(texts):.0%} of the text is not in English "
            f"({languages}), the only language that the model knows. Use "
            "`patsynth init --multilingual`, or export English translations."
        )


def _is_plainly_english(text: str) -> bool:
    words = text.split()
    return sum(word in ENGLISH_WORDS for word in words) > ENGLISH_SHARE * len(words)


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
