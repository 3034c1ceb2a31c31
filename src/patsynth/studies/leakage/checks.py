"""The training sets of the leakage audit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress

import numpy as np

from patsynth.generating import write_corpus
from patsynth.studies.lab import Lab
from patsynth.studies.planning import Condition, conditions
from patsynth.studies.variants import REAL, Variant, Variants
from patsynth_core.arrays import Floats
from patsynth_core.cells import REAL_ONLY
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.settings.generators import GeneratorSettings
from patsynth_core.settings.params import Params
from patsynth_eval.leakage import LabelNames, nearest_cosines

AS_IS, MASKED = "corpus as it is", "label names masked"
UNNAMED, FAR_FROM_TEST = "no rows that name their label", "no rows near a test patent"
DROPPING = (UNNAMED, FAR_FROM_TEST)
PROMPTS = {"hidden": "prompts without label names", "scrubbed": "names scrubbed from examples too"}
NAMING_STRATEGIES = ("synthesis", "angled", "grounded")


def prompt_obstacle(params: Params, condition: Condition) -> str | None:
    settings = params.generators[str(condition.generator)]
    if not isinstance(settings, GeneratorSettings):
        reason = "which was made elsewhere"
    elif condition.strategy not in NAMING_STRATEGIES:
        reason = f"in its strategy {condition.strategy}, which starts from a patent"
    elif settings.label_names != "shown" or not settings.examples:
        reason = "whose prompts do not have both names and examples"
    else:
        return None
    return f"Prompts without label names for {condition.generator}, {reason}."


def cosines_to_test(lab: Lab, classifier: str, documents: Sequence[Document]) -> Floats:
    """Under cross-validation every labelled patent is tested on, so a row's sources count too."""
    embed = lab.embedder(classifier)
    sets = (documents, lab.prepared.split.tested)
    return nearest_cosines(*(embed([each.text for each in some]) for some in sets))


def _far_from_test(lab: Lab, condition: Condition) -> list[Document]:
    corpus = lab.corpus(condition.generator, condition.ratio, condition.strategy)
    cosines = cosines_to_test(lab, condition.classifier, corpus)
    return list(compress(corpus, cosines < lab.params.study_settings.leakage.near_test))


def _unnamed(lab: Lab, condition: Condition, names: LabelNames) -> list[Document]:
    corpus = lab.corpus(condition.generator, condition.ratio, condition.strategy)
    named = (names.mentions(corpus) & lab.prepared.taxonomy.matrix(corpus)).any(axis=1)
    return [corpus[row] for row in np.flatnonzero(~named)]


def _rewritten(
    lab: Lab, generator: str, ratio: str, strategy: str, prompts: str
) -> list[SyntheticDocument]:
    settings = lab.params.generators[generator]
    assert isinstance(settings, GeneratorSettings)
    settings = settings.model_copy(update={"label_names": prompts, "strategies": (strategy,)})
    prepared = replace(lab.prepared, real={ratio: lab.prepared.real[ratio]})
    samples, _ = write_corpus(generator, settings, lab.params, prepared)[ratio]
    return [sample.document for sample in samples if sample.rejection is None]


def variants(params: Params, names: LabelNames | None) -> Variants:
    """Without `names` they can only be counted."""
    settings, rewritten = params.study_settings.leakage, cache(_rewritten)

    def with_prompts(lab: Lab, place: Condition, prompts: str) -> list[SyntheticDocument]:
        return rewritten(lab, place.generator, place.ratio, place.strategy, prompts)

    mask = names.masked if names else None
    always = [
        REAL,
        Variant("real only, masked", REAL_ONLY, view=mask),
        Variant(AS_IS),
        Variant(MASKED, view=mask),
        Variant(UNNAMED, rows=partial(_unnamed, names=names) if names else None),
        Variant(FAR_FROM_TEST, rows=_far_from_test),
    ]
    prompted = [
        Variant(PROMPTS[each], rows=partial(with_prompts, prompts=each))
        for each in settings.prompts
    ]
    return {
        each: always if prompt_obstacle(params, each) else always + prompted
        for each in conditions(params, settings)
    }
