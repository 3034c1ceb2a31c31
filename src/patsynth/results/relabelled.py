"""A saved model that answers in today's labels, though they were edited since it was trained."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from patsynth.decisions.history import History
from patsynth.decisions.label_history import LabelHistory
from patsynth.project import Project, paths
from patsynth_core.documents import Document
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.in_memory import Patents
from patsynth_train.model import Model, Prediction


class Relabelled(Model):
    """A model whose labels follow the edits of the taxonomy.

    Merged labels share the highest of their scores. A label that is newer is never given.
    """

    def __init__(self, model: Model, history: LabelHistory) -> None:
        vars(self).update(vars(model))
        self._model, self._history = model, history
        whole = history.taxonomy()
        heirs = {label: self._today([label], whole) for label in model.labels}
        self.labels = whole.with_ancestors(each for some in heirs.values() for each in some)
        self.taxonomy = Taxonomy(whole[label] for label in self.labels)
        if label := model.screening.label:
            now = next(iter(history.follow((label,))), None)
            self.screening = model.screening.model_copy(update={"label": now})
        self._sources = {
            label: [old for old, some in heirs.items() if label in some] for label in self.labels
        }

    def _today(self, labels: Iterable[str], taxonomy: Taxonomy) -> tuple[str, ...]:
        followed = self._history.follow(tuple(labels))
        return taxonomy.with_ancestors(each for each in followed if each in taxonomy.column)

    def trained_as(self, label: str) -> int | None:
        """The column of the trained label that covers the same patents, if one does."""
        old, sources = self._model.taxonomy, self._sources[label]
        top = min(sources, key=lambda each: len(old.with_ancestors([each])))
        below = [each for each in old.ids if top in old.with_ancestors([each])]
        return old.column[top] if below == sources else None

    def _merged(self, scores: dict[str, float]) -> dict[str, float]:
        return {label: max(scores[each] for each in old) for label, old in self._sources.items()}

    def scores_to_count(self, document: Document) -> dict[str, float] | None:
        scores = self._model.scores_to_count(document)
        return scores and self._merged(scores)

    def stream(self, documents: Patents) -> Iterator[Prediction]:
        for each in self._model.stream(documents):
            if not each.scores:
                yield each
                continue
            closest = each.closest and replace(
                each.closest, labels=self._history.follow(each.closest.labels)
            )
            specific = self._model.taxonomy.most_specific(each.labels)
            yield replace(
                each,
                labels=self._today(specific, self.taxonomy),
                scores=self._merged(each.scores),
                closest=closest,
            )


def in_todays_labels(model: Model, history: LabelHistory) -> Model:
    """Wrap the model so that it answers in today's labels, unless it does already."""

    def is_edited(label: str) -> bool:
        now, then = history.by_id.get(label), model.taxonomy[label]
        return not now or (now.name, now.parent) != (then.name, then.parent)

    return Relabelled(model, history) if any(map(is_edited, model.labels)) else model


def is_model_of(history: LabelHistory, model: Model) -> bool:
    """Whether the model's labels are this project's, now or formerly."""
    return all(label in history.by_id or label in history.former for label in model.labels)


def as_of_today(model: Model, folder: Path) -> Model:
    """Let a project's own model follow its taxonomy. A copy elsewhere stays as it is."""
    if not (project := Project.of_model(folder)):
        return model
    labels = History.of(project / paths.LOG).labels
    return in_todays_labels(model, labels) if is_model_of(labels, model) else model
