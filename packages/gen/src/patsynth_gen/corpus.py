"""A corpus: ask, filter, and ask again for what the filters took."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from patsynth_core.documents import SyntheticDocument
from patsynth_core.engine import Engine
from patsynth_gen.filters import apply_filters
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.requests import GenerationContext, Order
from patsynth_gen.samples import Sample
from patsynth_gen.strategies import place_orders
from patsynth_gen.writing import nothing_usable, write_samples

MOST_TOP_UPS = 4


def generate_corpus(
    context: GenerationContext, engine: Engine, filtering: FilterContext
) -> tuple[list[Sample], Counter[str]]:
    """Every sample, kept or not, and by how many each label is short of its target."""
    filled: dict[Order, list[Sample]] = {order: [] for order in place_orders(context)}
    samples: list[Sample] = []

    def lacking(order: Order) -> int:
        return max(0, order.wanted - sum(sample.rejection is None for sample in filled[order]))

    for _ in range(1 + MOST_TOP_UPS):
        asked = [
            (order, each) for order in filled for each in islice(order.planned, lacking(order))
        ]
        if not asked:
            break
        planned = [each for _, each in asked]
        written = write_samples(planned, context, engine, may_give_up=not samples)
        for (order, _), sample in zip(asked, written, strict=True):
            filled[order].append(sample)
        samples += written
        apply_filters(samples, filtering)
        reasons = Counter(sample.rejection for sample in samples if sample.rejection)
        if reasons.total() == len(samples):
            raise nothing_usable(context.generator, reasons)

    shortfalls: Counter[str] = Counter()
    for order in filled:
        if order.label:
            shortfalls[order.label] += lacking(order)
    return samples, shortfalls


def filter_supplied(
    documents: Sequence[SyntheticDocument], filtering: FilterContext
) -> list[Sample]:
    samples = [Sample(document) for document in documents]
    apply_filters(samples, filtering)
    return samples
