"""The files that stages hand to one another."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import TypeAdapter

from patsynth.project import Project, paths
from patsynth.project.embedders import named_embedder, tuned_entry
from patsynth_core.documents import SyntheticDocument
from patsynth_core.embeddings import Embedder
from patsynth_core.files import replacing, write_json, write_json_lines
from patsynth_core.memo import Memo, content_key
from patsynth_core.rounds import TEST
from patsynth_core.splits import Split
from patsynth_core.storage import (
    document_row,
    load_corpus,
    load_documents,
    load_json,
    load_taxonomy,
    row_document,
    save_documents,
    save_taxonomy,
)
from patsynth_experiment.experiment import Experiment, Prepared
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.results import Result
from patsynth_experiment.runs import TrainingRun
from patsynth_gen.describing import LabelText
from patsynth_gen.engines import MemoisedEngine, Usage
from patsynth_gen.samples import Sample

Record = TypeVar("Record")


def open_experiment(project: Project) -> Experiment:
    return Experiment(project.params, ProjectStore(project), project.open_memo())


class ProjectStore:
    """Reads the earlier stages' files for an experiment."""

    def __init__(self, project: Project) -> None:
        self._project, self.prompts = project, project / paths.PROMPTS
        self.tuned_models, self.tuned_embedders = project.tuned_models, project / paths.EMBEDDERS

    def prepared(self, *, with_test_labels: bool = False) -> Prepared:
        answers = load_json(self._project / paths.ANSWERS) if with_test_labels else {}
        by_id = {
            each.id: replace(each, labels=tuple(answers.get(each.id, each.labels)))
            for each in load_documents(self._project / paths.SPLIT / "documents.jsonl")
        }
        plan = load_json(self._project / paths.SPLIT / "plan.json")
        real = {ratio: [by_id[each] for each in ids] for ratio, ids in plan.pop("ratios").items()}
        return Prepared(
            load_taxonomy(self._project / paths.SPLIT / "labels.json"),
            Split(documents=list(by_id.values()), **plan),
            real,
            load_documents(self._project / paths.SPLIT / "unlabelled.jsonl"),
            load_documents(self._project / paths.SPLIT / "former_pool.jsonl"),
        )

    def corpus(self, generator: str) -> list[SyntheticDocument]:
        return load_corpus(self._project / paths.corpus(generator))

    def samples(self, generator: str) -> list[SyntheticDocument]:
        with (self._project / paths.RAW / f"{generator}.jsonl").open(encoding="utf-8") as file:
            rows = [json.loads(line) for line in file]
        for row in rows:
            del row["rejected"], row["reply"]
        return [each for each in map(row_document, rows) if isinstance(each, SyntheticDocument)]

    def label_texts(self, use: str) -> list[LabelText]:
        return _load_records(self._project / paths.LLM_TEXTS[use], LabelText)

    def model_labels(self) -> list[ModelLabelled]:
        return _load_records(self._project / paths.MODEL_LABELS, ModelLabelled)

    def answers(self) -> list[ModelLabelled]:
        return _load_records(self._project / paths.LLM_ANSWERS, ModelLabelled)

    @contextmanager
    def metered(self, generator: str, engine: MemoisedEngine) -> Iterator[None]:
        path = self._project / paths.SPENT
        spent = load_json(path) if path.exists() else {}
        engine.usage = Usage(**spent.get(generator, {}))
        yield
        counted = ("requests", "prompt_tokens", "completion_tokens", "cost")
        spent[generator] = {name: getattr(engine.usage, name) for name in counted}
        write_json(path, spent)

    def result(self, run: TrainingRun) -> Result | None:
        path = self._project / paths.CELLS / run.classifier / _result_file(run)
        return Result.of(run, [dict(np.load(path))]) if path.exists() else None

    def embedder(self, name: str, memo: Memo) -> Embedder | None:
        return named_embedder(self._project, name, memo)

    def is_tuned(self, embedder: str) -> bool:
        return bool(tuned_entry(self._project, embedder))


def failed_requests(project: Project) -> int:
    """How many requests of the latest llm stage failed."""
    path = project / paths.LLM_FAILURES
    return int(load_json(path)) if path.exists() else 0


def save_records(path: Path, records: Iterable[LabelText | ModelLabelled]) -> None:
    write_json(path, list(map(asdict, records)))


def _load_records(path: Path, kind: type[Record]) -> list[Record]:
    if not path.exists():
        return []
    return list(map(TypeAdapter(kind).validate_python, load_json(path)))


def save_prepared(project: Project, prepared: Prepared) -> None:
    """The test labels go to a file of their own, which the stages that choose do not read."""
    split = prepared.split
    answers = {document.id: document.labels for document in split.part(TEST)}
    write_json(project / paths.ANSWERS, answers)
    blind = (replace(each, labels=()) if each.id in answers else each for each in split.documents)
    save_documents(project / paths.SPLIT / "documents.jsonl", blind)
    save_documents(project / paths.SPLIT / "unlabelled.jsonl", prepared.pool)
    save_documents(project / paths.SPLIT / "former_pool.jsonl", prepared.former_pool)
    save_taxonomy(project / paths.SPLIT / "labels.json", prepared.taxonomy)
    ratios = {ratio: [each.id for each in real] for ratio, real in prepared.real.items()}
    plan = {each.name: getattr(split, each.name) for each in fields(split)[1:]}
    write_json(project / paths.SPLIT / "plan.json", plan | {"ratios": ratios})


def save_samples(project: Project, generator: str, samples: Iterable[Sample]) -> None:
    raw = (
        document_row(sample.document) | {"rejected": sample.rejection, "reply": sample.reply}
        for sample in samples
    )
    write_json_lines(project / paths.RAW / f"{generator}.jsonl", raw)


def save_results(project: Project, classifier: str, results: Iterable[Result]) -> None:
    with replacing(project / paths.CELLS / classifier) as draft:
        draft.mkdir()
        for each in results:
            np.savez_compressed(draft / _result_file(each.run), allow_pickle=False, **each.arrays())


def _result_file(run: TrainingRun) -> Path:
    return Path(f"{run.name}-{content_key(run.place)[:12]}.npz")
