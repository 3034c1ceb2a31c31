"""The labels with their counts, and the decisions as a plain sheet."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAML

from patsynth import project
from patsynth.project.decisions.history import History, Logged
from patsynth.project.decisions.log import Decision, Edit, Entry, Labels, Mention, read_log
from patsynth.project.outputs import safe_output
from patsynth.project.sheets import SHEET_WRITERS
from patsynth.project.tools import git
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.storage import load_documents
from patsynth_readers.demo.labels import demo_taxonomy
from patsynth_readers.phrases import counted

HEADER = ("id", "title", "abstract", "claim", "family", "labels", "decided", "picked", "source")


def label_lines(history: History) -> Iterator[str]:
    """Parents before their children. A parent's count includes theirs."""
    if not history.labels.by_id:
        history = _demo_history()
    standing, taxonomy = history.standing, history.taxonomy()
    counts = Counter(x for each in standing for x in history.labels.closed(each.labels or ()))
    unasked = Counter(x for each in standing for x in history.unasked(each))
    lineage = {x: [*reversed(history.labels.above(x)), x] for x in taxonomy.ids}
    yield "Patents  Label"
    for each in sorted(lineage, key=lambda x: [taxonomy.column[one] for one in lineage[x]]):
        name = taxonomy[each].name
        title = each if each == name or each.endswith(f"> {name}") else f"{each}  {name}"
        remark = f"  (not asked of {unasked[each]:,} earlier decisions)" if unasked[each] else ""
        yield f"{counts[each]:7,}  {'  ' * (len(lineage[each]) - 1)}{title}{remark}"
    none = sum(not each.labels for each in standing)
    yield f"\n{counted(len(standing), 'patent')} decided, {none:,} of them as having no label."


def _demo_history() -> History:
    """The demo has no log. Its training patents are known once it has run."""
    path = project.READ / "documents.jsonl"
    decisions = [
        Decision(patent=Mention(each, True), labels=each.labels, picked=Picked.SUPPLIED)
        for each in (load_documents(path) if path.exists() else [])
    ]
    edits = [Edit("put", label.id, label) for label in demo_taxonomy()]
    return History([Entry(edits=edits, decisions=decisions)])


def export(history: History, out: Path, *, everything: bool) -> int:
    """Returns the number of rows: one for each patent, or for `everything` each decision."""
    if not (writer := SHEET_WRITERS.get(out.suffix.lower())):
        raise InputError(f"{out}: end the name in .csv or .xlsx.")
    if everything:
        rows = [
            _row(each.decision.patent, each.decision.labels, each) for each in history.decisions
        ]
    else:
        rows = [_row(x.patent, x.labels, x.latest) for x in history.standing]
    with safe_output(out) as draft:
        writer(draft, HEADER, rows)
    return len(rows)


def _row(mention: Mention, labels: Labels | None, logged: Logged) -> list[object]:
    patent = mention.document
    return [
        patent.id if mention.has_id else None,
        *(patent.title, patent.abstract, patent.claim, patent.family),
        None if labels is None else labels or "none",
        *(logged.time, logged.decision.picked, logged.decision.source),
    ]


def history_at(revision: str) -> History:
    """The log as a run read it. It only grows, so the size in dvc.lock tells where it ended."""
    experiments = git(Path(), "for-each-ref", "--format=%(objectname)", f"refs/exps/*/*/{revision}")
    commit = experiments.partition("\n")[0] or revision
    lock = YAML(typ="safe").load(git(Path(), "show", "--end-of-options", f"{commit}:./dvc.lock"))
    outs = (out for stage in lock["stages"].values() for out in stage.get("outs", ()))
    snapshot = next((each for each in outs if each["path"] == project.SNAPSHOT.as_posix()), None)
    if not snapshot or _md5_of_start(snapshot["size"]) != snapshot["md5"]:
        raise InputError(
            f"{revision} did not read this log. Check it out, with `dvc checkout`, and see "
            f"{project.READ / 'documents.jsonl'} for the patents that it was trained on."
        )
    return History(read_log(project.LOG, snapshot["size"]))


def _md5_of_start(size: int) -> str:
    with project.LOG.open("rb") as file:
        return hashlib.md5(file.read(size), usedforsecurity=False).hexdigest()
