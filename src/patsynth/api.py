"""Open a project, read patents, load a model, predict, and compare two sets of predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from patsynth import project
from patsynth.decisions.access import log_file_changes
from patsynth.decisions.import_rules import ImportOptions
from patsynth.decisions.imports import add_file
from patsynth.decisions.log import login_name
from patsynth.project import paths
from patsynth.project.migration.upgrade import upgrade_project
from patsynth.project.params import read_settings
from patsynth.results.relabelled import as_of_today
from patsynth.results.sorter import open_sorter
from patsynth.results.sorting import Sorting
from patsynth.results.status import Status, project_status
from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.near_copies import family_groups
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_eval import significance
from patsynth_eval.significance import Comparison
from patsynth_readers import read_file, read_taxonomy
from patsynth_readers.in_memory import Patents, as_rows
from patsynth_train import saving
from patsynth_train.model import Evidence, Model, Prediction

__all__ = [
    "Comparison",
    "Document",
    "Evidence",
    "Model",
    "PatsynthError",
    "Prediction",
    "Project",
    "SortedPatent",
    "Status",
    "compare",
    "load_model",
    "read_documents",
]


@dataclass(frozen=True, kw_only=True)
class SortedPatent:
    """A patent's labels as a sorted sheet has them: a person's, an LLM's or the classifier's."""

    id: str
    labels: tuple[str, ...]
    decided_by: str
    status: str
    prediction: Prediction


class Project:
    """A project that `patsynth init` made. Its methods do what the commands of their names do."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self._project = project.Project(self.folder)
        self._project.params  # noqa: B018  It says if this is no project.

    def predict(
        self,
        patents: str | PathLike[str] | Patents,
        *,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
    ) -> list[SortedPatent]:
        """Sort the patents of a file, or a list of documents, texts or dicts, or a DataFrame."""
        sorter = open_sorter(self._project, self.folder / paths.MODEL)
        if isinstance(patents, str | PathLike):
            rows = sorter.open_rows(fspath(patents), columns, sheet)
        else:
            rows = as_rows(patents, read_settings(columns=columns))
        return [
            SortedPatent(
                id=each.prediction.id,
                labels=each.labels,
                decided_by=str(each.decided_by),
                status=each.status,
                prediction=each.prediction,
            )
            for each in Sorting(rows, sorter).answered()
        ]

    def add(
        self,
        source: str | PathLike[str],
        *,
        unlabelled: bool = False,
        withdraw: bool = False,
        overwrite: bool = False,
        random: bool = False,
        by: str | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
    ) -> str:
        """Import a file, and return what `patsynth add` would print."""
        lines = upgrade_project(self._project, lambda: log_file_changes(self._project))
        settings = read_settings(columns=columns, sheet=sheet)
        options = ImportOptions(
            by=by or login_name(), withdraw=withdraw, overwrite=overwrite, random=random
        )
        lines += add_file(self._project, fspath(source), settings, options, unlabelled=unlabelled)
        return "\n".join(lines)

    def status(self) -> Status:
        return project_status(self._project)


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


def load_model(folder: str | PathLike[str] = paths.MODEL) -> Model:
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
