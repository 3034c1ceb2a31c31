"""Giving sorted rows the LLM's stored answers, and correcting the other rows by them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from patsynth.decisions.llm_answers import AnswerStore, StoredAnswer, by_family, patent_key
from patsynth.project import Project
from patsynth.results.relabelled import Relabelled
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorter import Sorter
from patsynth_core.arrays import Floats
from patsynth_core.storage import load_json
from patsynth_experiment.correction import MOST_ROWS, Correction
from patsynth_train.model import DOCUMENTS_AT_ONCE, Model, Prediction


def is_projects_model(sorter: Sorter) -> bool:
    return bool(sorter.params and (sorter.has_decisions or Project.of_model(sorter.folder)))


def open_store(sorter: Sorter) -> AnswerStore:
    """The project's answers, unless the model has other labels than the project."""
    project = sorter.project if is_projects_model(sorter) else None
    return AnswerStore(project, sorter.decisions.history)


def training_patents(sorter: Sorter) -> int:
    return int(load_json(sorter.folder / "model.json")["about"].get("training_patents", 0))


def score_matrix(model: Model, predictions: Iterable[Prediction]) -> Floats:
    rows = [[each.scores[label] for label in model.labels] for each in predictions]
    return np.array(rows, dtype=np.float32).reshape(len(rows), len(model.labels))


def with_answers(
    rows: Iterable[SortedRow], sorter: Sorter, patents: Sequence[int], store: AnswerStore
) -> Iterator[SortedRow]:
    """`patents` has each position's row in the table. Scores stay the classifier's."""
    table, deciding, rows = sorter.decisions.table, store.deciding(), iter(rows)
    answers, correction = by_family(deciding, table), _correction(sorter, deciding)
    while batch := list(islice(rows, DOCUMENTS_AT_ONCE if deciding else 1)):
        corrected = _corrected(sorter.model, correction, batch) if correction else {}
        for row in batch:
            prediction, answer = row.prediction, answers.get(table.family[patents[row.position]])
            labels = corrected.get(row.position, prediction.labels)
            if answer and row.decision is None and prediction.scores:
                labels = answer.labels(sorter.taxonomy, labels)
                row = replace(row, predicted_by=Decider.LLM)
            if labels != prediction.labels:
                row = replace(row, prediction=replace(prediction, labels=labels, off_topic=False))
            yield row


def _correction(sorter: Sorter, deciding: Sequence[StoredAnswer]) -> Correction | None:
    """A recall target holds for the classifier's own scores, so they are not corrected."""
    model = sorter.model
    asked = list({patent_key(each.patent): each for each in deciding if each.was_asked}.values())
    asked = [x for x in asked[:: len(asked) // (MOST_ROWS + 1) + 1] if model.can_read(x.patent)]
    if model.screening.recall or not asked:
        return None
    scores = score_matrix(model, model.stream(each.patent for each in asked))
    said = dict(enumerate(each.row(model.taxonomy) for each in asked))
    embeddings = model.embed([each.patent.text for each in asked])
    return Correction.fit(embeddings, scores, said, training_patents(sorter))


def _corrected(
    model: Model, correction: Correction, batch: Sequence[SortedRow]
) -> dict[int, tuple[str, ...]]:
    """The labels, by position, of the rows that are on topic and that no person decided."""
    rows = [
        x
        for x in batch
        if x.decision is None and x.prediction.scores and not x.prediction.off_topic
    ]
    if not rows:
        return {}
    thresholds = model.decision.thresholds
    if isinstance(model, Relabelled):
        columns = map(model.trained_as, model.labels)
        thresholds = np.array(
            [thresholds.mean() if at is None else thresholds[at] for at in columns]
        )
    scores = score_matrix(model, (each.prediction for each in rows))
    embeddings = model.embed([each.document.text for each in rows])
    given = model.taxonomy.imply_parents(correction.labels(embeddings, scores, thresholds)).tolist()
    return {
        x.position: tuple(compress(model.labels, own)) for x, own in zip(rows, given, strict=True)
    }
