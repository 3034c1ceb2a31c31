"""Yes, no and "none" in the rows of several files, turned into one label and its absence."""

from collections.abc import Sequence
from dataclasses import replace

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import answers
from patsynth_readers.answers import Says, says
from patsynth_readers.labels import LabelMatcher, label_key
from patsynth_readers.phrases import counted, quoted
from patsynth_readers.records import LoadedFile
from patsynth_readers.ticks import is_about_relevance, meanings_among


def take_answers(files: Sequence[LoadedFile], taxonomy: Taxonomy | None) -> str | None:
    """Move yes, no and "none" from the rows' labels to `says`. Returns a name for "yes".

    The name is that of the first column that answers so. A taxonomy's own label stays a label.
    """
    lists = [file for file in files if not file.stream.ticks]
    written = {label for file in lists for each in file.records for label in each.document.labels}
    if taxonomy is not None:
        matcher = LabelMatcher(taxonomy)
        written = {label for label in written if says(label) and matcher.match([label])[1]}
    only_answers = _only_answers(written)
    has_column = any(file.stream.relevance for file in files)
    special = meanings_among(written) if only_answers else {}
    # Among classes `negative` is "none of them", unless it is an electrode beside `positive`.
    if not any(label.casefold().startswith("pos") and says(label) for label in written):
        special |= dict.fromkeys(answers.NEGATIVE, Says.NO)
    meanings = {
        label: said
        for label in written
        if (said := special.get(answers.answer_key(label)) or says(label, marks=only_answers))
        # Among classes, and with no column of that meaning, `Relevant` is a class like any other.
        and (only_answers or has_column or answers.answer_key(label) not in answers.RELEVANT)
    }
    names = []
    for file in files:
        stream = file.stream
        if stream.relevance:
            names.append(stream.relevance.column.name)
        for record in file.records if meanings and not stream.ticks else ():
            labels = record.document.labels
            if not (said_here := {meanings[label] for label in labels if label in meanings}):
                continue
            classes = tuple(label for label in labels if label not in meanings)
            if Says.NO in said_here and (classes or Says.YES in said_here):
                raise InputError(
                    f"{stream.table.place(record.number)}: {quoted('; '.join(labels))} says both "
                    "that the patent has a label and that it has none. Keep one of the two."
                )
            if Says.YES in said_here and not (only_answers or has_column):
                raise InputError(
                    f"{stream.table.place(record.number)}: {quoted('; '.join(labels))} does not "
                    "say which label is meant. Write the label's name."
                )
            record.document = replace(record.document, labels=classes)
            record.says = next((s for s in (Says.YES, Says.NO) if s in said_here), record.says)
            if Says.UNSURE in said_here and not classes and record.says is Says.NOTHING:
                record.says = Says.UNSURE
            if Says.YES in said_here:
                names.append(stream.label_columns[0].name)
    return " ".join(names[0].split()) or "relevant" if names else None


def _only_answers(written: set[str]) -> bool:
    """Whether all the labels are answers such as yes and no. `X` and `Y` alone are two classes."""
    said = {says(label) for label in written}
    marks = {answers.answer_key(label) for label in written} & answers.YES_MARKS
    return None not in said and (len(marks) < 2 or Says.NO in said or bool(meanings_among(written)))


def with_relevance(taxonomy: Taxonomy, name: str, files: Sequence[LoadedFile]) -> Taxonomy:
    """The taxonomy and the label for "yes", which is the parent of every class that implies it."""
    if any(label_key(label.id) == label_key(name) for label in taxonomy):
        return taxonomy
    also_irrelevant = taxonomy.with_ancestors(
        label
        for file in files
        for record in file.records
        if record.says is Says.NO
        for label in record.document.labels
    )
    classes = (
        label if label.parent or label.id in also_irrelevant else replace(label, parent=name)
        for label in taxonomy
    )
    return Taxonomy([Label(name, name), *classes])


def give_relevance(files: Sequence[LoadedFile], taxonomy: Taxonomy, name: str) -> list[str]:
    """Give the label for "yes" to the rows whose classes do not imply it. Returns the doubts."""
    label = _label_for_yes(taxonomy, name)
    doubts = []
    for file in files:
        unplaced = []
        for record in file.records:
            labels = record.document.labels
            if record.says is not Says.YES or label in taxonomy.with_ancestors(labels):
                continue
            if label:
                record.document = replace(record.document, labels=(*labels, label))
            elif not labels:
                unplaced.append(file.stream.table.place(record.number))
        if unplaced and not file.stream.relevance:
            raise InputError(
                f"{unplaced[0]}: a yes does not say which label is meant. Write the label's name."
            )
        if unplaced:
            doubts.append(
                f"{unplaced[0]}: yes, but with no label of the taxonomy "
                f"({counted(len(unplaced), 'such row')}), so it counts as not labelled yet. Give "
                f"it one, or add {quoted(name)} to the taxonomy."
            )
    return doubts


def _label_for_yes(taxonomy: Taxonomy, name: str) -> str | None:
    named, _ = LabelMatcher(taxonomy).match([name])
    tops = [label.id for label in taxonomy if label.parent is None]
    about = [label for label in tops if is_about_relevance(label) or says(label) is Says.YES]
    return next((each[0] for each in (named, about, tops) if len(each) == 1), None)
