"""`predict --ask`: the LLM decides the patents that the classifier is least sure of."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from patsynth.project import Project, paths
from patsynth.project.params import Params, named_llm
from patsynth.project.store import open_experiment
from patsynth.results.relabelled import Relabelled
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorter import Sorter
from patsynth.results.spool import spooling
from patsynth_core.embeddings import Embedder
from patsynth_core.engine import Engine
from patsynth_core.errors import SettingsError
from patsynth_core.files import cache_folder
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_experiment.consulting import Consultation
from patsynth_gen.engines import open_engine
from patsynth_gen.labelling import Answer, Labeller, fault_counts
from patsynth_gen.prompts import Templates
from patsynth_gen.settings import GeneratorSettings, LlmSettings
from patsynth_train.model import uncertainty
from patsynth_train.review import hardest

CAPS = ("max_cost", "max_total_tokens")
PRICES = [name for name in GeneratorSettings.model_fields if name.endswith("_price_per_million")]
# Asking waits until it has this many patents, or holds this many rows.
ASKED_AT_ONCE, ROWS_HELD = 1000, 4000


@dataclass(frozen=True)
class Asker:
    """Has an LLM decide the hardest `share` of the undecided rows."""

    share: float
    labeller: Labeller
    memo: Memo

    def decide(self, rows: Iterable[SortedRow]) -> Iterator[SortedRow]:
        """The rows in their order. They wait on disk until the hardest of them all are known."""
        settings = self.labeller.settings
        with spooling() as spool, closing(open_engine(settings, self.memo)) as engine:
            doubts = []
            for row in rows:
                spool.append(row)
                is_open = row.decision is None and row.prediction.scores
                doubts.append(uncertainty(row.prediction) if is_open else np.nan)
            wanted = ~np.isnan(doubts)
            wanted[wanted] = hardest(np.array(doubts)[wanted], self.share)
            place = f"at {settings.url}" if settings.url else "on this machine"
            note(f"Asking {settings.model} {place} about {wanted.sum():,} patents.")
            waiting = map(spool.__getitem__, range(len(spool)))
            answers: list[Answer] = []
            for batch in _batches(wanted.tolist()):
                held = [next(waiting) for _ in batch]
                answers += self._ask(held, np.flatnonzero(batch).tolist(), engine)
                yield from held
            cost = f", costing {engine.usage.cost:.2f}" if settings.has_prices else ""
            note(f"{engine.usage.requests:,} new replies{cost}.")
        if faults := fault_counts(answers):
            note(f"These keep the classifier's labels, and are asked again next time: {faults}.")

    def _ask(self, held: list[SortedRow], asked: Sequence[int], engine: Engine) -> list[Answer]:
        """Put the answers into `held`, and return them."""
        answers = self.labeller.label([held[each].document for each in asked], engine)
        for position, answer in zip(asked, answers, strict=True):
            row = held[position]
            if answer.fault:
                held[position] = replace(row, ask_failed=answer.fault)
            else:
                off_topic = row.prediction.off_topic and not answer.labels
                prediction = replace(row.prediction, labels=answer.labels, off_topic=off_topic)
                held[position] = replace(row, prediction=prediction, predicted_by=Decider.LLM)
        return answers


def _batches(wanted: Sequence[bool]) -> Iterator[list[bool]]:
    batch, asked = list[bool](), 0
    for flag in wanted:
        batch.append(flag)
        asked += flag
        if asked == ASKED_AT_ONCE or len(batch) == ROWS_HELD:
            yield batch
            batch, asked = [], 0
    yield batch


def open_asker(
    project: Project, share: float, sorter: Sorter, url: str | None, model: str | None
) -> Asker:
    """Prepare to ask. In the model's project, requests are those that `run` measured.

    `project` is the one that the user works in. A model from elsewhere may not choose the server.
    """
    params = project.params if project.exists else None
    settings, taxonomy = _settings(params, url, model), sorter.model.taxonomy
    if params and (project / paths.SPLIT / "former_pool.jsonl").exists():
        experiment = open_experiment(project)
        if experiment.prepared.taxonomy.ids == taxonomy.ids:
            labeller = Consultation(experiment, settings).labeller(experiment.described)
            return Asker(share, labeller, experiment.memo)
        if isinstance(sorter.model, Relabelled):
            raise SettingsError("The labels were edited since the last run: `patsynth run` first.")
    memo = Memo(project.memo_path if params else cache_folder() / "memo.sqlite")
    labeller = Labeller(
        taxonomy=taxonomy,
        examples=[],
        llm=params.llm if params else LlmSettings(),
        settings=settings,
        templates=Templates(project / paths.PROMPTS if params else None),
        embed=Embedder(settings.embedder, memo if params else None, quiet=True),
    )
    return Asker(share, labeller, memo)


def _settings(params: Params | None, url: str | None, model: str | None) -> GeneratorSettings:
    """A model that the project knows keeps its settings. Any other stays under its caps."""
    _, own = (params and params.consulted) or (None, None)
    if not (url or model):
        if own is None:
            raise SettingsError(
                "--ask needs an LLM, and this folder has no project with one. Name it with "
                "--url http://host:port/v1 --llm NAME."
            )
        return own
    named, entries = named_llm(url, model), params.generators.values() if params else ()
    known = [each for each in (own, *entries) if isinstance(each, GeneratorSettings)]
    servers = [each for each in (params.models.values() if params else ()) if each.url]
    same = next((x for x in known if (x.url, x.model) == (named.url, named.model)), None)
    if same:
        named = same
    elif neighbour := next((each for each in servers if each.url == named.url), None):
        named = named.model_copy(update={"api_key_env": neighbour.api_key_env})
    elif servers and not named.is_openai:
        # OPENAI_API_KEY then holds the key of the project's own server.
        named = named.model_copy(update={"api_key_env": None})
    capped = next(
        (x for x in (named, own, *servers) if x and (x.max_cost or x.max_total_tokens)), named
    )
    if capped is named or not named.url:
        return named
    prices = () if named.has_prices else PRICES
    note(
        f"The caps of {capped.model} hold for {named.model} too{', at its prices' * bool(prices)}."
    )
    return named.model_copy(update={name: getattr(capped, name) for name in (*CAPS, *prices)})
