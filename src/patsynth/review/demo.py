"""The demo project in the page. Its decisions are practice, and have a log of their own."""

from patsynth import project
from patsynth.project.decisions.log import Decision, Edit, Entry, Mention
from patsynth.review.patents import Patents
from patsynth_core.documents import Document, Picked
from patsynth_core.storage import load_documents
from patsynth_readers.demo.labels import demo_taxonomy
from patsynth_readers.merging import merge
from patsynth_readers.settings import DataSettings

PRACTICE_LOG = project.DECISIONS / "practice.jsonl"


def demo_patents(data: DataSettings) -> tuple[Patents, Entry]:
    """The patents, and an entry with the taxonomy and the labels that the demo brings."""
    labelled, pool = _documents(data)
    records = [Mention(each, True).record(at) for at, each in enumerate([*labelled, *pool])]
    entry = Entry(
        edits=[Edit("put", label.id, label) for label in demo_taxonomy()],
        decisions=[
            Decision(
                patent=Mention(x, True), labels=x.labels, picked=Picked.SUPPLIED, source="demo"
            )
            for x in labelled
        ],
    )
    return Patents(merge([records], ["documents"])), entry


def _documents(data: DataSettings) -> tuple[list[Document], list[Document]]:
    labelled, pool = (project.READ / f"{role}.jsonl" for role in ("documents", "unlabelled"))
    if labelled.exists() and pool.exists():
        return load_documents(labelled), load_documents(pool)
    from patsynth_readers.demo.corpus import demo_corpus

    corpus = demo_corpus(data.demo)
    return corpus.train, corpus.unlabelled
