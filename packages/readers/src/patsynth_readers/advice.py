"""Warnings about inputs that can be read but will give a poor classifier."""

from collections import Counter
from collections.abc import Iterator, Sequence

from patsynth_core.documents import Document
from patsynth_core.languages import NAMES
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.merging import Patent
from patsynth_readers.phrases import counted, listed
from patsynth_readers.settings import ReadSettings
from patsynth_readers.table import Table

NOTABLE_SHARE = 0.1
LANGUAGE_SAMPLE = 200


def about_file(
    table: Table, role: str, patents: Sequence[Patent], settings: ReadSettings
) -> Iterator[str]:
    """Warn of what a file's patents lack: text, a language that can be read, or a test's labels."""
    source, documents = table.source, [each.document for each in patents if each.document.text]
    count = sum(not (document.abstract or document.claim) for document in documents)
    if count > NOTABLE_SHARE * len(documents):
        yield (
            f"{source}: {count:,} of {counted(len(documents), 'patent')} have titles only, which "
            "say too little to sort well. Export the abstracts too, or name their column with "
            "--column abstract=HEADER."
        )
    if empty := [each.mentions[0][1].number for each in patents if not each.document.text]:
        yield (
            f"{table.place(empty[0])} has no text, and was left out "
            f"({counted(len(empty), 'such row')}). Fill in the title and abstract, or add an "
            "export that has them under the same numbers."
        )
    spread = documents[:: max(1, len(documents) // LANGUAGE_SAMPLE)]
    unknown = Counter(x for each in spread if (x := each.language) and x not in NAMES)
    if unknown.total() > NOTABLE_SHARE * len(spread):
        languages = ", ".join(language for language, _ in unknown.most_common(3))
        yield (
            f"{source}: about {unknown.total() / len(spread):.0%} of the patents are in a language "
            f"that the default embedders do not know ({languages}). Export their translations."
        )
    silent = sum(not each.answered for each in patents if each.document.text)
    if silent and role in ("validation", "test") and settings.unlabelled_rows == "pool":
        yield (
            f"{source}: {counted(silent, 'patent')} without labels will be scored as belonging to "
            "none. Remove any that are just not labelled yet."
        )


def about_labels(taxonomy: Taxonomy, documents: Sequence[Document]) -> Iterator[str]:
    """Warn of labels that the labelled patents give too few examples or counterexamples of."""
    if not documents:
        return
    if len(taxonomy) == 1 and all(document.labels for document in documents):
        yield (
            f"Every labelled patent has the label {listed(taxonomy.ids)}, so nothing shows what "
            "lies outside it. Write no in the rows of such patents, or pass --negatives if the "
            "empty cells mean no."
        )
    counts = Counter(label for each in documents for label in taxonomy.with_ancestors(each.labels))
    for examples, wording in ((1, "only one example"), (0, "no example")):
        if rare := [label for label in taxonomy.ids if counts[label] == examples]:
            yield (
                f"{counted(len(rare), 'label')} with {wording} to learn from: {listed(rare)}. "
                "Label a few more patents for each, or fold them into broader labels."
            )


def contradictions(table: Table, patents: Sequence[Patent]) -> Iterator[str]:
    """Warn of rows that say no, where another row of the file labels the same patent."""
    numbers = []
    for patent in (each for each in patents if len(each.mentions) > 1):
        rows = [record for file, record in patent.mentions if file == patent.owner]
        if any(each.document.labels for each in rows):
            numbers += [each.number for each in rows if each.answered and not each.document.labels]
    if numbers:
        yield (
            f"{table.place(numbers[0])}: this row says no, but another row of the file gives the "
            f"same patent a label, which was kept ({counted(len(numbers), 'such row')}). Make the "
            "rows agree."
        )
