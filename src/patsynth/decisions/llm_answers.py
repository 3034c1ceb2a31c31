"""The LLM's answers by patent, kept apart from people's decisions, and which of them decide."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from patsynth.decisions import log
from patsynth.decisions.history import History
from patsynth.patents.table import PatentTable
from patsynth.project import Project, paths
from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.errors import InputError
from patsynth_core.files import file_digest
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_core.storage import document_row, load_json, row_document
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.correction import MOST_ROWS, Blend, Correction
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
    `blend` joins it with the classifier's probabilities.
    """

    patent: Document
    answer: Answer
    was_asked: bool
    model: str
    asker: str
    meanings: Mapping[str, set[str]]
    blend: Blend = field(default_factory=Blend)

    def given(self, taxonomy: Taxonomy) -> tuple[str, ...]:
        return taxonomy.with_ancestors(x for x in self.answer.labels if x in taxonomy.column)

    def row(self, taxonomy: Taxonomy) -> Floats:
        """1 for yes and 0 for no, and NaN for a label that is newer than the answer."""
        given = self.given(taxonomy)
        return np.array(
            [x in given or (0 if x in self.meanings else np.nan) for x in taxonomy.ids],
            dtype=np.float32,
        )

    def labels(self, taxonomy: Taxonomy, predicted: Bools, scores: Floats) -> Bools:
        """Blend it with the classifier's scores. Newer labels stay as they were `predicted`."""
        said = self.row(taxonomy)
        given = np.where(np.isnan(said), predicted, self.blend.gives(said == 1, scores))
        return taxonomy.imply_parents(given)


class AnswerStore:
    """A file that only grows, with a line for each batch of answers and for each verdict.

    Without a `project`, it is kept in memory. `verdicts` says by model whether asking it `hurts`,
    whether it `beats` the classifier on people's labels, and how to `blend` the two. `texts` has
    the descriptions and queries that an LLM wrote, by today's label and a digest of the request.
    """

    def __init__(self, project: Project | None, history: History) -> None:
        self._project, self.history = project, history
        self._path = project and project.original / FILE
        self.answers: list[StoredAnswer] = []
        self.verdicts: dict[str, dict[str, Any]] = {}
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
                label = self.history.labels.renamed.get(text["label"], text["label"])
                self.texts[label, asker] = self.texts[text["label"], asker] = LabelText(**text)
            return
        follow = cache(lambda labels: self.history.labels.follow(labels, line["entry"]))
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
        line = {"format": FORMAT, "entry": len(self.history.entries), **content}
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

    def add_verdict(self, model: str, hurts: bool, beats: bool, blend: Blend) -> None:
        verdict = {"hurts": hurts, "beats": beats, "blend": asdict(blend)}
        if self.verdicts.get(model) != verdict:
            self._append(model=model, verdict=verdict)

    def hurts(self, model: str) -> bool:
        return bool(self.verdicts.get(model, {}).get("hurts"))

    def beats(self, model: str) -> bool:
        return bool(self.verdicts.get(model, {}).get("beats"))

    def deciding(self) -> list[StoredAnswer]:
        """The answers that may decide a patent. Of two for one patent, the later in the list does.

        An answer that was once shown to hurt stays out, also if its model does better later.
        """
        trusted = [
            replace(each, blend=Blend(**self.verdicts.get(each.model, {}).get("blend", {})))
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
        follow = cache(self.history.labels.follow)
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


def fit_correction(
    deciding: Sequence[StoredAnswer],
    taxonomy: Taxonomy,
    scores_of: Callable[[list[Document]], Floats],
    embed: Embed,
    labelled: int,
) -> Correction | None:
    """What the answers to `--ask` teach a classifier that learned from `labelled` patents."""
    asked = list({patent_key(each.patent): each for each in deciding if each.was_asked}.values())
    if not asked:
        return None
    step = len(asked) // (MOST_ROWS + 1) + 1
    patents, said = [x.patent for x in asked[::step]], (x.row(taxonomy) for x in asked[::step])
    embeddings = embed([each.text for each in patents])
    return Correction.fit(embeddings, scores_of(patents), dict(enumerate(said)), labelled / step)


def store_size(project: Project) -> int:
    """What changes whenever an answer or a verdict is added."""
    return path.stat().st_size if (path := project.original / FILE).exists() else 0
