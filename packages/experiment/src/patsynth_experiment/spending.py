"""What each use of an LLM took, whether its replies came from the model or from the memo."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from patsynth_experiment.arms import TOGETHER
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.runs import ASK, LABEL, LABEL_FIELDS, WRITE
from patsynth_gen.describing import LabelText
from patsynth_gen.funnel import Funnel
from patsynth_gen.labelling import Answer
from patsynth_gen.settings import GeneratorSettings


@dataclass(frozen=True)
class Spent:
    """`tokens` is None for what was made elsewhere, and `cost` also where no prices are set."""

    tokens: int | None = None
    cost: float | None = None

    @classmethod
    def on(cls, replies: Sequence[Answer | LabelText | Funnel], settings: object) -> "Spent":
        if not (replies and isinstance(settings, GeneratorSettings)):
            return cls()
        read = sum(each.prompt_tokens for each in replies)
        written = sum(each.completion_tokens for each in replies)
        cost = settings.cost(read, written, sum(each.cached_tokens for each in replies))
        return cls(read + written, cost if settings.has_prices else None)

    @classmethod
    def total(cls, parts: Iterable["Spent"]) -> "Spent":
        known = [each for each in parts if each.tokens is not None]
        costs = [each.cost for each in known if each.cost is not None]
        tokens = sum(each.tokens or 0 for each in known)
        return cls(tokens if known else None, sum(costs) if costs else None)


def spent_by_use(experiment: Experiment, funnels: Sequence[Funnel]) -> dict[str, Spent]:
    """Writing covers every corpus that was tried, and asking every patent that measured it."""
    params, store = experiment.params, experiment.store
    _, llm = params.consulted or (None, None)
    spent = {
        WRITE: Spent.total(Spent.on([each], params.generators[each.generator]) for each in funnels),
        LABEL: Spent.on([each.answer for each in store.model_labels() if not each.supplied], llm),
    }
    for use in LABEL_FIELDS:
        spent[use] = Spent.on(store.label_texts(use) if use in params.llm.uses else [], llm)
    asking = Spent.on([each.answer for each in store.answers()], llm)
    return spent | {TOGETHER: Spent.total(spent.values()), ASK: asking}
