"""Which synthetic rows may be released, and whether any spoils the test."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from patsynth.release.real_text import RealText, runs, whole_text
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.near_copies import borrowings, similar_pairs, text_views, word_vectors
from patsynth_core.rounds import TEST
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_core.words import BY_CHARACTER, word_sequence, words_of

REASONS = {
    "real_title": "shared a title with a real patent",
    "real_words": "shared 12 words in a row with a real patent",
    "real_number": "gave a real patent's number",
    "paraphrase": "reworded or shortened a real patent",
    "rare_word": "took a rare word from a real patent",
}
# Stems, since a supplied corpus may say "Paraphrasing" or "summarize".
REWRITING_STRATEGIES = ("paraphras", "rephras", "summar")
MOST_PATENTS_OF_A_RARE_WORD = 2
# How a text shows that a word in lower case is a name.
NAMED = re.compile(
    r"(?:(?:called|named|dubbed|termed|known as|referred to as|name) (?:an? |the )?"
    r"|(?<!\w)['\"\u2018\u201c\u201e\xab])([^\W\d_]{3,})|([^\W\d_]{3,})[®™]",
    re.IGNORECASE,
)


def reasons_to_drop(
    rows: Sequence[SyntheticDocument], real: RealText, echoes: Mapping[int, str]
) -> list[str | None]:
    """`echoes` has the reasons of the rows that copy nothing word for word."""

    def reason(number: int, row: SyntheticDocument) -> str | None:
        # A supplied corpus may name its source by title, in any column.
        made_by = "\n".join((row.text, row.generator, row.strategy, row.prompt_family))
        text = "\n".join((made_by, row.id, row.family or "", *row.source_ids))
        if real.is_title(row.title) or real.has_phrase(text):
            return "real_title"
        if real.has_run(text):
            return "real_words"
        return "real_number" if real.has_number(made_by) else echoes.get(number)

    return [reason(number, row) for number, row in enumerate(rows)]


def find_paraphrases(
    rows: Sequence[SyntheticDocument], patents: Sequence[Document], cosine: float
) -> set[int]:
    """The rows that were asked to reword a patent, and those that reword or shorten one unasked."""
    found = {
        number
        for number, row in enumerate(rows)
        if row.strategy.casefold().startswith(REWRITING_STRATEGIES)
    }
    if not rows:
        return found
    for texts in text_views([*rows, *patents]):
        vectors = word_vectors(texts)
        for numbers, _, _ in similar_pairs(vectors[: len(rows)], vectors[len(rows) :], cosine):
            found.update(numbers.tolist())
    # A new title and claim would water down an abstract that was taken.
    abstracts = [replace(row, title="", claim="") if row.abstract else row for row in rows]
    return found | {number % len(rows) for number, _ in borrowings([*rows, *abstracts], patents)}


def find_rare_words(
    rows: Sequence[SyntheticDocument],
    patents: Sequence[Document],
    taxonomy: Taxonomy,
    supplied: Sequence[bool],
) -> set[int]:
    """The rows with a word, such as a code name, that can only have come from their examples.

    Hardly any real patent has that word, and no row has it unless it was made from one of those.
    A `supplied` row may have been made from any, so it may have no rare word that is a name.
    """
    rows_with: defaultdict[str, set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for word in _distinct_words(row.text):
            rows_with[word].add(number)
    for word in _distinct_words(" ".join(f"{each.name} {each.description}" for each in taxonomy)):
        rows_with.pop(word, None)
    patents_with: defaultdict[str, set[str]] = defaultdict(set)
    for patent in patents:
        for word in rows_with.keys() & _distinct_words(whole_text(patent)):
            if len(patents_with[word]) <= MOST_PATENTS_OF_A_RARE_WORD:
                patents_with[word].add(patent.id)
    rare = {x: ids for x, ids in patents_with.items() if len(ids) <= MOST_PATENTS_OF_A_RARE_WORD}
    found = {
        number
        for word, ids in rare.items()
        if all(ids.intersection(rows[each].source_ids) for each in rows_with[word])
        for number in rows_with[word]
    }
    having = set[str]().union(*rare.values())
    names = _names([each for each in patents if each.id in having], rows) & rare.keys()
    return found | {x for word in names for x in rows_with[word] if supplied[x]}


def _distinct_words(text: str) -> set[str]:
    """A name in Chinese is made of common characters, so their pairs count too."""
    return {*word_sequence(text), *words_of(text)}


def _names(patents: Sequence[Document], rows: Sequence[Document]) -> set[str]:
    """The words that the patents write as names: in quotes, after "called", or with a capital.

    A sentence starts with a capital anyway, so there the rows must write it with one too. A word
    with a digit is a name as well.
    """
    plain, inside, first = set[str](), set[str](), set[str]()
    for sentence in (x for each in patents for x in re.split(r"[.:]\s|\n", whole_text(each))):
        spellings = re.findall(rf"[^\W_{BY_CHARACTER}]+", sentence)
        plain.update(each for each in spellings if each.isalpha() and each.islower())
        # In a heading, every word may have a capital.
        start = 1 if any(len(each) > 4 and each.islower() for each in spellings) else len(spellings)
        for position, spelling in enumerate(spellings):
            if len(spelling) > 2 and spelling.lower() != spelling.upper():
                (first if position < start else inside).add(spelling.casefold())
    first -= {x for row in rows for x in re.findall(r"[^\W\d_]+", row.text) if x.islower()}
    named = ("".join(x).casefold() for each in patents for x in NAMED.findall(whole_text(each)))
    return ((inside | first) - plain).union(named)


def without_sources(
    rows: Sequence[SyntheticDocument], real: RealText
) -> Iterator[SyntheticDocument]:
    """A row's labels are those of its examples, so it must not say which patents those were."""
    for number, row in enumerate(rows, start=1):
        parts = {row.id, *re.split(r"[\W_]+", row.id)}
        names_one = row.id in real.ids or real.has_number(row.id) or parts & set(row.source_ids)
        name = f"synthetic-{number}" if names_one else row.id
        yield replace(row, id=name, family=None, source_ids=())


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
