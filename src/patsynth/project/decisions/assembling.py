"""A project's patents with the decisions that stand, ready to train on."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from patsynth import project
from patsynth.project.decisions import reading
from patsynth.project.decisions.history import History, Standing
from patsynth.project.decisions.log import Role, Sheet
from patsynth.project.decisions.reading import Vocabulary
from patsynth.project.decisions.recording import is_present, labelled_files
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import Inputs, advice
from patsynth_readers.families import join_families
from patsynth_readers.labelling import give_labels
from patsynth_readers.merging import Finder, Patent, merge, with_unique_ids
from patsynth_readers.phrases import counted, listed
from patsynth_readers.pools import load_pool
from patsynth_readers.records import LoadedFile
from patsynth_readers.rows import check_settings_apply
from patsynth_readers.settings import DataSettings

HELD_OUT = ("test", "validation")


def assemble(data: DataSettings, history: History) -> Inputs:
    """The files give the text, and the log the labels. `labelled` has a list for each delivery."""
    taxonomy, sheets = history.taxonomy(), list(project_sheets(data, history))
    files, warnings = load_sheets(data, history, taxonomy, sheets)
    patents = merge([file.records for file in files], [each.role for each in sheets])
    decided = _decided(history, patents)
    join_families(patents)
    roles = [sheets[each.owner].role if each.mentions else "documents" for each in patents]
    numbers = [number for number, each in enumerate(patents) if each.document.text]
    unique = with_unique_ids([patents[number].document for number in numbers])
    documents = dict(zip(numbers, unique, strict=True))

    labelled: list[tuple[Standing, Document]] = []
    by_role: dict[str, list[Document]] = {role: [] for role in (*HELD_OUT, "pool", "former")}
    undecided: list[Patent] = []
    newer = {role: _newer_than_file(history, role) for role in HELD_OUT}
    for number, document in documents.items():
        if (role := roles[number]) in HELD_OUT:
            by_role[role].append(_with_labels(history, document, document.labels, newer[role]))
        elif (standing := decided.get(number)) and standing.labels is not None:
            since = history.labels.newer_than(standing.latest.entry)
            document = replace(document, picked=history.decisions[standing.first].decision.picked)
            labelled.append((standing, _with_labels(history, document, standing.labels, since)))
            if any(sheets[file].role == "unlabelled" for file, _ in patents[number].mentions):
                by_role["former"].append(replace(documents[number], labels=()))
        else:
            by_role["pool"].append(document)
            undecided.append(patents[number])
    trained = [document for _, document in labelled]
    if not (any(each.labels for each in trained) or (by_role["pool"] and len(taxonomy))):
        raise InputError(
            "No labelled patent is left to train on. Add a sheet of patents that have text and "
            "labels, and are not in the validation or test file."
        )
    standing_numbers = [number for number, each in decided.items() if each.labels is not None]
    textless = [patents[x].document.id for x in standing_numbers if x not in documents]
    overruled = [
        documents[x].id
        for x in standing_numbers
        if x in documents
        and roles[x] in HELD_OUT
        and history.labels.closed(decided[x].labels or ())
        != history.labels.closed(documents[x].labels)
    ]
    warnings += _file_warnings(data, sheets, files, patents)
    warnings += _decision_warnings(textless, overruled, trained)
    warnings += advice.no_counterexample(taxonomy, trained)
    warnings += advice.rare_labels(taxonomy, trained) if trained else []
    return Inputs(
        taxonomy=taxonomy,
        labelled=_deliveries(history, labelled),
        validation=by_role["validation"],
        test=by_role["test"],
        unlabelled=by_role["pool"],
        former_pool=by_role["former"],
        pool_since=pool_since(history, sheets, undecided),
        files=[],
        warnings=warnings,
    )


def project_sheets(data: DataSettings, history: History) -> Iterator[Sheet]:
    """In order of precedence, each with the options that `add` was given for it."""
    named = [Path(each).as_posix() for each in data.unlabelled]
    others = {Path(each).as_posix() for each in data.sources}
    pools = [*named, *(x for x in history.pools if x not in others and is_present(x))]
    sources: list[tuple[Role, Sequence[str | None], dict[str, Sheet]]] = [
        ("test", [data.test], {}),
        ("validation", [data.validation], {}),
        ("documents", labelled_files(data, history), history.sheets),
        ("unlabelled", pools, history.pools),
    ]
    for role, paths, logged in sources:
        for path in filter(None, paths):
            sheet = logged.get(path) or Sheet(path=path, digest="", role=role, read=data.read)
            yield replace(sheet, read=data.read)


def load_sheets(
    data: DataSettings, history: History, taxonomy: Taxonomy, sheets: Sequence[Sheet]
) -> tuple[list[LoadedFile], list[str]]:
    tables = [reading.open_file(x.path, x.role, reading.settings_of(x)) for x in sheets]
    check_settings_apply(tables, data.read)
    vocabulary = Vocabulary(taxonomy, history.labels)
    files = [
        reading.load_labelled(table, data.read, vocabulary.spellings)
        if sheet.role in HELD_OUT
        else load_pool(table, project.memo_path())
        for sheet, table in zip(sheets, tables, strict=True)
    ]
    held_out = [file for sheet, file in zip(sheets, files, strict=True) if sheet.role in HELD_OUT]
    _, doubts = give_labels(held_out, vocabulary.spellings, data.read.labels_from_codes)
    for file in held_out:
        if not any(each.document.labels for each in file.records):
            raise InputError(
                f"No labelled patent was found in {file.stream.table.source}. Name the labels' "
                "column under data.read.columns in params.yaml."
            )
        for each in file.records:
            each.document = replace(each.document, labels=vocabulary.current(each.document.labels))
    return files, doubts


def _decided(history: History, patents: list[Patent]) -> dict[int, Standing]:
    """By position among the patents, which gain the decided ones that no file has any more."""
    finder = Finder(patents)
    decided: dict[int, Standing] = {}
    for each in history.patents:
        number = each.patent.position(finder)
        if number is None:
            if each.labels is None:
                continue
            number = len(patents)
            patents.append(Patent(each.patent.document, None, 0))
        elif not patents[number].document.text:
            patents[number].document = replace(
                each.patent.document, labels=patents[number].document.labels
            )
        other = decided.get(number, each)
        latest = max(other, each, key=lambda one: one.last)
        positions = tuple(sorted({*other.positions, *each.positions}))
        decided[number] = latest if other is each else replace(latest, positions=positions)
    return decided


def _newer_than_file(history: History, role: str) -> tuple[str, ...]:
    """The labels that were added after a validation or test file, and that it does not use."""
    if role not in history.sole:
        return ()
    used = history.labels.closed(history.labels.follow(history.sole[role].labels))
    return tuple(x for x in history.labels.newer_than(history.arrived[role]) if x not in used)


def _with_labels(
    history: History, document: Document, labels: tuple[str, ...], newer: tuple[str, ...]
) -> Document:
    return replace(document, labels=labels, unasked=history.labels.unasked(labels, newer))


def pool_since(history: History, sheets: Sequence[Sheet], pool: Iterable[Patent]) -> int:
    """The last entry of the log that may have brought one of these patents."""
    changed = [history.changed.get(each.path, 0) for each in sheets]
    arrivals = (min((changed[file] for file, _ in each.mentions), default=0) for each in pool)
    return max(arrivals, default=0)


def _deliveries(
    history: History, labelled: Sequence[tuple[Standing, Document]]
) -> list[list[Document]]:
    """A patent stays in that of its first decision, so that folds and prompts stay as they are."""

    def delivery(each: tuple[Standing, Document]) -> tuple[int, str]:
        return history.decisions[each[0].first].delivery

    ordered = sorted(labelled, key=lambda each: each[0].first)
    return [[document for _, document in some] for _, some in groupby(ordered, delivery)]


def _file_warnings(
    data: DataSettings,
    sheets: Sequence[Sheet],
    files: Sequence[LoadedFile],
    patents: Sequence[Patent],
) -> Iterator[str]:
    named = {Path(each).as_posix() for each in data.documents}
    owned: list[list[Patent]] = [[] for _ in files]
    for patent in patents:
        if patent.mentions:
            owned[patent.owner].append(patent)
    for sheet, file, own in zip(sheets, files, owned, strict=True):
        documents = [each.document for each in own if each.document.text]
        yield from file.stream.warnings()
        yield from advice.titles_only(sheet.path, documents)
        if not data.multilingual:
            yield from advice.not_english(sheet.path, documents)
        if empty := [each.mentions[0][1].number for each in own if not each.document.text]:
            yield (
                f"{file.stream.table.place(empty[0])} has no text, and was left out "
                f"({counted(len(empty), 'such row')}). Fill in the title and abstract, or add an "
                "export that has them under the same numbers."
            )
        silent = sum(not each.answered for each in own if each.document.text)
        if silent and sheet.role in HELD_OUT and data.read.unlabelled_rows == "pool":
            yield (
                f"{sheet.path}: {counted(silent, 'patent')} without labels will be scored as "
                "belonging to none. Remove any that are just not labelled yet."
            )
        if sheet.role == "documents" and sheet.path not in named:
            yield (
                f"params.yaml does not name {sheet.path}, but its decisions count. To take them "
                "back, empty its labels and add it with --withdraw."
            )


def _decision_warnings(
    textless: Sequence[str], overruled: Sequence[str], trained: Sequence[Document]
) -> Iterator[str]:
    if textless:
        yield f"The decisions on {listed(textless, 3)} wait for a file with the patents' text."
    if overruled:
        yield (
            f"{listed(overruled, 3)}: the validation or test file gives other labels, which are "
            "the ones that count. Correct them in that file, in data/input."
        )
    for label, count in Counter(x for each in trained for x in each.unasked).items():
        share = "it is left out of the accuracy" if 2 * count > len(trained) else "none is scored"
        yield (
            f"{label!r} is newer than {count:,} of the {len(trained):,} decisions. These do not "
            f"count as no for it, so {share}. Give it to those that have it, then run: "
            f"patsynth labels confirm {shlex.quote(label)}"
        )
