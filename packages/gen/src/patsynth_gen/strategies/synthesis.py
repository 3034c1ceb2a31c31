"""New patents for each label that has no children."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.errors import SettingsError
from patsynth_core.memo import stable_seed
from patsynth_gen.examples import oldest
from patsynth_gen.requests import GenerationContext, GenerationRequest, Order


@dataclass(frozen=True)
class Steer:
    """What sets a sample apart, beyond its examples."""

    angle: str = ""
    lead: Document | None = None


def from_examples(context: GenerationContext) -> Iterator[Order]:
    return _orders(context, "synthesis", lambda label, number: Steer())


def with_angles(context: GenerationContext) -> Iterator[Order]:
    angles = [line for line in context.render("angles").splitlines() if line.strip()] or [""]

    def steer(label: str, number: int) -> Steer:
        return Steer(angle=angles[(stable_seed(label) + number) % len(angles)])

    return _orders(context, "angled", steer)


def from_unlabelled(context: GenerationContext) -> Iterator[Order]:
    """Each sample starts from another of the unlabelled patents nearest to the label's name."""
    if not context.pool:
        raise SettingsError(
            f"The strategy `grounded` of {context.generator} needs unlabelled patents. Add a file "
            "to data.unlabelled in params.yaml, or remove the strategy."
        )
    pool = context.embed([patent.text for patent in context.pool])
    names = context.embed([f"{each.name} {each.description}".strip() for each in context.taxonomy])
    nearest_first = np.argsort(-names @ pool.T, axis=1, kind="stable")

    def steer(label: str, number: int) -> Steer:
        ranked = nearest_first[context.taxonomy.column[label]]
        return Steer(lead=context.pool[ranked[number % len(ranked)]])

    return _orders(context, "grounded", steer)


def _orders(
    context: GenerationContext, strategy: str, steer: Callable[[str, int], Steer]
) -> Iterator[Order]:
    for label in context.taxonomy.leaves:
        yield Order(context.settings.per_label, _planned(context, strategy, label, steer), label)


def _planned(
    context: GenerationContext, strategy: str, label: str, steer: Callable[[str, int], Steer]
) -> Iterator[GenerationRequest]:
    settings = context.settings
    patents = [each for each in context.real if settings.examples and label in each.labels]
    if not patents and settings.label_names != "shown":
        return
    most = settings.per_label + math.ceil(settings.per_label * settings.top_up)
    # A fold without an example takes its turn too. Otherwise a rare label would lose most of its
    # rows just when its own patents are tested, and the corpus would seem to harm it.
    folds = context.examples(oldest(patents, context.split), most)
    if settings.label_names != "shown":
        folds = list(filter(None, folds))
    for number in range(most):
        shots, steering = [], steer(label, number)
        if folds:
            turn, fold = divmod(number, len(folds))
            shots = folds[fold].for_sample(turn, settings.examples)
        labels = shots[0].labels if shots and settings.label_sets == "real" else (label,)
        family = settings.prompt_families[number % len(settings.prompt_families)]
        lead = steering.lead
        prompt = context.render(
            family,
            labels=context.named(labels),
            examples=[context.shown(shot, labels, settings.example_words) for shot in shots],
            angle=steering.angle,
            lead=lead and context.shown(lead, labels, settings.example_words),
        )
        yield context.request(
            strategy=strategy,
            sample=(label, number),
            family=family,
            prompt=prompt,
            labels=labels,
            sources=[*shots, lead] if lead else shots,
        )
