"""What the LLM is asked beside writing: texts for labels, and labels for patents."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.engine import Engine, Request
from patsynth_core.memo import stable_seed
from patsynth_core.near_copies import family_groups
from patsynth_core.rounds import TRAIN
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.runs import ASK, DESCRIBE, LABEL, LABEL_FIELDS
from patsynth_gen.describing import LabelText, describe, description_request
from patsynth_gen.labelling import Answer
from patsynth_gen.picking import picking_order
from patsynth_gen.prompts import Templates
from patsynth_gen.querying import query_request, write_queries
from patsynth_gen.settings import GeneratorSettings


@dataclass(frozen=True)
class Consultation:
    """The requests of each use that is switched on, and their answers from an engine."""

    experiment: Experiment
    settings: GeneratorSettings

    @property
    def _templates(self) -> Templates:
        return Templates(self.experiment.store.prompts)

    def _uses(self, use: str) -> bool:
        return use in self.experiment.params.llm.uses

    def text_request(self, use: str, label: Label, taxonomy: Taxonomy) -> Request:
        request = description_request if use == DESCRIBE else query_request
        return request(label, taxonomy, self.settings, self._templates)

    def text_requests(self, use: str, known: Collection[str]) -> dict[Label, Request]:
        """The requests for the descriptions, or the leaves' queries, that nobody has written."""
        taxonomy = self.experiment.prepared.taxonomy
        wanted = set(taxonomy.ids if use == DESCRIBE else taxonomy.leaves).difference(known)
        return {
            each: self.text_request(use, each, taxonomy)
            for each in taxonomy
            if self._uses(use) and each.id in wanted and not getattr(each, LABEL_FIELDS[use])
        }

    def label_texts(self, use: str, known: Collection[str], engine: Engine) -> list[LabelText]:
        asked = self.text_requests(use, known)
        write = describe if use == DESCRIBE else write_queries
        return write(list(asked), list(asked.values()), engine)

    def to_label(self, supplied: Sequence[ModelLabelled]) -> list[Document]:
        """Pool patents within the budget, picked by their text alone."""
        budget, prepared = self.experiment.params.llm.label_budget, self.experiment.prepared
        if not (self._uses(LABEL) and budget and prepared.pool):
            return []
        # Those that people have labelled since still count, or their neighbours' ranks would move.
        patents = [*prepared.pool, *prepared.former_pool]
        patents.sort(key=lambda each: stable_seed(each.text))
        embed = Embedder(self.settings.embedder, self.experiment.memo)
        names = embed([prepared.taxonomy[label].name for label in prepared.taxonomy.leaves])
        order = picking_order(embed([each.text for each in patents]), names)
        wanted = {each.id for each in prepared.pool} - {each.patent.id for each in supplied}
        return [patents[row] for row in order if patents[row].id in wanted][:budget]

    def to_ask(self) -> tuple[list[Document], list[Collection[str]]]:
        """A sample of held-out patents, each with the patents that are held out beside it.

        Tested patents give the verdict. A quarter may be ones that only validate, for the blend.
        """
        split, llm = self.experiment.prepared.split, self.experiment.params.llm
        most = llm.ask_patents if self._uses(ASK) and split.tested else 0
        fair = [x for x in split.documents if x.is_fair and split.part_of[x.id] != TRAIN]
        fair.sort(key=lambda each: stable_seed(each.text, ASK))
        tested = {each.id for each in split.tested}
        patents = [each for each in fair if each.id not in tested][: most // 4]
        patents += [each for each in fair if each.id in tested][: most - len(patents)]
        parts = {name: {each.id for each in split.part(name)} for name in {*split.part_of.values()}}
        return patents, [parts[split.part_of[each.id]] for each in patents]


def sort_supplied(experiment: Experiment, patents: Sequence[Document]) -> list[ModelLabelled]:
    """Patents that a model labelled elsewhere, less the relatives of people's labelled patents.

    Those labelled patents themselves stay, to be compared with people's labels.
    """
    split = experiment.prepared.split
    others = [each for each in patents if each.id not in split.group_of]
    related = {each.id for each in patents if split.parts_behind(each)} - split.part_of.keys()
    if others:
        groups = family_groups([*split.documents, *others], experiment.params.split.near_copy)
        labelled = set(groups[: len(split.documents)].tolist())
        own = zip(others, groups[len(split.documents) :].tolist(), strict=True)
        related |= {each.id for each, group in own if group in labelled}
    return [
        ModelLabelled(replace(each, labels=()), Answer(labels=each.labels), supplied=True)
        for each in patents
        if each.id not in related
    ]
