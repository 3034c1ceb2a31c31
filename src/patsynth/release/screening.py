"""Which synthetic rows may be released, and whether any spoils the test."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from patsynth.release.real_text import RealText, runs, whole_text
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.near_copies import similar_pairs, text_views, word_vectors
from patsynth_core.rounds import TEST
from patsynth_core.splits import Split

REASONS = {
    "real_title": "shared a title with a real patent",
    "real_words": "shared 12 words in a row with a real patent",
    "paraphrase": "reworded a real patent",
}
# Stems, since a supplied corpus may say "Paraphrasing" or "summarize".
REWRITING_STRATEGIES = ("paraphras", "rephras", "summar")


def reasons_to_drop(
    rows: Sequence[SyntheticDocument], real: RealText, paraphrases: set[int]
) -> list[str | None]:
    def reason(number: int, row: SyntheticDocument) -> str | None:
        # A supplied corpus may name its source by title, in any column.
        about = (row.id, row.family or "", row.generator, row.strategy, row.prompt_family)
        text = "\n".join((row.text, *about, *row.source_ids))
        if real.is_title(row.title) or real.has_phrase(text):
            return "real_title"
        if real.has_run(text):
            return "real_words"
        return "paraphrase" if number in paraphrases else None

    return [reason(number, row) for number, row in enumerate(rows)]


def find_paraphrases(
    rows: Sequence[SyntheticDocument], patents: Sequence[Document], cosine: float
) -> set[int]:
    """The rows that were asked to reword a patent, and those that did so unasked."""
    found = {
        number
        for number, row in enumerate(rows)
        if row.strategy.casefold().startswith(REWRITING_STRATEGIES)
    }
    for texts in text_views([*rows, *patents]) if rows else ():
        vectors = word_vectors(texts)
        for numbers, _, _ in similar_pairs(vectors[: len(rows)], vectors[len(rows) :], cosine):
            found.update(numbers.tolist())
    return found


def overlaps_with_test(
    rows: Sequence[SyntheticDocument], split: Split, real: RealText
) -> dict[SyntheticDocument, str]:
    """Each row that was made from a test patent or repeats half of its abstract, with its id.

    A few shared runs are stock phrases. What a row took from its own sources does not count
    either: cross-validation holds it out with them.
    """
    by_id = {each.id: each for each in split.documents}
    found: dict[SyntheticDocument, str] = {}
    rows_with: defaultdict[int, list[SyntheticDocument]] = defaultdict(list)
    for row in rows:
        sources = [by_id[each] for each in row.source_ids if each in by_id]
        if tested := [each.id for each in sources if split.part_of[each.id] == TEST]:
            found[row] = tested[0]
        if real.has_run(text := whole_text(row)):
            for run in set(runs(text)).difference(*(runs(each.text) for each in sources)):
                rows_with[run].append(row)
    for patent in split.tested if rows_with else ():
        own = set(runs(patent.abstract))
        shared = Counter(row for run in own for row in rows_with.get(run, ()))
        found |= {row: patent.id for row, count in shared.items() if 2 * count >= len(own)}
    return found
