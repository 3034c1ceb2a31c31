"""Getting an LLM's labels for patents, for `label` and `ask`: from the store, or else by asking."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from patsynth.decisions.llm_answers import AnswerStore, StoredAnswer, patent_key
from patsynth_core.documents import Document
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.experiment import Prepared
from patsynth_gen.engines import MemoisedEngine
from patsynth_gen.engines.budget import estimate_prompt_tokens
from patsynth_gen.labelling import Answer, Labeller

# A label that is new, or has a new description, may affect a patent that has it among so many.
NEAREST_LABELS = 3


class Asker:
    """`meant` is the taxonomy with only the descriptions that people wrote or edited.

    An answer is used again only while its examples are training patents of one fold.
    """

    def __init__(
        self,
        labeller: Labeller,
        engine: MemoisedEngine,
        store: AnswerStore,
        meant: Taxonomy,
        prepared: Prepared | None,
    ) -> None:
        self.labeller, self.engine, self.store, self._prepared = labeller, engine, store, prepared
        self._real = {x.id for x in next(iter(prepared.real.values()))} if prepared else set()
        self._meanings = {each.id: content_key(each.description)[:12] for each in meant}
        llm = labeller.llm
        is_described = "describe" in llm.uses, llm.described
        sizes = llm.examples, llm.example_words, llm.most_labels
        self.name = content_key(engine.key(labeller.instructions()), is_described, sizes)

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
        fold_of = self._prepared.split.fold_of if self._prepared else {}
        may_be_shown = all(each in self._real and each not in held_out for each in shown)
        return may_be_shown and len(set(map(fold_of.get, shown))) <= 1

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
        settings, requests = (
            self.labeller.settings,
            [x for x, _ in self.labeller.requests(affected)],
        )
        read, written = (
            sum(map(estimate_prompt_tokens, requests)),
            sum(x.max_tokens for x in requests),
        )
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
        hidden = held_out and [held_out[at] for at in missing]
        new = iter(self.labeller.label([patents[at] for at in missing], self.engine, hidden))
        answers = [
            replace(x.answer, labels=x.labels(taxonomy, ())) if x else next(new) for x in stored
        ]
        kept = range(len(patents)) if was_asked else missing
        self.store.add(
            [(patents[at], answers[at]) for at in kept if not answers[at].fault],
            was_asked=was_asked,
            model=self.labeller.settings.model,
            asker=self.name,
            meanings=self._meanings,
        )
        return answers
