"""The patents that a run learns from and tests on, with the decisions that stand."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from patsynth.decisions.current import Decisions
from patsynth.patents.table import PatentTable
from patsynth.project import Project
from patsynth_core.console import shell_words
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.memo import stable_seed
from patsynth_readers import Inputs, advice
from patsynth_readers.merging import Patent
from patsynth_readers.phrases import listed
from patsynth_readers.settings import DataSettings


def labelled_patents(decisions: Decisions) -> dict[int, Document]:
    """By row, the decided patents that have text, outside the validation and test files.

    Those that were judged themselves come first, in the order of their first decisions. Then come
    the other members of their families.
    """
    table, found = decisions.table, {}
    # A relative of a held-out patent is left out by the split, which says so.
    decided = decisions.decided_rows() | decisions.own

    def arrival(row: int) -> tuple[bool, int, int]:
        first = min(each.position for each in decisions.answers[decided[row].row])
        return row not in decisions.own, first, row

    for row in sorted(decided, key=arrival):
        if table.has_text[row] and not decisions.in_file(row):
            decision, picked = decided[row], decisions.picked(row)
            found[row] = replace(
                table.documents[row],
                labels=decision.labels,
                unasked=decision.unasked,
                picked=picked,
            )
    return found


def training_inputs(decisions: Decisions) -> Inputs:
    """Sort the table into labelled, validation, test and unlabelled patents.

    `labelled` has a list for each delivery. A patent stays in that of its first decision, so that
    folds and prompts stay as they are.
    """
    table, labelled = decisions.table, labelled_patents(decisions)
    by_role: dict[str, list[Document]] = {"validation": [], "test": [], "pool": [], "former": []}
    for row, document in enumerate(table.documents):
        if not table.has_text[row]:
            continue
        if given := decisions.in_file(row):
            document = replace(document, labels=given.labels, unasked=given.unasked)
            by_role[table.role(row)].append(document)
        elif row not in labelled:
            by_role["pool"].append(document)
        elif any(file.role == "unlabelled" for file in table.files_of(row)):
            by_role["former"].append(document)
    has_label = any(each.labels for each in labelled.values())
    if not (has_label or (by_role["pool"] and len(decisions.taxonomy))):
        raise InputError(
            "No labelled patent is left to train on. Add a sheet of patents that have text and "
            "labels, and are not in the validation or test file."
        )

    def delivery(row: int) -> tuple[int, str] | None:
        if row not in decisions.own:
            return None
        first = min(decisions.answers[row], key=lambda each: each.position)
        return first.entry, first.decision.source

    return Inputs(
        taxonomy=decisions.taxonomy,
        labelled=[[labelled[row] for row in rows] for _, rows in groupby(labelled, delivery)],
        validation=by_role["validation"],
        test=by_role["test"],
        unlabelled=by_role["pool"],
        former_pool=by_role["former"],
    )


def run_sample(
    inputs: Inputs, data: DataSettings, draw: Callable[[int, str], int] = stable_seed
) -> Inputs:
    """The inputs as a run takes them: each delivery shuffled, and a sample of the pool."""

    def shuffled(documents: Iterable[Document]) -> list[Document]:
        return sorted(documents, key=lambda each: draw(data.seed, each.text))

    # The sample is drawn as if none of it had been labelled since, so that it stays the same.
    sample = shuffled([*inputs.unlabelled, *inputs.former_pool])[: data.max_unlabelled]
    former = {each.id for each in inputs.former_pool}
    return replace(
        inputs,
        labelled=list(map(shuffled, inputs.labelled)),
        unlabelled=[each for each in sample if each.id not in former],
        former_pool=[each for each in sample if each.id in former],
    )


def input_warnings(project: Project, decisions: Decisions, inputs: Inputs) -> list[str]:
    """What may make the next run's classifier poorer than it could be."""
    trained = list(chain(*inputs.labelled))
    warnings = [
        *_file_warnings(project.params.data, decisions.table),
        *_decision_warnings(decisions, trained),
        *advice.about_labels(inputs.taxonomy, trained),
    ]
    return list(dict.fromkeys(warnings))


def _file_warnings(data: DataSettings, table: PatentTable) -> Iterator[str]:
    named = {Path(each).as_posix() for each in data.documents}
    owned: dict[int, list[Patent]] = {}
    for patent in table.patents:
        owned.setdefault(patent.owner, []).append(patent)
    for number, file in table.files.items():
        source = replace(file.loaded.stream.table, source=file.path)
        yield from source.warnings()
        yield from advice.about_file(source, file.role, owned.get(number, []), data.read)
        if file.role == "documents" and file.path not in named:
            yield (
                f"params.yaml does not name {file.path}, but its decisions count. To take them "
                "back, empty its labels and add it with --withdraw."
            )


def _decision_warnings(decisions: Decisions, trained: Sequence[Document]) -> Iterator[str]:
    table, labels = decisions.table, decisions.history.labels
    if textless := [table.documents[row].id for row in decisions.own if not table.has_text[row]]:
        yield f"The decisions on {listed(textless, 3)} wait for a file with the patents' text."
    overruled = [
        table.documents[row].id
        for row, own in decisions.own.items()
        if (given := decisions.in_file(row)) and not labels.are_same(given.labels, own.labels)
    ]
    if overruled:
        yield (
            f"{listed(overruled, 3)}: the validation or test file gives other labels, which are "
            "the ones that count. Correct them in that file, in data/input."
        )
    for label, count in Counter(x for each in trained for x in each.unasked).items():
        share = "it is left out of the accuracy" if 2 * count > len(trained) else "none is scored"
        yield (
            f"{label!r} is newer than {count:,} of the {len(trained):,} decisions. These do not "
            f"count as no for it, so {share}. Add it to the labels of those that have it, then "
            f"run: patsynth labels confirm {shell_words(label)}"
        )
