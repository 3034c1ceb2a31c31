"""Getting an LLM's labels for patents, for `label` and `ask`: from the store, or else by asking."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from patsynth.decisions.llm_answers import AnswerStore, StoredAnswer, patent_key
from patsynth.project import Project, paths
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.runs import DESCRIBE
from patsynth_gen.engines import MemoisedEngine
from patsynth_gen.engines.budget import estimate_prompt_tokens
from patsynth_gen.examples import by_fold, oldest
from patsynth_gen.labelling import Answer, Labeller
from patsynth_gen.prompts import Templates
from patsynth_gen.settings import GeneratorSettings, LlmSettings

# A label that is new, or has a new description, may affect a patent that has it among so many.
NEAREST_LABELS = 3


class Asker:
    """Asks about patents in `taxonomy`, with the examples and descriptions of an `experiment`.

    An answer is used again only while its examples are training patents of one fold.
    """

    def __init__(
        self,
        project: Project,
        store: AnswerStore,
        engine: MemoisedEngine,
        settings: GeneratorSettings,
        taxonomy: Taxonomy,
        experiment: Experiment | None,
    ) -> None:
        self.engine, self.store, edits = engine, store, store.history.labels
        llm, meant = project.params.llm if project.exists else LlmSettings(), taxonomy
        examples, self._fold_of = list[list[Document]](), dict[str, str | None]()

        def described(texts: Mapping[str, str]) -> Taxonomy:
            renamed = {edits.renamed.get(label, label): text for label, text in texts.items()}
            return taxonomy.filled("description", {**renamed, **texts})

        def as_of_today(patent: Document) -> Document:
            labels = (each for each in edits.follow(patent.labels) if each in taxonomy.column)
            return replace(patent, labels=tuple(labels))

        if experiment:
            split, real = experiment.prepared.split, next(iter(experiment.prepared.real.values()))
            self._fold_of = {each.id: split.fold_of.get(each.id) for each in real}
            folds = by_fold(oldest(real, split), split)
            examples = [list(map(as_of_today, fold[: llm.examples])) for fold in folds]
            # Only the descriptions that people wrote or edited change what a label means.
            meant = described(load_json(project / paths.EDITED_TEXTS).get(DESCRIBE, {}))
            taxonomy = described({x.label: x.text for x in experiment.store.label_texts(DESCRIBE)})
        memo = project.open_memo() if project.exists else None
        self.labeller = labeller = Labeller(
            taxonomy=taxonomy,
            examples=examples,
            llm=llm,
            settings=settings,
            templates=Templates(project / paths.PROMPTS if project.exists else None),
            embed=Embedder(settings.embedder, memo, quiet=True),
        )
        self._meanings = {each.id: content_key(each.description)[:12] for each in meant}
        is_described = "describe" in llm.uses, llm.described
        sizes = llm.examples, llm.example_words, llm.most_labels
        self.name = content_key(engine.key(labeller.instructions()), is_described, sizes)
        self._has_worked = any(each.asker == self.name for each in store.answers)
        engine.has_worked |= self._has_worked

    def changed_labels(self, stored: StoredAnswer) -> set[str]:
        return {x for x, now in self._meanings.items() if now not in stored.meanings.get(x, ())}

    def is_affected(self, stored: StoredAnswer) -> bool:
        """Whether it has a changed label or a new one's parent, or lies near a changed label."""
        if not (changed := self.changed_labels(stored)):
            return False
        taxonomy, embed = self.labeller.taxonomy, self.labeller.embed
        parents = {taxonomy[x].parent for x in changed if x not in stored.meanings}
        likeness = self.labeller.label_vectors @ embed([stored.patent.text])[0]
        nearest = (taxonomy.ids[at] for at in np.argsort(-likeness)[:NEAREST_LABELS])
        return bool((changed | parents) & set(stored.answer.labels) or changed & set(nearest))

    def _may_reuse(self, shown: Sequence[str], held_out: Collection[str]) -> bool:
        may_be_shown = all(each in self._fold_of and each not in held_out for each in shown)
        return may_be_shown and len(set(map(self._fold_of.get, shown))) <= 1

    def stored(
        self, patents: Sequence[Document], held_out: Sequence[Collection[str]] | None = None
    ) -> list[StoredAnswer | None]:
        """Each patent's latest answer to the same instructions, if that still holds."""
        latest = {patent_key(x.patent): x for x in self.store.answers if x.asker == self.name}
        found = [latest.get(patent_key(each)) for each in patents]
        found = [
            each
            if each and self._may_reuse(each.answer.shown, held_out[at] if held_out else ())
            else None
            for at, each in enumerate(found)
        ]
        if edited := [each.patent for each in found if each and self.changed_labels(each)]:
            self.labeller.embed([each.text for each in edited])
        affected = {at: x.patent for at, x in enumerate(found) if x and self.is_affected(x)}
        if affected:
            self._announce(list(affected.values()), len(edited))
        return [None if at in affected else each for at, each in enumerate(found)]

    def _announce(self, affected: Sequence[Document], older: int) -> None:
        settings = self.labeller.settings
        requests = [request for request, _ in self.labeller.requests(affected)]
        read = sum(map(estimate_prompt_tokens, requests))
        written = sum(each.max_tokens for each in requests)
        cost = f", costing at most {settings.cost(read, written):,.4f}" * settings.has_prices
        note(
            f"Edits of the labels may affect {len(affected):,} of {older:,} earlier answers. "
            f"Asking about those again takes up to {read + written:,} tokens{cost}."
        )

    def answers(
        self,
        patents: Sequence[Document],
        stored: Sequence[StoredAnswer | None],
        held_out: Sequence[Collection[str]] | None = None,
        *,
        was_asked: bool = False,
    ) -> list[Answer]:
        """An answer for each patent: the `stored` one, or else a new one, which is kept."""
        taxonomy, missing = self.labeller.taxonomy, [at for at, x in enumerate(stored) if not x]
        answers = {
            at: replace(each.answer, labels=each.given(taxonomy))
            for at, each in enumerate(stored)
            if each
        }
        new, hidden = [patents[at] for at in missing], held_out and [held_out[x] for x in missing]
        try:
            for row, answer in self.labeller.label(
                new, self.engine, hidden, has_worked=self._has_worked
            ):
                answers[missing[row]] = answer
        finally:  # What arrived before a cap, a fault or Ctrl-C is paid for.
            kept = sorted(at for at in answers if was_asked or not stored[at])
            self.store.add(
                [(patents[at], answers[at]) for at in kept if not answers[at].fault],
                was_asked=was_asked,
                model=self.labeller.settings.model,
                asker=self.name,
                meanings=self._meanings,
            )
        return [answers[at] for at in range(len(patents))]
