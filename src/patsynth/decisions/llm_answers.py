"""The LLM's answers by patent, kept apart from people's decisions, and which of them decide."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from patsynth.decisions import log
from patsynth.decisions.history import History
from patsynth.patents.table import PatentTable
from patsynth.project import Project, paths
from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.files import file_digest
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_core.storage import document_row, load_json, row_document
from patsynth_core.taxonomy import Taxonomy
from patsynth_gen.describing import LabelText
from patsynth_gen.labelling import Answer

FILE, FORMAT = Path("data/llm_answers/answers.jsonl"), 1


def patent_key(patent: Document) -> str:
    return content_key(patent.title, patent.abstract or patent.claim)


@dataclass(frozen=True, slots=True)
class StoredAnswer:
    """An answer in today's labels. It `was_asked` for by `predict --ask`, and not by a run.

    `asker` is a digest of the model and its instructions. `meanings` has the labels that it could
    choose from, each with digests of the descriptions that it and those merged into it had.
    """

    patent: Document
    answer: Answer
    was_asked: bool
    model: str
    asker: str
    meanings: Mapping[str, set[str]]

    def row(self, taxonomy: Taxonomy) -> Floats:
        """1 for yes and 0 for no, and NaN for a label that is newer than the answer."""
        given = taxonomy.with_ancestors(x for x in self.answer.labels if x in taxonomy.column)
        return np.array(
            [x in given or (0 if x in self.meanings else np.nan) for x in taxonomy.ids],
            dtype=np.float32,
        )

    def labels(self, taxonomy: Taxonomy, predicted: Sequence[str]) -> tuple[str, ...]:
        """Its labels, and those of the `predicted` ones that are newer than it."""
        labels = (*self.answer.labels, *(x for x in predicted if x not in self.meanings))
        return taxonomy.with_ancestors(x for x in labels if x in taxonomy.column)


class AnswerStore:
    """A file that only grows, with a line for each batch of answers and for each verdict.

    Without a `project`, it is kept in memory. `verdicts` says by model whether asking it `hurts`,
    and whether it `beats` the classifier on people's labels. `texts` has the descriptions and
    queries that an LLM wrote, by today's label and a digest of the request.
    """

    def __init__(self, project: Project | None, history: History) -> None:
        self._project, self._history = project, history
        self._path = project and project.original / FILE
        self.answers: list[StoredAnswer] = []
        self.verdicts: dict[str, dict[str, bool]] = {}
        self.texts: dict[tuple[str, str], LabelText] = {}
        self._distrusted: dict[str, int] = {}
        if self._path and self._path.exists():
            with self._path.open("rb") as file:
                for number, line in enumerate(file, start=1):
                    try:
                        self._take(json.loads(line))
                    except (ValueError, LookupError, TypeError):
                        note(f"Warning: line {number} of {FILE} is damaged, and is left out.")

    def _take(self, line: dict[str, Any]) -> None:
        if line["format"] > FORMAT:
            raise InputError(f"{FILE} was written by a newer patsynth: upgrade patsynth.")
        if "verdict" in line:
            self.verdicts[line["model"]] = line["verdict"]
            if line["verdict"]["hurts"]:
                self._distrusted[line["model"]] = len(self.answers)
            return
        if "texts" in line:
            for asker, text in line["texts"]:
                label = self._history.labels.renamed.get(text["label"], text["label"])
                self.texts[label, asker] = self.texts[text["label"], asker] = LabelText(**text)
            return
        follow = cache(lambda labels: self._history.labels.follow(labels, line["entry"]))
        meanings: dict[str, set[str]] = {}
        for label, meaning in line["meanings"].items():
            for heir in follow((label,)):
                meanings.setdefault(heir, set()).add(meaning)
        about = line["was_asked"], line["model"], line["asker"], meanings
        for patent, said in line["answers"]:
            lists = {"labels": follow(tuple(said["labels"])), "shown": tuple(said["shown"])}
            self.answers.append(
                StoredAnswer(row_document(dict(patent)), Answer(**said | lists), *about)
            )

    def _append(self, **content: object) -> None:
        line = {"format": FORMAT, "entry": len(self._history.entries), **content}
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._path.with_name("lock")):
                log.append(self._path, f"{json.dumps(line)}\n".encode())
        self._take(line)

    def add(self, answers: Sequence[tuple[Document, Answer]], **about: object) -> None:
        """Keep answers. `about` has the other fields of a `StoredAnswer`."""
        if rows := [(document_row(replace(x, labels=())), asdict(y)) for x, y in answers]:
            self._append(**about, answers=rows)

    def add_texts(self, texts: Sequence[tuple[str, LabelText]]) -> None:
        if texts:
            self._append(texts=[(asker, asdict(each)) for asker, each in texts])

    def add_verdict(self, model: str, *, hurts: bool, beats: bool) -> None:
        if self.verdicts.get(model) != (verdict := {"hurts": hurts, "beats": beats}):
            self._append(model=model, verdict=verdict)

    def hurts(self, model: str) -> bool:
        return self.verdicts.get(model, {}).get("hurts", False)

    def beats(self, model: str) -> bool:
        return self.verdicts.get(model, {}).get("beats", False)

    def deciding(self) -> list[StoredAnswer]:
        """The answers that may decide a patent. Of two for one patent, the later in the list does.

        An answer that was once shown to hurt stays out, also if its model does better later.
        """
        trusted = [
            each
            for number, each in enumerate(self.answers)
            if number >= self._distrusted.get(each.model, 0)
            and not self.hurts(each.model)
            and (each.was_asked or self.beats(each.model))
        ]
        return [*self._supplied(), *sorted(trusted, key=lambda each: each.was_asked)]

    def _supplied(self) -> list[StoredAnswer]:
        """The last run's model labels from a file, if they beat the classifier."""
        project = self._project
        if not (self.verdicts and project and self.beats(name := supplied_name(project))):
            return []
        follow = cache(self._history.labels.follow)
        known = follow(tuple(x["id"] for x in load_json(project / paths.SPLIT / "labels.json")))
        about = False, name, "", {label: set[str]() for label in known}
        return [
            StoredAnswer(row_document(each["patent"]), Answer(labels=follow(labels)), *about)
            for each in load_json(project / paths.MODEL_LABELS)
            if each["supplied"] and (labels := tuple(each["answer"]["labels"]))
        ]


def supplied_name(project: Project) -> str:
    """What the verdict on supplied labels is kept under, since their model has no name."""
    path = project / paths.MODEL_LABELS
    return f"supplied {file_digest(path)}" if path.exists() else ""


def by_family(answers: Sequence[StoredAnswer], table: PatentTable) -> dict[int, StoredAnswer]:
    """For each family in the table, the last of the answers for any of its members."""
    numbers = {patent_key(each.patent): number for number, each in enumerate(answers)}
    latest: dict[int, int] = {}
    for family, patent in zip(table.family.tolist(), table.patents, strict=True) if answers else ():
        for document in {patent.document, *(record.document for _, record in patent.mentions)}:
            if (number := numbers.get(patent_key(document))) is not None:
                latest[family] = max(number, latest.get(family, 0))
    return {family: answers[number] for family, number in latest.items()}


def store_size(project: Project) -> int:
    """What changes whenever an answer or a verdict is added."""
    return path.stat().st_size if (path := project.original / FILE).exists() else 0
