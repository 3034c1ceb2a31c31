"""Read patents, load a model, predict, and compare two sets of predictions."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from patsynth import project
from patsynth.project.decisions.following import as_of_today
from patsynth.project.params import read_settings
from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.near_copies import family_groups
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_eval import significance
from patsynth_eval.significance import Comparison
from patsynth_readers import read_file, read_taxonomy
from patsynth_train import saving
from patsynth_train.model import Evidence, Model, Prediction

__all__ = [
    "Comparison",
    "Document",
    "Evidence",
    "Model",
    "PatsynthError",
    "Prediction",
    "compare",
    "load_model",
    "read_documents",
]


def read_documents(
    source: str | PathLike[str],
    *,
    labels: str | PathLike[str] | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    labels_from_codes: str | None = None,
) -> list[Document]:
    """The patents in a file or a Hugging Face dataset, as `patsynth read` understands them."""
    settings = read_settings(columns=columns, sheet=sheet, labels_from_codes=labels_from_codes)
    taxonomy = read_taxonomy(fspath(labels)) if labels else None
    return read_file(fspath(source), settings, taxonomy).documents


def load_model(folder: str | PathLike[str] = project.MODEL) -> Model:
    return as_of_today(saving.load_model(Path(folder)), Path(folder))


def compare(
    documents: Sequence[Document], baseline: Iterable[Prediction], candidate: Iterable[Prediction]
) -> Comparison:
    """The micro F1 of `candidate` minus that of `baseline`, against the documents' own labels.

    Predictions are matched to documents by id. The interval is a paired bootstrap over families.
    """
    if not documents or len({each.id for each in documents}) < len(documents):
        raise InputError("compare needs at least one document, and a different id for each.")
    sets = [
        [document.labels for document in documents],
        _labels_by_document(documents, baseline, "baseline"),
        _labels_by_document(documents, candidate, "candidate"),
    ]
    ids = sorted({label for rows in sets for labels in rows for label in labels})
    taxonomy = Taxonomy(Label(label, label) for label in ids)

    def matrix(rows: Sequence[tuple[str, ...]]) -> Bools:
        return taxonomy.matrix([Document(id="", labels=labels) for labels in rows])

    truth, before, after = map(matrix, sets)
    return significance.compare(
        truth, before[np.newaxis], after[np.newaxis], family_groups(documents)
    )


def _labels_by_document(
    documents: Sequence[Document], predictions: Iterable[Prediction], name: str
) -> list[tuple[str, ...]]:
    by_id = {prediction.id: prediction.labels for prediction in predictions}
    if missing := [document.id for document in documents if document.id not in by_id]:
        raise InputError(
            f"The {name} has no prediction for {len(missing)} of the documents, such as "
            f"{missing[0]!r}. Predict the same documents with both."
        )
    return [by_id[document.id] for document in documents]
