"""All the real patents of a project, and what `patsynth search` prints of them."""

import json
from collections.abc import Iterator

from patsynth import project
from patsynth.project.embedders import named_embedder
from patsynth.project.inputs import read_data
from patsynth.project.params import Params
from patsynth_core.documents import Document
from patsynth_core.memo import Memo
from patsynth_core.storage import load_corpus, load_documents
from patsynth_readers.inputs import ROLES
from patsynth_retrieval.lookup import nearest_patents

Hit = tuple[Document, float]

LONGEST_TITLE = 120


def real_patents(params: Params) -> list[Document]:
    """From the user's own files, since the pipeline keeps only a sample of the unlabelled ones."""
    if not params.data.is_demo:
        inputs = read_data(params.data)
        sets = [*inputs.labelled, inputs.validation, inputs.test, inputs.unlabelled]
    else:
        sets = [load_documents(project.READ / f"{role}.jsonl") for role in ROLES]
    # A corpus stays synthetic when someone hands it back as a file of patents.
    written = {row.text for path in project.CORPORA.glob("*.jsonl") for row in load_corpus(path)}
    return [each for some in sets for each in some if each.text and each.text not in written]


def find(params: Params, text: str, embedder: str | None, count: int) -> list[Hit]:
    embed = named_embedder(params, embedder or params.usual_embedder, Memo(project.memo_path()))
    return nearest_patents(text, real_patents(params), embed, count)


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
