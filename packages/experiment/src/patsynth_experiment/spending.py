"""What each use of an LLM took, whether its replies came from the model or from the memo."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from patsynth_experiment.arms import TOGETHER, corpus_key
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


def spent_by_arm(
    experiment: Experiment, funnels: Sequence[Funnel], corpora_of: Mapping[str, Sequence[str]]
) -> dict[str, Spent]:
    """What each use and each corpus took. Asking counts every patent that measured it.

    An arm pays only for the corpora that `corpora_of` says it trained on, or else for all.
    """
    params, store = experiment.params, experiment.store
    _, llm = params.consulted or (None, None)
    first: dict[str, Spent] = {}
    for each in funnels:
        first.setdefault(each.generator, Spent.on([each], params.generators[each.generator]))
    written = {x: [first[name] for name in corpora_of.get(x, first)] for x in (WRITE, TOGETHER)}
    spent = {LABEL: Spent.on([x.answer for x in store.model_labels() if not x.supplied], llm)}
    for use in LABEL_FIELDS:
        spent[use] = Spent.on(store.label_texts(use) if use in params.llm.uses else [], llm)
    return spent | {
        WRITE: Spent.total(written[WRITE]),
        TOGETHER: Spent.total([*written[TOGETHER], *spent.values()]),
        ASK: Spent.on([each.answer for each in store.answers()], llm),
        **{corpus_key(name): each for name, each in first.items()},
    }
