"""A few samples, and what the whole run will take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from patsynth_gen.engines import MemoisedEngine
from patsynth_gen.filters import apply_filters
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.requests import GenerationContext, GenerationRequest
from patsynth_gen.samples import Sample
from patsynth_gen.strategies import place_orders
from patsynth_gen.writing import write_samples


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """For the requests that are not yet in the memo. `spares` may follow, to replace rejects."""

    samples: int
    requests: int
    remaining: int
    spares: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    cost: float | None


def preview(
    contexts: Sequence[GenerationContext],
    engine: MemoisedEngine,
    filtering: FilterContext,
    count: int,
) -> tuple[list[Sample], Estimate]:
    """Writes `count` samples of the real run, evenly spread, so none of this work is wasted."""
    settings, planned, spares = contexts[0].settings, list[GenerationRequest](), 0
    for order in (order for context in contexts for order in place_orders(context)):
        planned += islice(order.planned, order.wanted)
        spares += sum(len(asked.requests) for asked in order.planned)
    unwritten = [each for each in planned if not all(map(engine.is_remembered, each.requests))]
    source = unwritten or planned
    count = min(count, len(source))
    # A step that is no multiple of the samples per label reaches every prompt family.
    chosen = [
        source[int((number + number * 0.618 % 1) * len(source) / count)] for number in range(count)
    ]
    samples = write_samples(chosen, contexts[0], engine, may_give_up=True)
    apply_filters(samples, filtering)

    requests = [request for asked in planned for request in asked.requests]
    distinct = {(each.prompt, each.seed): each for each in requests}.values()
    remaining = sum(not engine.is_remembered(request) for request in distinct)
    usage = engine.usage
    scale = remaining / max(1, usage.requests)
    prompt_tokens, completion_tokens = usage.prompt_tokens * scale, usage.completion_tokens * scale
    rounds = scale
    if settings.engine == "server":
        in_parallel = settings.concurrency
        rounds = math.ceil(remaining / in_parallel) / max(
            1, math.ceil(usage.requests / in_parallel)
        )
    return samples, Estimate(
        samples=len(planned),
        requests=len(distinct),
        remaining=remaining,
        spares=spares,
        prompt_tokens=round(prompt_tokens),
        completion_tokens=round(completion_tokens),
        seconds=usage.seconds * rounds,
        cost=usage.cost * scale if settings.has_prices else None,
    )
