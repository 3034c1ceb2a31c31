"""The demo's patents and labels. Decisions on them are practice, and have a log of their own."""

from dataclasses import replace

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.log import Decision, Edit, Entry
from patsynth.patents.table import PatentRef, PatentTable
from patsynth.project import Project, paths
from patsynth_core.documents import Picked
from patsynth_core.storage import load_documents
from patsynth_readers.demo.corpus import demo_corpus
from patsynth_readers.demo.labels import demo_taxonomy
from patsynth_readers.inputs import ROLES
from patsynth_readers.records import Record


def demo_decisions(project: Project) -> Decisions:
    """The labels that the demo brings, without the practice log."""
    files = [project / paths.READ / f"{role}.jsonl" for role in ROLES]
    if all(each.exists() for each in files):
        sets = list(map(load_documents, files))
    else:
        inputs = demo_corpus(project.params.data.demo)
        sets = [inputs.test, inputs.validation, *inputs.labelled, inputs.unlabelled]
    by_role, table = dict(zip(ROLES, sets, strict=True)), PatentTable()
    for role, documents in by_role.items():
        table.join([Record(at, each, True) for at, each in enumerate(documents)], role)
    decisions = [
        Decision(
            patent=PatentRef(replace(each, labels=()), True),
            labels=each.labels,
            picked=Picked.SUPPLIED,
            source="demo",
        )
        for each in by_role["documents"]
    ]
    edits = [Edit("put", label.id, label) for label in demo_taxonomy()]
    return Decisions(table, History([Entry(time="", edits=edits, decisions=decisions)]))
