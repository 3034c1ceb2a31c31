"""Matching the labels that a file names to the taxonomy, and finding those that it adds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from patsynth.decisions.label_history import LabelHistory
from patsynth.decisions.log import Labels
from patsynth_core.console import shell_words
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers.labelling import give_labels
from patsynth_readers.labels import PATH_SEPARATOR, LabelMatcher, label_key
from patsynth_readers.limits import check_label_count
from patsynth_readers.records import LoadedFile
from patsynth_readers.settings import ReadSettings

D = TypeVar("D", bound=Document)


class Vocabulary:
    """A taxonomy that also knows its labels by their former names."""

    def __init__(self, taxonomy: Taxonomy, history: LabelHistory) -> None:
        self.taxonomy, self._history = taxonomy, history
        taken = {label_key(each) for label in taxonomy for each in (label.id, label.name)}
        self.former: dict[str, str | None] = {}
        for old, new in history.former.items():
            if label_key(old) not in taken and (new is None or new in taxonomy.column):
                taken.add(label_key(old))
                self.former[old] = new
        former = (Label(old, old, new) for old, new in self.former.items())
        self.spellings = Taxonomy([*taxonomy, *former])

    def current(self, labels: Labels) -> Labels:
        """Translate the labels of a file, which may be older than some edits, to those of today."""
        return self.given_now(self._history.follow(labels))

    def updated(self, documents: Sequence[D]) -> list[D]:
        """Documents that were read with `spellings`, in today's labels."""
        return [replace(each, labels=self.current(each.labels)) for each in documents]

    def given_now(self, labels: Labels) -> Labels:
        """Replace former names by today's labels."""
        now = (self.former.get(each, each) for each in labels)
        return tuple(dict.fromkeys(filter(None, now)))

    def plus(self, labels: Sequence[Label]) -> "Vocabulary":
        return Vocabulary(Taxonomy([*self.taxonomy, *labels]), self._history)


def _copy(file: LoadedFile) -> LoadedFile:
    return LoadedFile(file.stream, [replace(each) for each in file.records])


def new_labels(
    file: LoadedFile, settings: ReadSettings, vocabulary: Vocabulary
) -> tuple[list[Label], list[str]]:
    """The labels that the file implies and the taxonomy lacks, and the doubts about them."""
    depth = settings.labels_from_codes
    with suppress(InputError):
        if not depth:
            give_labels([_copy(file)], vocabulary.spellings, None)
            return [], []
    implied, doubts = give_labels([_copy(file)], None, depth)
    matcher = LabelMatcher(vocabulary.spellings)
    ids: dict[str | None, str | None] = {None: None}
    new = []
    for label in sorted(implied, key=lambda each: len(implied.with_ancestors([each.id]))):
        found, unknown = matcher.match([label.id])
        if not unknown:
            ids[label.id] = next(iter(vocabulary.given_now(found)), None)
            continue
        parent = ids[label.parent]
        is_path = parent and label.id != label.name
        ids[label.id] = path = f"{parent}{PATH_SEPARATOR}{label.name}" if is_path else label.id
        if not is_path or matcher.match([path])[1]:
            new.append(Label(path, label.name, parent))
            if len(likely := matcher.likely(path)) > 1:
                raise InputError(f"{file.stream.table.source}: {matcher.complaint(path)}")
            doubts += [
                f"The new label {path!r} looks like {each!r}. If they are one: "
                f"patsynth labels merge {shell_words(path, each)}"
                for each in likely
            ]
    check_label_count(file.stream.table.source, len(vocabulary.taxonomy) + len(new))
    return new, doubts
