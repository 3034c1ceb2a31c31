"""The ways to ask for samples.

A new one is a function that yields orders, a line here, and its name in `settings.Strategy`.
"""

from collections.abc import Callable, Iterable

from patsynth_gen.requests import GenerationContext, Order
from patsynth_gen.settings import Strategy
from patsynth_gen.strategies import rewriting, synthesis

STRATEGIES: dict[Strategy, Callable[[GenerationContext], Iterable[Order]]] = {
    "synthesis": synthesis.from_examples,
    "angled": synthesis.with_angles,
    "grounded": synthesis.from_unlabelled,
    "paraphrase": rewriting.paraphrase,
    "rephrase": rewriting.rephrase,
    "summary": rewriting.summarise,
}


def place_orders(context: GenerationContext) -> list[Order]:
    names = dict.fromkeys(context.settings.strategies)
    return [order for name in names for order in STRATEGIES[name](context)]
