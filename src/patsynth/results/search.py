"""All the real patents of a project, and what `patsynth search` prints of them."""

import json
from collections.abc import Iterator
from itertools import chain

from patsynth.decisions.access import current_decisions
from patsynth.decisions.current import Decisions
from patsynth.decisions.snapshots import snapshot_decisions
from patsynth.decisions.training import training_inputs
from patsynth.project import Project, paths
from patsynth.project.embedders import named_embedder
from patsynth_core.documents import Document
from patsynth_core.storage import load_corpus
from patsynth_retrieval.lookup import nearest_patents

Hit = tuple[Document, float]

LONGEST_TITLE = 120


def all_patents(decisions: Decisions) -> list[Document]:
    """All of the project's patents that have text, of which a run keeps only a sample."""
    inputs = training_inputs(decisions)
    return list(chain(*inputs.labelled, inputs.validation, inputs.test, inputs.unlabelled))


def real_patents(project: Project, decisions: Decisions | None = None) -> list[Document]:
    """All patents, by default as the run read them, less synthetic ones that were handed back."""
    corpora = (project / paths.CORPORA).glob("*.jsonl")
    written = {row.text for path in corpora for row in load_corpus(path)}
    patents = all_patents(decisions or snapshot_decisions(project))
    return [each for each in patents if each.text not in written]


def find(project: Project, text: str, embedder: str | None, count: int) -> list[Hit]:
    embed = named_embedder(project, embedder or project.params.usual_embedder, project.open_memo())
    return nearest_patents(text, real_patents(project, current_decisions(project)), embed, count)


def json_lines(hits: list[Hit]) -> Iterator[str]:
    for patent, score in hits:
        row = {"id": patent.id, "score": round(score, 4), "title": patent.title}
        more = {"abstract": patent.abstract, "labels": patent.labels}
        yield json.dumps(row | more, ensure_ascii=False)


def plain_lines(hits: list[Hit]) -> Iterator[str]:
    width = max((len(patent.id) for patent, _ in hits), default=0)
    for patent, score in hits:
        title = " ".join((patent.title or patent.text).split())[:LONGEST_TITLE]
        yield "".join(filter(str.isprintable, f"{score:7.3f}  {patent.id:{width}}  {title}"))
