"""Why the classifier gave a patent a label, for the workbook."""

from collections.abc import Sequence

import numpy as np

from patsynth.results.sorter import Sorter
from patsynth.suggest.evidence import WordEvidence, closest, query_words
from patsynth_core.documents import Document

REASONS = ("query's words", "other words", "like this patent", "its title")


class Reasons:
    """Finds a patent's words for a label, and the nearest labelled patent that has that label."""

    def __init__(self, sorter: Sorter, documents: Sequence[Document]) -> None:
        self._sorter, self._words = sorter, WordEvidence(documents)
        history, patents = sorter.decisions.history.labels, sorter.model.patents
        # A saved model has only the titles of its patents.
        whole = {each.document.id: each.document for each in sorter.decisions.table.patents}
        rows: dict[str, list[int]] = {}
        for row, patent in enumerate(patents):
            labels = history.follow(patent.labels) if sorter.has_decisions else patent.labels
            for label in labels:
                rows.setdefault(label, []).append(row)
        self._examples = {
            label: (
                [whole.get(patents[row].id, patents[row]) for row in some],
                sorter.model.topic.known[np.array(some)],
            )
            for label, some in rows.items()
        }

    def cells(self, document: Document, label_id: str) -> list[str]:
        label = self._sorter.taxonomy[label_id]
        matched = query_words(label, document)
        examples, vectors = self._examples.get(label_id, ([], None))
        words = [x for x in self._words.words_for(document, label, examples) if x not in matched]
        cells = [", ".join(matched), ", ".join(words)]
        if vectors is None:
            return cells
        [(nearest, _)] = closest(self._sorter.model.embed([document.text])[0], vectors, 1)
        return [*cells, examples[nearest].id, examples[nearest].title]
