"""Filters against real patents and against each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.near_copies import borrowings, repeats, similar_pairs, text_views, word_vectors
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.samples import Sample
from patsynth_readers.numbers import parse_number


def of_real_patents(samples: Sequence[Sample], context: FilterContext) -> list[str | None]:
    """Reject copies. A real patent that a sample merely resembles becomes one of its sources.

    So a reworded patent, wherever it came from, is never trained on while the original is held out.
    """
    documents = [sample.document for sample in samples]
    related = _namesakes(documents, context.split.documents)
    copied: set[int] = set()
    for row, patent, cosine in _resemblances(documents, context):
        related[row].add(patent.id)
        if cosine >= context.settings.real_copy - 1e-6:
            copied.add(row)
    for row, patent in borrowings(documents, context.split.documents):
        related[row].add(patent.id)

    reasons: list[str | None] = []
    for row, (sample, document) in enumerate(zip(samples, documents, strict=True)):
        if found := sorted(related[row].difference(document.source_ids)):
            sample.document = replace(document, source_ids=(*document.source_ids, *found))
        if row in copied:
            reasons.append("copy_of_real_patent")
        elif not context.split.may_train_on(sample.document, frozenset()):
            reasons.append("close_to_held_out_patent")
        else:
            reasons.append(None)
    return reasons


def _resemblances(
    documents: Sequence[SyntheticDocument], context: FilterContext
) -> Iterator[tuple[int, Document, float]]:
    cited = {source for document in documents for source in document.source_ids}
    real = [*context.split.documents, *(each for each in context.pool if each.id in cited)]
    lowest = min(context.settings.real_copy, context.settings.real_resemblance)
    for texts in text_views([*documents, *real]):
        vectors = word_vectors(texts)
        for pairs in similar_pairs(vectors[: len(documents)], vectors[len(documents) :], lowest):
            for row, column, cosine in zip(*(each.tolist() for each in pairs), strict=True):
                yield row, real[column], cosine


def _namesakes(documents: Sequence[SyntheticDocument], real: Sequence[Document]) -> list[set[str]]:
    """The real patents that each document names: by family, or by number in any spelling."""
    known = {patent.id for patent in real}
    named: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for patent in real:
        for key in _keys([patent.id], patent.family):
            named[key].add(patent.id)
    return [
        {
            patent
            for key in _keys({each.id} | set(each.source_ids).difference(known), each.family)
            for patent in named.get(key, ())
        }
        for each in documents
    ]


def _keys(ids: Iterable[str], family: str | None) -> Iterator[tuple[str, str]]:
    # Running numbers repeat from file to file by chance; publication numbers do not.
    yield from (("number", each.serial) for each in map(parse_number, ids) if each.is_publication)
    if family:
        yield "family", family


def of_each_other(samples: Sequence[Sample], context: FilterContext) -> list[str | None]:
    repeated = repeats([sample.document.text for sample in samples], context.settings.self_copy)
    return ["copy_of_another_sample" if flag else None for flag in repeated]
