"""Real patents with a model's labels. They train, and are never scored against."""

from collections.abc import Sequence
from dataclasses import dataclass

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.splits import Split
from patsynth_gen.labelling import Answer

MODEL_LABELLED = "model-labelled"


@dataclass(frozen=True, slots=True)
class ModelLabelled:
    """`patent` carries no labels, so that a model's can never pass for a person's."""

    patent: Document
    answer: Answer
    supplied: bool = False


def is_model_labelled(row: Document) -> bool:
    return isinstance(row, SyntheticDocument) and row.generator == MODEL_LABELLED


def training_rows(answered: Sequence[ModelLabelled], split: Split) -> list[SyntheticDocument]:
    """Those that people did not label, each naming itself and the examples that it was shown.

    An empty cell of a supplied file may be a failed answer, so it counts as "no label" only where
    people have given that answer too.
    """
    has_negatives = split.has_negatives
    return [
        SyntheticDocument(
            id=each.patent.id,
            title=each.patent.title,
            abstract=each.patent.abstract,
            claim=each.patent.claim,
            extra=each.patent.extra,
            codes=each.patent.codes,
            labels=each.answer.labels,
            generator=MODEL_LABELLED,
            strategy=MODEL_LABELLED,
            source_ids=(each.patent.id, *each.answer.shown),
        )
        for each in answered
        if not (each.answer.fault or each.patent.id in split.part_of)
        and (each.answer.labels or has_negatives or not each.supplied)
    ]
