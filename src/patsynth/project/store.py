"""The files that stages hand to one another."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import TypeAdapter

from patsynth import project
from patsynth.project.decisions.snapshots import snapshot_vocabulary
from patsynth.project.embedders import named_embedder, tuned_entry
from patsynth.project.params import Params
from patsynth.project.searching import real_patents
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embedder
from patsynth_core.files import replacing, write_json, write_json_lines
from patsynth_core.memo import Memo, content_key
from patsynth_core.progress import note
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
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.consulting import sort_supplied
from patsynth_experiment.experiment import Experiment, Prepared
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.selection import Result
from patsynth_gen.describing import Description
from patsynth_gen.engines import MemoisedEngine, Usage
from patsynth_gen.samples import Sample
from patsynth_readers import read_taxonomy
from patsynth_readers.demo.recorded import is_recorded, located
from patsynth_readers.model_labels import read_model_labels

Record = TypeVar("Record")


def open_experiment(params: Params) -> Experiment:
    return Experiment(params, ProjectStore(params), Memo(project.memo_path()))


class ProjectStore:
    def __init__(self, params: Params) -> None:
        self._params, self.prompts = params, project.PROMPTS
        self.tuned_models, self.tuned_embedders = project.remembered_models(), project.EMBEDDERS

    def prepared(self, *, with_test_labels: bool = False) -> Prepared:
        answers = load_json(project.ANSWERS) if with_test_labels else {}
        by_id = {
            each.id: replace(each, labels=tuple(answers.get(each.id, each.labels)))
            for each in load_documents(project.SPLIT / "documents.jsonl")
        }
        plan = load_json(project.SPLIT / "plan.json")
        real = {ratio: [by_id[each] for each in ids] for ratio, ids in plan.pop("ratios").items()}
        return Prepared(
            load_taxonomy(project.SPLIT / "labels.json"),
            Split(documents=list(by_id.values()), **plan),
            real,
            load_documents(project.SPLIT / "unlabelled.jsonl"),
            load_documents(project.SPLIT / "former_pool.jsonl"),
        )

    def corpus(self, generator: str) -> list[SyntheticDocument]:
        return load_corpus(project.corpus_path(generator))

    def samples(self, generator: str) -> list[SyntheticDocument]:
        with (project.RAW / f"{generator}.jsonl").open(encoding="utf-8") as file:
            rows = [json.loads(line) for line in file]
        for row in rows:
            del row["rejected"], row["reply"]
        return [each for each in map(row_document, rows) if isinstance(each, SyntheticDocument)]

    def descriptions(self) -> list[Description]:
        return _load_records(project.LLM_DESCRIPTIONS, Description)

    def model_labels(self) -> list[ModelLabelled]:
        return _load_records(project.MODEL_LABELS, ModelLabelled)

    def answers(self) -> list[ModelLabelled]:
        return _load_records(project.LLM_ANSWERS, ModelLabelled)

    @contextmanager
    def metered(self, generator: str, engine: MemoisedEngine) -> Iterator[None]:
        spent = load_json(project.SPENT) if project.SPENT.exists() else {}
        engine.usage = Usage(**spent.get(generator, {}))
        yield
        counted = ("requests", "prompt_tokens", "completion_tokens", "cost")
        spent[generator] = {name: getattr(engine.usage, name) for name in counted}
        write_json(project.SPENT, spent)

    def result(self, run: TrainingRun) -> Result | None:
        path = project.CELLS / run.classifier / _result_file(run)
        return Result.of(run, [dict(np.load(path))]) if path.exists() else None

    def real_patents(self) -> list[Document]:
        return real_patents(self._params)

    def embedder(self, name: str, memo: Memo) -> Embedder | None:
        return named_embedder(self._params, name, memo)

    def is_tuned(self, embedder: str) -> bool:
        return bool(tuned_entry(embedder))


def save_records(path: Path, records: Iterable[Description | ModelLabelled]) -> None:
    write_json(path, list(map(asdict, records)))


def _load_records(path: Path, kind: type[Record]) -> list[Record]:
    if not path.exists():
        return []
    return list(map(TypeAdapter(kind).validate_python, load_json(path)))


def supplied_model_labels(params: Params, experiment: Experiment) -> list[ModelLabelled]:
    if not (source := params.llm.model_labelled):
        return []
    labels, known = snapshot_vocabulary(experiment.prepared.taxonomy), real_patents(params)
    patents, warnings = read_model_labels(
        located(source), params.data.read, labels.spellings, known
    )
    # The recorded labels cover the whole demo, of which `data.demo` may take a part.
    for warning in () if is_recorded(source) else warnings:
        note(f"Warning: {warning}")
    return sort_supplied(experiment, labels.updated(patents))


def supplied_descriptions(params: Params, taxonomy: Taxonomy) -> list[Description]:
    if not (source := params.llm.described):
        return []
    known = snapshot_vocabulary(taxonomy)
    return [
        Description(label=label, text=each.description)
        for each in read_taxonomy(located(source))
        for label in known.given_now((each.id,))
        if each.description and label in taxonomy.column
    ]


def save_prepared(prepared: Prepared) -> None:
    """The test labels go to a file of their own, which the stages that choose do not read."""
    split = prepared.split
    answers = {document.id: document.labels for document in split.part(TEST)}
    write_json(project.ANSWERS, answers)
    blind = (replace(each, labels=()) if each.id in answers else each for each in split.documents)
    save_documents(project.SPLIT / "documents.jsonl", blind)
    save_documents(project.SPLIT / "unlabelled.jsonl", prepared.pool)
    save_documents(project.SPLIT / "former_pool.jsonl", prepared.former_pool)
    save_taxonomy(project.SPLIT / "labels.json", prepared.taxonomy)
    ratios = {ratio: [each.id for each in real] for ratio, real in prepared.real.items()}
    plan = {each.name: getattr(split, each.name) for each in fields(split)[1:]}
    write_json(project.SPLIT / "plan.json", plan | {"ratios": ratios})


def save_samples(generator: str, samples: Iterable[Sample]) -> None:
    raw = (
        document_row(sample.document) | {"rejected": sample.rejection, "reply": sample.reply}
        for sample in samples
    )
    write_json_lines(project.RAW / f"{generator}.jsonl", raw)


def save_results(classifier: str, results: Iterable[Result]) -> None:
    with replacing(project.CELLS / classifier) as draft:
        draft.mkdir()
        for each in results:
            np.savez_compressed(draft / _result_file(each.run), allow_pickle=False, **each.arrays())


def _result_file(run: TrainingRun) -> Path:
    return Path(f"{run.name}-{content_key(run.place)[:12]}.npz")
