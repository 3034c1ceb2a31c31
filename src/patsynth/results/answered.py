"""Giving sorted rows the LLM's stored answers, and correcting the other rows by them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from patsynth.decisions.llm_answers import AnswerStore, StoredAnswer, fit_correction
from patsynth.project import Project
from patsynth.results.relabelled import Relabelled
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorter import Sorter
from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.correction import Correction
from patsynth_train.model import DOCUMENTS_AT_ONCE, Model, Prediction


def is_projects_model(sorter: Sorter) -> bool:
    return bool(sorter.params and (sorter.has_decisions or Project.of_model(sorter.folder)))


def open_store(sorter: Sorter) -> AnswerStore:
    """The project's answers, unless the model has other labels than the project."""
    project = sorter.project if is_projects_model(sorter) else None
    return AnswerStore(project, sorter.decisions.history)


def training_patents(sorter: Sorter) -> int:
    return int(load_json(sorter.folder / "model.json")["about"].get("training_patents", 0))


def score_matrix(taxonomy: Taxonomy, predictions: Iterable[Prediction]) -> Floats:
    scores = (each.scores.get(label, 0) for each in predictions for label in taxonomy.ids)
    return np.fromiter(scores, dtype=np.float32).reshape(-1, len(taxonomy))


def with_answers(
    rows: Iterable[SortedRow],
    sorter: Sorter,
    deciding: Sequence[StoredAnswer],
    answer_of: Callable[[SortedRow], StoredAnswer | None],
) -> Iterator[SortedRow]:
    """Change the labels of the rows that no person decided. Scores stay the classifier's."""
    model, taxonomy, rows = sorter.model, sorter.taxonomy, iter(rows)

    def scores_of(patents: list[Document]) -> Floats:
        return score_matrix(model.taxonomy, model.stream(patents))

    # A recall target holds for the classifier's own scores, so they are not corrected.
    teaching = () if model.screening.recall else deciding
    correction = fit_correction(
        teaching, model.taxonomy, scores_of, model.embed, training_patents(sorter)
    )
    while batch := list(islice(rows, DOCUMENTS_AT_ONCE if deciding else 1)):
        corrected = _corrected(model, correction, batch) if correction else {}
        for row in batch:
            prediction = row.prediction
            labels = corrected.get(row.position, prediction.labels)
            if row.is_open and (answer := answer_of(row)):
                predicted = np.array([label in labels for label in taxonomy.ids])
                given = answer.labels(taxonomy, predicted, score_matrix(taxonomy, [prediction])[0])
                labels = tuple(compress(taxonomy.ids, given))
                row = replace(row, predicted_by=Decider.LLM)
            if labels != prediction.labels:
                row = replace(row, prediction=replace(prediction, labels=labels, off_topic=False))
            yield row


def _corrected(
    model: Model, correction: Correction, batch: Sequence[SortedRow]
) -> dict[int, tuple[str, ...]]:
    """The labels, by position, of the rows that are on topic and that no person decided."""
    if not (rows := [each for each in batch if each.is_open and not each.prediction.off_topic]):
        return {}
    thresholds = model.decision.thresholds
    if isinstance(model, Relabelled):
        columns = map(model.trained_as, model.labels)
        thresholds = np.array(
            [thresholds.mean() if at is None else thresholds[at] for at in columns]
        )
    scores = score_matrix(model.taxonomy, (each.prediction for each in rows))
    embeddings = model.embed([each.document.text for each in rows])
    given = model.taxonomy.imply_parents(correction.labels(embeddings, scores, thresholds)).tolist()
    return {
        x.position: tuple(compress(model.labels, own)) for x, own in zip(rows, given, strict=True)
    }
