"""Real patents in other words, with their own labels."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from patsynth_gen.requests import GenerationContext, Order

STRENGTHS = 3


def paraphrase(context: GenerationContext) -> Iterator[Order]:
    """One per temperature, asking for a bolder change each time."""
    return _rewritten(context, "paraphrase", "paraphrase", context.settings.paraphrase_temperatures)


def rephrase(context: GenerationContext) -> Iterator[Order]:
    """Many per patent, with its labels named, as in AugGPT."""
    settings = context.settings
    return _rewritten(
        context, "rephrase", "rephrase", [settings.temperature] * settings.rephrasings
    )


def summarise(context: GenerationContext) -> Iterator[Order]:
    """The study's summary-only control: model-written text that adds no content."""
    return _rewritten(context, "summary", "condense", [context.settings.temperature])


def _rewritten(
    context: GenerationContext, strategy: str, template: str, temperatures: Sequence[float]
) -> Iterator[Order]:
    labelled = [patent for patent in context.real if patent.labels]
    most = context.settings.sources or len(labelled)
    if context.settings.example_choice == "farthest":
        in_turn = zip_longest(*(fold.ordered() for fold in context.examples(labelled, most)))
        labelled = list(filter(None, chain.from_iterable(in_turn)))
    sources = labelled[:most]
    planned = (
        context.request(
            strategy=strategy,
            sample=(source.id, number),
            family=template,
            prompt=context.render(
                template,
                example=context.shown(source, source.labels, words=None),
                labels=context.named(source.labels),
                strength=number % STRENGTHS,
            ),
            labels=source.labels,
            sources=[source],
            temperature=temperature,
        )
        for source in sources
        for number, temperature in enumerate(temperatures)
    )
    yield Order(len(sources) * len(temperatures), planned)
